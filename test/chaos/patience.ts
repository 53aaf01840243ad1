import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@weir/shared/contracts/problems';

/** Far longer than any recovery, even on a busy machine, so whatever takes this long has hung. */
const PATIENCE_MS = 300_000;
const RETRY_MS = 100;

/** Every wait of a run, so that each is bounded and all end together. */
export class Patience {
  private readonly ending = new AbortController();
  /** Rejects with the first reason that `end` was given. */
  readonly ended = new Promise<never>((_, reject) => {
    this.ending.signal.addEventListener('abort', () => reject(this.ending.signal.reason));
  });

  constructor() {
    this.ended.catch(() => undefined);
  }

  throwIfEnded(): void {
    this.ending.signal.throwIfAborted();
  }

  end(reason: unknown): void {
    this.ending.abort(reason);
  }

  async sleep(ms: number): Promise<void> {
    await sleep(ms);
    this.throwIfEnded();
  }

  /** Repeats `attempt` until it resolves. `what` completes "Gave up waiting for". */
  async persist<T>(what: string, attempt: () => Promise<T>, retryMs = RETRY_MS): Promise<T> {
    let last = 'no answer';
    const hang = setTimeout(
      () => this.end(new Error(`Gave up waiting for ${what} after ${PATIENCE_MS / 1000} s: ${last}`)),
      PATIENCE_MS,
    ).unref();
    try {
      for (this.throwIfEnded(); ; await this.sleep(retryMs)) {
        try {
          return await attempt();
        } catch (error) {
          last = messageOf(error);
        }
      }
    } finally {
      clearTimeout(hang);
    }
  }

  until(what: string, holds: () => boolean | Promise<boolean>, retryMs = RETRY_MS): Promise<void> {
    const attempt = async (): Promise<void> => {
      if (!(await holds())) throw new Error('it did not happen');
    };
    return this.persist(what, attempt, retryMs);
  }
}
