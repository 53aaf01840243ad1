import type { Limits } from '../../contracts/api';
import { Problem } from '../../contracts/problems';
import type { Workspace } from '../../contracts/workspace';

/** A workspace that has been quiet may send this many seconds' worth at once. */
export const BURST_SECONDS = 10;
/** Space is freed by a person or by retention, so the wait cannot be calculated. */
const FULL_RETRY_SECONDS = 60;

export const NO_LIMITS: Limits = { rate: 'unlimited', size: 'unlimited' };

export function limitsOf({ quotas }: Workspace, defaults: Limits): Limits {
  return { ...defaults, ...quotas };
}

export function amountOf(limit: Limits['rate']): number {
  return limit === 'unlimited' ? Infinity : limit;
}

export class QuotaExceeded extends Problem {
  constructor(code: string, message: string, retryAfter: number) {
    super(429, code, message, { retryAfter });
  }
}

export function overRate(rate: number, waitSeconds: number): QuotaExceeded {
  const seconds = Math.max(Math.ceil(waitSeconds), 1);
  return new QuotaExceeded(
    'rate-quota-exceeded',
    `The workspace is over its quota of ${rate} bytes a second. Nothing was stored. Send this again in ` +
      `${seconds} s, or ask the operator for "weir workspace set --rate".`,
    seconds,
  );
}

export function overSize(size: number): QuotaExceeded {
  return new QuotaExceeded(
    'size-quota-exceeded',
    `The workspace has filled its quota of ${size} bytes. Nothing was stored. Make room with "weir retention" ` +
      'or "weir erase", or ask the operator for "weir workspace set --size".',
    FULL_RETRY_SECONDS,
  );
}
