// A clock that has jumped and a machine that was switched off look alike. Only time that goes on tells them apart.

const DAY_MS = 86_400_000;
/** Readings this far apart are of different days, also for a job that runs daily and a little early. */
const NEW_DAY_MS = 20 * 3_600_000;
/** Readings that are further apart have a jump between them. */
export const JUMP_MS = 25 * 3_600_000;
/** A jump is believed after as many further days of use as it is long, and after this many at most. */
const MAX_DOUBTED_DAYS = 7;
export const KEPT_DAYS = MAX_DOUBTED_DAYS + 1;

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
  for (let at = 1; at < days.length; at++) {
    const [from, to] = [days[at - 1]![1], days[at]![0]];
    const daysLeft = Math.min(Math.ceil((to - from) / DAY_MS), MAX_DOUBTED_DAYS) - (days.length - 1 - at);
    if (to - from > JUMP_MS && daysLeft > 0) return { from, to, daysLeft };
  }
  return undefined;
}

/** The same for a clock that is behind a time that was `trusted` before. */
export function doubtedSetback(days: Day[], trusted: number): Jump | undefined {
  const [to, daysLeft] = [days.at(-1)![1], KEPT_DAYS - days.length];
  return trusted - to > JUMP_MS && daysLeft > 0 ? { from: trusted, to, daysLeft } : undefined;
}
