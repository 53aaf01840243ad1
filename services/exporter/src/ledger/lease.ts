import { LEASE_MS } from '@weir/shared/platform/settings';
import { Problem } from '@weir/shared/contracts/problems';
import type { Permit } from '../sinks/destination';

const RENEW_MS = LEASE_MS / 6;
/** The holder gives up a lease this long before the grantor counts it as over. */
const MARGIN_MS = LEASE_MS / 6;

export const CLAIM_POLL_MS = 100;
/** How often in a row a superseded delivery starts again without delivering anything. */
export const MAX_RESTARTS = 20;

/** The rules or the lane's owner changed under a delivery, which must start again from the watermark. */
export class Superseded extends Problem {
  constructor() {
    super(409, 'superseded', 'The delivery was overtaken by a change to the rules, or by another exporter.');
  }
}

/** Runs `work` under a lease, which `hold` takes and renews. An answer from `hold` may be `staleMs` old. */
export async function underLease<Result>(
  hold: () => Promise<boolean>,
  work: (permit: Permit) => Promise<Result>,
  staleMs = 0,
): Promise<Result> {
  const ended = new AbortController();
  let deadline = 0;
  let expiry: NodeJS.Timeout | undefined;
  let renewal: NodeJS.Timeout | undefined;

  const renew = async (): Promise<void> => {
    // The wall clock, because the grantor's goes on while a laptop sleeps.
    const askedAt = Date.now();
    if (!(await hold())) throw new Superseded();
    if (ended.signal.aborted) return;
    deadline = askedAt - staleMs + LEASE_MS - MARGIN_MS;
    clearTimeout(expiry);
    expiry = setTimeout(() => ended.abort(new Superseded()), deadline - Date.now());
    renewal = setTimeout(() => void renew().catch((error: unknown) => ended.abort(error)), RENEW_MS);
  };
  const check = (): void => {
    // Timers do not fire in a process that was frozen, so the clock decides.
    if (Date.now() >= deadline) ended.abort(new Superseded());
    ended.signal.throwIfAborted();
  };

  try {
    await renew();
    return await work({ signal: ended.signal, check });
  } finally {
    ended.abort(new Superseded());
    clearTimeout(expiry);
    clearTimeout(renewal);
  }
}

/** Starts `work` again each time that it is superseded, up to the limit. */
export async function withRestarts<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let restarts = 1; ; restarts++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Superseded) || restarts === MAX_RESTARTS) throw error;
    }
  }
}
