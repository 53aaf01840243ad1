import { type Cause, isStricter, type PrivacyClass } from '@weir/shared/contracts/privacy';

/** A cause whose class is known. */
export type Reason = Cause & { class: PrivacyClass };

/** The first of the strictest. */
export function strictest<T extends { class: PrivacyClass }>(all: Iterable<T | undefined>): T | undefined {
  let found: T | undefined;
  for (const one of all) if (one && (!found || isStricter(one.class, found.class))) found = one;
  return found;
}

/** The strictest reason. A tie goes to the newest rule, so that waiving an older one cannot hide it. */
export function latestStrictest(all: (Reason | undefined)[]): Reason | undefined {
  let found = strictest(all);
  for (const one of all)
    if (one && one.class === found?.class && (one.since ?? 0) > (found.since ?? 0)) found = one;
  return found;
}

/** Caps a guessed reason, because a guess is not enough to drop or erase a row. */
export function atMostLocalOnly(reason: Reason): Reason {
  return reason.class === 'ignore' ? { ...reason, class: 'local-only' } : reason;
}

export function withNote<T extends Cause>(cause: T, note: string | undefined): T {
  if (!note) return cause;
  return { ...cause, note: cause.note ? `${cause.note} ${note}` : note };
}
