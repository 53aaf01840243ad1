// A clock that has jumped looks like a machine that was switched off. Only further days of use tell them apart.

const DAY_MS = 86_400_000;
/** Readings this far apart count as different days, even for a daily job that runs a little early. */
const NEW_DAY_MS = 20 * 3_600_000;
/** Readings that are further apart have a jump between them. */
export const JUMP_MS = 25 * 3_600_000;
/** A jump is believed after as many further days of use as it is long, and after this many at most. */
const MAX_DOUBTED_DAYS = 7;
export const KEPT_DAYS = MAX_DOUBTED_DAYS + 1;
/** The longest gap that can count as regular: that of a monthly job. */
const LONGEST_RECURRING_MS = 32 * DAY_MS;

/** The first and last reading of the clock on a day of use, in milliseconds. */
export type Day = [first: number, last: number];

export interface Jump {
  from: number;
  to: number;
  /** Days of use until the jump is believed. */
  daysLeft: number;
}

/** Drops readings later than `now`, so that a clock that is put right leaves no trace. */
export function withReading(days: Day[], now: number): Day[] {
  const past = days.filter(([first]) => first <= now);
  const latest = past.pop();
  if (!latest) return [[now, now]];
  const [first, last] = latest;
  const added: Day[] =
    now - first < NEW_DAY_MS
      ? [[first, now]]
      : [
          [first, Math.min(last, now)],
          [now, now],
        ];
  return [...past, ...added].slice(-KEPT_DAYS);
}

/** The earliest jump forwards that is not believed yet. Expiry goes by the time before it. */
export function doubtedJump(days: Day[]): Jump | undefined {
  const jumps = days
    .slice(1)
    .map(([to], at): Jump => {
      const from = days[at]![1];
      const daysUsedSince = days.length - 2 - at;
      return {
        from,
        to,
        daysLeft: Math.min(Math.ceil((to - from) / DAY_MS), MAX_DOUBTED_DAYS) - daysUsedSince,
      };
    })
    .filter((jump) => lengthOf(jump) > JUMP_MS);
  return jumps.find((jump) => jump.daysLeft > 0 && !isRecurring(jump, jumps));
}

/** A gap that recurs, such as a weekend, is believed. Doubting each would make a firm limit always run late. */
function isRecurring(jump: Jump, recent: Jump[]): boolean {
  const short = recent.filter((one) => lengthOf(one) <= LONGEST_RECURRING_MS);
  const isAlike = (other: Jump): boolean => Math.abs(lengthOf(other) - lengthOf(jump)) <= lengthOf(jump) / 5;
  return short.includes(jump) && short.some((other) => other !== jump && isAlike(other));
}

function lengthOf({ from, to }: Jump): number {
  return to - from;
}

/** Drops the readings of a clock that was behind the `trusted` time, once it has caught up. */
export function withoutSetback(days: Day[], trusted: number, now: number): Day[] {
  const wasBehind = days.length > 0 && doubtedSetback(days, trusted);
  return wasBehind && trusted - now <= JUMP_MS ? withReading([], Math.min(trusted, now)) : days;
}

/** A jump backwards from the `trusted` time that is not believed yet. */
export function doubtedSetback(days: Day[], trusted: number): Jump | undefined {
  const [to, daysLeft] = [days.at(-1)![1], KEPT_DAYS - days.length];
  return trusted - to > JUMP_MS && daysLeft > 0 ? { from: trusted, to, daysLeft } : undefined;
}
