/** 29 February takes the slow path, which knows the leap years. */
const USUAL =
  /^\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;
const ZONED =
  /^(\d{4})-?(\d\d)-?(\d\d)[T ](\d\d):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)? ?(?:Z|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)$/i;
const EPOCH = /^\d{10}(?:\d{3}){0,3}(?:\.\d+)?$/;

/** From 2001 to 2286 the size of an epoch number tells its unit. */
const EARLIEST_MS = 1e12;
const LATEST_MS = 1e13;

/** A time as ISO 8601 in UTC with milliseconds, or null where its zone or unit would be a guess. */
export function isoTime(value: unknown): string | null {
  if (typeof value === 'number') return fromEpoch(value);
  if (typeof value !== 'string') return null;
  if (USUAL.test(value)) return value;
  return EPOCH.test(value) ? fromEpoch(Number(value)) : fromZoned(value);
}

function fromEpoch(count: number): string | null {
  const readings = [Math.round(count * 1e3), count, count / 1e3, count / 1e6];
  const ms = readings.find((reading) => reading >= EARLIEST_MS && reading < LATEST_MS);
  return ms === undefined ? null : new Date(ms).toISOString();
}

function fromZoned(text: string): string | null {
  const match = ZONED.exec(text);
  if (!match) return null;
  const [, year, month, day, hour, minute, second = '00', fraction = '', sign, hours, minutes] = match;
  const wallClock = `${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction.padEnd(3, '0').slice(0, 3)}Z`;
  const date = new Date(wallClock);
  // Date rolls 30 February over into March.
  if (date.getUTCDate() !== Number(day)) return null;
  const offsetMs = (Number(hours ?? 0) * 60 + Number(minutes ?? 0)) * (sign === '-' ? -60_000 : 60_000);
  if (offsetMs === 0) return wallClock;
  const utc = new Date(date.getTime() - offsetMs).toISOString();
  return utc.length === wallClock.length ? utc : null;
}
