import fc from 'fast-check';
import { draw } from './bucket';
import { BURST_SECONDS } from './limits';

const step = fc.record({
  seconds: fc.constantFrom(0, 0, 0, 0.01, 1, 30),
  replica: fc.nat(2),
  bytes: fc.integer({ min: 1, max: 50_000 }),
});

it('admits no more than the rate, the burst, one request and the credit of each replica, in any stretch of time', () => {
  const property = fc.property(
    fc.integer({ min: 10, max: 1e5 }),
    fc.array(step, { size: 'large' }),
    (rate, steps) => {
      const credits = [0, 0, 0];
      let [level, idleSeconds, excess] = [0, 0, 0];
      for (const { seconds, replica, bytes } of steps) {
        idleSeconds += seconds;
        excess = Math.max(excess - rate * seconds, 0);
        if (credits[replica] >= bytes) credits[replica] -= bytes;
        else {
          const bucket = { rate, size: Infinity, storedBytes: 0, level, idleSeconds };
          const drawn = draw(bucket, credits[replica], [{ bytes, needsRoom: true }]);
          [level, idleSeconds, credits[replica]] = [drawn.level, 0, drawn.credit];
          if (drawn.refusals[0]) continue;
        }
        excess += bytes;
        expect(excess).toBeLessThanOrEqual(rate * (BURST_SECONDS + 0.1 * credits.length) + 50_000);
      }
    },
  );
  fc.assert(property, { seed: 1 });
});

it('admits a request of any size once the wait that it named has passed', () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 1e8 }),
    fc.nat(2e9),
    fc.nat(2 ** 27),
    (rate, owed, bytes) => {
      const bucket = { rate, size: 1, storedBytes: 0, level: rate * BURST_SECONDS + owed, idleSeconds: 0 };
      const requests = [{ bytes, needsRoom: true }];
      const { refusals, level } = draw(bucket, 0, requests);
      const idleSeconds = (refusals[0]!.details.retryAfter as number) + 0.001;
      expect(draw({ ...bucket, level, idleSeconds }, 0, requests).refusals).toEqual([undefined]);
    },
  );
  fc.assert(property, { seed: 1 });
});
