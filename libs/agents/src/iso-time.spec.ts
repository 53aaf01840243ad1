import fc from 'fast-check';
import { isoTime } from './iso-time';

it.each([
  '2026-03-01T09:30:00.000Z',
  '2026-03-01T09:30:00Z',
  '2026-03-01t09:30z',
  '2026-03-01 09:30:00.000999+00:00',
  '2026-03-01T15:00:00+05:30',
  '2026-02-28T23:30:00-1000',
  '20260301T093000Z',
  1772357400,
  1772357400000,
  1772357400000000,
  '1772357400',
])('reads %p as the same instant', (value) => {
  expect(isoTime(value)).toBe('2026-03-01T09:30:00.000Z');
});

it.each([
  '2026-03-01T09:30:00',
  '2026-03-01',
  '03/01/2026 09:30 UTC',
  '2026-02-30T09:30:00.000Z',
  '2026-03-01T25:00:00.000Z',
  '9999-12-31T23:59:59-05:00',
  0,
  2026,
  1e300,
  null,
  {},
])('does not guess what %p means', (value) => {
  expect(isoTime(value)).toBeNull();
});

it('keeps any time that is already in the usual form', () => {
  const dates = fc.date({ min: new Date('1970'), max: new Date('2200'), noInvalidDate: true });
  fc.assert(
    fc.property(dates, (date) => isoTime(date.toISOString()) === date.toISOString()),
    { seed: 1, numRuns: 500 },
  );
});
