// A clock that has jumped and a machine that was switched off look alike. Only time that goes on tells them apart.

const DAY_MS = 86_400_000;
/** Readings this far apart are of different days, also for a job that runs daily and a little early. */
const NEW_DAY_MS = 20 * 3_600_000;
/** Readings that are further apart have a jump between them. */
export const JUMP_MS = 25 * 3_600_000;
/** A jump is believed after as many further days of use as it is long, and after this many at most. */
const MAX_DOUBTED_DAYS = 7;
export const KEPT_DAYS = MAX_DOUBTED_DAYS + 1;
/** That of a monthly job. */
const LONGEST_HABIT_MS = 32 * DAY_MS;

/** The first and last reading of the clock on a day of use, in milliseconds. */
export type Day = [first: number, last: number];

export interface Jump {
  from: number;
  to: number;
  /** Of use, until it is believed. */
  daysLeft: number;
}

/** Readings later than this one are forgotten, so a clock that comes back leaves no trace. */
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
  return jumps.find((jump) => jump.daysLeft > 0 && !isHabit(jump, jumps));
}

/** Weekends, or a weekly job. Were each doubted, a firm limit would always run late. */
function isHabit(jump: Jump, recent: Jump[]): boolean {
  const short = recent.filter((one) => lengthOf(one) <= LONGEST_HABIT_MS);
  const isAlike = (other: Jump): boolean => Math.abs(lengthOf(other) - lengthOf(jump)) <= lengthOf(jump) / 5;
  return short.includes(jump) && short.some((other) => other !== jump && isAlike(other));
}

function lengthOf({ from, to }: Jump): number {
  return to - from;
}

/** Readings of a clock that was behind the `trusted` time are forgotten too, once it is back. */
export function withoutSetback(days: Day[], trusted: number, now: number): Day[] {
  const wasBehind = days.length > 0 && doubtedSetback(days, trusted);
  return wasBehind && trusted - now <= JUMP_MS ? withReading([], Math.min(trusted, now)) : days;
}

/** The same for a clock that is behind a time that was `trusted` before. */
export function doubtedSetback(days: Day[], trusted: number): Jump | undefined {
  const [to, daysLeft] = [days.at(-1)![1], KEPT_DAYS - days.length];
  return trusted - to > JUMP_MS && daysLeft > 0 ? { from: trusted, to, daysLeft } : undefined;
}
