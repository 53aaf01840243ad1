import fc from 'fast-check';
import { ServiceSeal } from '../questions';
import { DataKey } from './data-key';

const [first, second, third] = [1, 2, 3].map((byte) => Buffer.alloc(32, byte));

it('opens under any listed key, and seals under the first', () => {
  fc.assert(
    fc.property(fc.uint8Array(), fc.string(), (plain, purpose) => {
      const both = new DataKey(second, first);
      expect(both.unseal('w', purpose, new DataKey(first).seal('w', purpose, plain))).toEqual(
        Buffer.from(plain),
      );
      const sealed = both.seal('w', purpose, plain);
      expect(new DataKey(second).unseal('w', purpose, sealed)).toEqual(Buffer.from(plain));
      expect(() => new DataKey(first).unseal('w', purpose, sealed)).toThrow('another data key');
    }),
    { seed: 1, numRuns: 30 },
  );
});

it('keeps its fingerprints through two rotations', () => {
  const markOf = (key: DataKey) => key.fingerprinter('w', 'erasure')('alice');
  const last = new DataKey(third);
  expect(markOf(last)).not.toBe(markOf(new DataKey(first)));
  const middle = new DataKey(third, second);
  middle.openRoot(new DataKey(second, first).sealRoot());
  last.openRoot(middle.sealRoot());
  expect(markOf(last)).toBe(markOf(new DataKey(first)));
});

it("lets neighbouring steps of a change of the operator's token ask each other, and no others", () => {
  const steps = [
    new ServiceSeal('old'),
    new ServiceSeal('old', 'new'),
    new ServiceSeal('new', 'old'),
    new ServiceSeal('new'),
  ];
  for (const [at, later] of steps.slice(1).entries()) {
    expect(later.open('call', steps[at].seal('call', 1))).toBe(1);
    expect(steps[at].open('call', later.seal('call', 1))).toBe(1);
  }
  expect(() => steps[3].open('call', steps[0].seal('call', 1))).toThrow('WEIR_OPERATOR_TOKEN');
});
