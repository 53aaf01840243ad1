import * as fc from 'fast-check';
import { DigestTable } from './digest-table';

it.each([24, 40] as const)('counts digests of %i digits as a Map does, wherever they differ', (digits) => {
  const digest = fc
    .tuple(fc.nat(digits - 1), fc.nat(15), fc.constantFrom('0', 'f'))
    .map(([at, digit, fill]) => (fill.repeat(at) + digit.toString(16)).padEnd(digits, fill));
  fc.assert(
    fc.property(fc.array(digest, { maxLength: 600, size: 'max' }), (digests) => {
      const [table, model] = [new DigestTable(digits), new Map<string, number>()];
      const expected = digests.map((one) => model.set(one, (model.get(one) ?? 0) + 1).get(one) - 1);
      expect(digests.map((one) => table.count(one))).toEqual(expected);
      expect([...model.keys()].map((one) => table.get(one))).toEqual([...model.values()]);
      expect([table.size, table.get('a'.repeat(digits))]).toEqual([model.size, 0]);
    }),
    { seed: 1, numRuns: 50 },
  );
});
