import fc from 'fast-check';
import { compact } from './json-file';

it('removes the whitespace between tokens, and no other byte', () => {
  const value = fc.oneof(
    fc.jsonValue(),
    fc.array(fc.string({ unit: fc.constantFrom(' ', '"', '\\', '\n', 'é') })),
  );
  fc.assert(
    fc.property(value, fc.constantFrom(' ', '\t', '\r\n  '), (json, indent) => {
      expect(compact(Buffer.from(JSON.stringify(json, null, indent))).toString()).toBe(JSON.stringify(json));
    }),
    { seed: 1 },
  );
});
