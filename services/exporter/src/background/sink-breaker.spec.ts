import fc from 'fast-check';
import { Problem } from '@weir/shared/contracts/problems';
import { RetryLater } from '../sinks/destination';
import { SinkBreaker, waitAfter } from './sink-breaker';

const down = new Problem(502, 'destination-unavailable', 'Down.');
const later = (afterMs) => new RetryLater('destination-unavailable', 'Busy.', afterMs);

it('doubles its wait up to a minute, and takes between half and all of it', () => {
  expect([0, 1, 2, 7, 5000].map((earlier) => waitAfter(down, earlier, 1))).toEqual([
    500, 1000, 2000, 60_000, 60_000,
  ]);
  expect(waitAfter(down, 2, 0)).toBe(1000);
});

it.each(['no-verdict', 'policy-unavailable'])('waits at most 10 s for %s', (code) => {
  expect(waitAfter(new Problem(503, code, ''), 50, 1)).toBe(10_000);
});

it('waits as long as it is asked to, up to 15 minutes, and never less than its backoff', () => {
  const chances = fc.double({ min: 0, max: 1, noNaN: true });
  const property = fc.property(fc.double(), fc.nat(20), chances, (asked, earlier, chance) => {
    const wait = waitAfter(later(asked), earlier, chance);
    expect(wait).toBeGreaterThanOrEqual(waitAfter(down, earlier, chance));
    expect(wait).toBeGreaterThanOrEqual(Math.min(asked || 0, 900_000));
    expect(wait).toBeLessThanOrEqual(900_000);
  });
  fc.assert(property, { seed: 1 });
});

describe('a breaker', () => {
  let breaker: SinkBreaker;
  const onHalfOpen = jest.fn();
  const fail = (error = down) => breaker.fire(() => Promise.reject(error));
  const waitMs = () => breaker.nextTryAt!.getTime() - Date.now();

  beforeEach(() => {
    jest.useFakeTimers();
    jest.spyOn(Math, 'random').mockReturnValue(1);
    onHalfOpen.mockClear();
    breaker = new SinkBreaker(onHalfOpen);
  });
  afterEach(() => {
    breaker.shutdown();
    jest.useRealTimers().restoreAllMocks();
  });

  it('lets nothing through until each wait is over, and starts afresh after a success', async () => {
    const attempt = jest.fn(async () => undefined);
    for (const wait of [500, 1000, 2000]) {
      await fail();
      expect(waitMs()).toBe(wait);
      jest.advanceTimersByTime(wait - 1);
      expect(await breaker.fire(attempt)).toBe(false);
      jest.advanceTimersByTime(1);
    }
    expect([attempt.mock.calls.length, onHalfOpen.mock.calls.length]).toEqual([0, 3]);
    expect(await breaker.fire(attempt)).toBe(true);
    await fail();
    expect(waitMs()).toBe(500);
  });

  it('takes on a longer pause while it is open', async () => {
    await fail();
    await breaker.trip(later(100_000));
    jest.advanceTimersByTime(100_000);
    expect(breaker.isOpen).toBe(true);
    jest.advanceTimersByTime(10_001);
    expect(breaker.isOpen).toBe(false);
  });
});

it('waits longer from the start when a try costs a large batch, within the same bound', () => {
  const waits = [0.5, 16, 1000].map((mebibytes) => waitAfter(new Error(), 0, 1, mebibytes * 2 ** 20));
  expect(waits).toEqual([500, 8000, 60_000]);
});
