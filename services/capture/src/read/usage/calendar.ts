import { Problem } from '@weir/shared/contracts/problems';

/** Every time zone in use is a whole number of these from UTC, so a day never changes within one. */
const QUARTER_HOUR_MS = 15 * 60_000;
const HOURS_MS = 3_600_000;
const OFFSET = /GMT([+-])(\d\d):(\d\d)/;

export class Calendar {
  private readonly zone: Intl.DateTimeFormat | undefined;
  private readonly days = new Map<number, string>();
  private readonly offsets = new Map<number, number>();

  constructor(timeZone: string) {
    try {
      if (timeZone !== 'UTC')
        this.zone = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    } catch {
      const advice = 'Give an IANA name, such as Europe/Lisbon or UTC.';
      throw new Problem(400, 'invalid-time-zone', `${timeZone} is not a time zone. ${advice}`);
    }
  }

  /** Such as 2026-03-01. */
  dayOf(timeMs: number): string | null {
    if (Number.isNaN(timeMs)) return null;
    const quarter = Math.floor(timeMs / QUARTER_HOUR_MS);
    let day = this.days.get(quarter);
    if (day === undefined) {
      day = new Date(timeMs + this.offsetAt(timeMs)).toISOString().split('T')[0]!;
      this.days.set(quarter, day);
    }
    return day;
  }

  /** An instant, or the first moment of a date. */
  startOf(when: string): number {
    const timeMs = Date.parse(when);
    if (when.includes('T')) return timeMs;
    // Stepping also finds the start of a day on which the clocks skip midnight.
    let start = timeMs - 15 * HOURS_MS;
    while (start + this.offsetAt(start) < timeMs) start += QUARTER_HOUR_MS;
    return start;
  }

  /** `Intl` is slow, so one offset serves a whole day, except on days when the clocks change. */
  private offsetAt(timeMs: number): number {
    const midnight = Math.floor(timeMs / (24 * HOURS_MS)) * 24 * HOURS_MS;
    const offset = this.ask(midnight);
    return offset === this.ask(midnight + 24 * HOURS_MS) ? offset : this.ask(timeMs);
  }

  private ask(timeMs: number): number {
    if (!this.offsets.has(timeMs)) {
      const [, sign, hours, minutes] = OFFSET.exec(this.zone?.format(timeMs) ?? '') ?? [];
      this.offsets.set(
        timeMs,
        sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000 : 0,
      );
    }
    return this.offsets.get(timeMs)!;
  }
}
