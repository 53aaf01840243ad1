import fc from 'fast-check';
import { memberBytes } from './member-bytes';

const space = fc.constantFrom('', ' ', '\t', '\r ');
const name = fc.constantFrom('"data"', '"d\\u0061ta"', '"Data"', '"data\\\\"', '"\\"data\\":"', '"é"', '""');
const value = fc.oneof(
  fc.json({ maxDepth: 3, stringUnit: fc.constantFrom(...'"\\{}[]:, é', 'data') }),
  fc.constantFrom('12345678901234567890', '1.0E+2', '{ "data" : [ 1 , {"data":2} ] }', '"\\ud83d"'),
);
const member = fc.tuple(space, name, space, fc.constant(':'), space, value, space);

test('gives the very bytes of the member that JSON.parse would give', () => {
  const property = fc.property(fc.array(member, { maxLength: 6 }), (members) => {
    const json = `{${members.map((parts) => parts.join('')).join(',')}}`;
    const found = memberBytes(Buffer.from(json), 'data')?.toString();
    expect(found).toBe(members.findLast((parts) => JSON.parse(parts[1]) === 'data')?.[5]);
    expect(found && JSON.parse(found)).toEqual(JSON.parse(json).data);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
