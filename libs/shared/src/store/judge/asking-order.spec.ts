import fc from 'fast-check';
import type { Subject } from '../../contracts/privacy';
import { mergeSorted } from './asking-order';

it('keeps every subject, sorted, with directories first and searches last, however they arrive', () => {
  const subject = fc
    .tuple(fc.constantFrom('cwd', 'searched', 'session', 'touched'), fc.stringMatching(/^[ab/]{0,4}$/))
    .map(([kind, value]) => `${kind}:${value}` as Subject);
  const property = fc.property(fc.array(fc.array(subject)), (arrivals) => {
    const all = arrivals.flat().sort();
    const expected = ['cwd', 'session', 'touched', 'searched'].flatMap((kind) =>
      all.filter((one) => one.startsWith(kind)),
    );
    expect(arrivals.reduce(mergeSorted, [])).toEqual(expected);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
