import fc from 'fast-check';
import { bulkOf } from '.';

function expected(value: unknown) {
  if (typeof value !== 'object' || value === null) return { containers: 0, depth: 0 };
  const inner = Object.values(value).map(expected);
  return {
    containers: inner.reduce((sum, { containers }) => sum + containers, 1),
    depth: 1 + Math.max(0, ...inner.map(({ depth }) => depth)),
  };
}

it('counts the objects and arrays of any JSON, and none inside its strings', () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\[]{}é'), maxLength: 120, size: 'max' });
  fc.assert(
    fc.property(fc.array(fc.oneof(text, fc.jsonValue())), (value) => {
      expect(bulkOf(Buffer.from(JSON.stringify(value)))).toEqual(expected(value));
    }),
    { seed: 1, numRuns: 200 },
  );
});
