import { report } from '../logging';
import { asProblem } from '../../contracts/problems';

export * from './batcher';
export * from './with-timeout';
export * from './keyed-semaphore';

/** Background work that never overlaps itself. A wake-up during a run causes one more run. */
export class BackgroundTask {
  isStopped = false;
  private running: Promise<void> | undefined;
  private isWanted = false;
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private lastFailure: string | undefined;

  /** With `everyMs` it also runs that long after each run, once it has been woken. */
  constructor(
    private readonly name: string,
    private readonly work: () => Promise<void>,
    private readonly everyMs?: number,
    private readonly ids: { workspace?: string; sink?: string } = {},
  ) {}

  wake(): void {
    if (this.isStopped) return;
    this.isWanted = true;
    this.running ??= this.run();
  }

  /** If several wake-ups are pending, the earliest wins. */
  wakeIn(delayMs: number): void {
    const dueAt = performance.now() + delayMs;
    if (this.isStopped || dueAt >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => {
      this.dueAt = Infinity;
      this.wake();
    }, Math.ceil(delayMs)).unref();
  }

  /** Waits for a run that is under way. */
  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    await this.running;
  }

  private async run(): Promise<void> {
    // Lets `running` be set before the work can ask for another run.
    await Promise.resolve();
    while (this.isWanted && !this.isStopped) {
      this.isWanted = false;
      try {
        await this.work();
        this.lastFailure = undefined;
      } catch (error) {
        const { message } = asProblem(error);
        const facts = { task: this.name.split(' ')[0], ...this.ids, error };
        if (message !== this.lastFailure) report('task-failed', facts, `${this.name}: ${message}`);
        this.lastFailure = message;
      }
    }
    this.running = undefined;
    if (this.everyMs !== undefined) this.wakeIn(this.everyMs);
  }
}
