import fc from 'fast-check';
import { Calendar } from './calendar';

const ZONES = [
  'UTC',
  'America/Santiago',
  'Asia/Kathmandu',
  'Australia/Lord_Howe',
  'Pacific/Kiritimati',
  'Etc/GMT+12',
];

it.each(ZONES)('gives the days of %s, and where each begins', (timeZone) => {
  const calendar = new Calendar(timeZone);
  const dates = new Intl.DateTimeFormat('sv-SE', { timeZone });
  // Santiago's clocks skip the first of these midnights, and go back at the second.
  const examples: [number][] = [[Date.UTC(2026, 8, 6, 4)], [Date.UTC(2026, 3, 5, 3, 30)]];
  fc.assert(
    fc.property(fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2027, 0) }), (timeMs) => {
      const day = dates.format(timeMs);
      expect(calendar.dayOf(timeMs)).toBe(day);
      expect(dates.format(calendar.startOf(day))).toBe(day);
      expect(dates.format(calendar.startOf(day) - 1)).not.toBe(day);
    }),
    { seed: 7, numRuns: 60, examples },
  );
});
