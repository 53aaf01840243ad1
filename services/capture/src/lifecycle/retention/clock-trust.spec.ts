import { type Day, doubtedJump, doubtedSetback, withReading } from './clock-trust';

const DAY = 86_400_000;
const timeOf = (days: Day[]) => doubtedJump(days)?.from ?? days.at(-1)![1];

it('never runs more than a day ahead of the true time, and never falls far behind, after a few readings that are months ahead', () => {
  let seed = 4;
  const random = (below: number) => (seed = (seed * 48_271) % 0x7fffffff) % below;
  for (let round = 0; round < 300; round++) {
    let now = 10_000 * DAY;
    let days = withReading([], now);
    for (let step = 0; step < 40; step++) {
      // Up to seven readings with one wrong clock, on days of their own or not.
      const error = random(4) === 0 ? (33 + random(1000)) * DAY : 0;
      for (let readings = error ? 1 + random(7) : 0; readings > 0; readings--) {
        days = withReading(days, (now += random(DAY)) + error);
        expect(timeOf(days)).toBeLessThanOrEqual(now + 1.05 * DAY);
      }
      days = withReading(days, (now += random(5) === 0 ? random(400) * DAY : random(DAY)));
    }
    for (let day = 0; day < 7; day++) days = withReading(days, (now += DAY));
    expect(timeOf(days)).toBe(now);
  }
});

it.each([
  ['daily', 1, 0],
  ['every third day', 3, 0],
  ['weekly', 7, 0],
  ['monthly', 31, 0],
  ['quarterly', 90, 630],
])('keeps time moving for someone who syncs %s', (_, every, lagDays) => {
  let days: Day[] = [];
  for (let use = 0; use <= 20; use++) days = withReading(days, use * every * DAY);
  expect(timeOf(days)).toBe((20 * every - lagDays) * DAY);
});

it('doubts a jump that is unlike the usual pauses, and a long one that is repeated', () => {
  const timeAfter = (...readings: number[]) =>
    timeOf(readings.map((day) => day * DAY).reduce(withReading, [])) / DAY;
  expect([timeAfter(0, 7), timeAfter(0, 7, 14, 44), timeAfter(0, 365, 730)]).toEqual([0, 14, 0]);
});

it('believes a clock that was set back after a week of use', () => {
  let days = withReading([], 400 * DAY);
  const doubts = [0, 1, 2, 3, 4, 5, 6, 7].map((day) =>
    doubtedSetback((days = withReading(days, day * DAY)), 400 * DAY),
  );
  expect(doubts.map((doubt) => doubt?.daysLeft)).toEqual([7, 6, 5, 4, 3, 2, 1, undefined]);
});
