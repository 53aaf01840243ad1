import fc from 'fast-check';
import { mayStillGrow, parseLine } from './parse-line';

const lastLine = (text) => ({ number: 1, bytes: Buffer.from(text), isOversized: false, isTerminated: false });

test('takes every beginning of a record for one that may still grow', () => {
  const property = fc.property(fc.json({ stringUnit: 'binary' }), (value) => {
    const record = Buffer.from(`{"a": ${value}, "b": ["\\u00e9\\n", -1.5e+3, true, null]}`);
    for (let end = 1; end < record.length; end++) {
      expect(mayStillGrow(lastLine(record.subarray(0, end)))).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each(['{"a":1,}', '{"a":1}{"b"', '{"a":1}\r{"b":2}', 'text'])('does not wait for %j to mend', (text) => {
  expect(mayStillGrow(lastLine(text))).toBe(false);
});

test.each([
  ['{"canary":NaN}', /no NaN or Infinity/],
  ['{"canary":Infinity}', /no NaN or Infinity/],
  ['// canary', /does not start with "\{"/],
  ['[{"canary":1},', /does not start with "\{"/],
  ['{"canary":1,}', /near character 13/],
  ['{"canary":canary}', /not valid JSON/],
])('says what is wrong with %s, without quoting it', (text, cause) => {
  expect(() => parseLine(lastLine(text), true)).toThrow(cause);
  expect(() => parseLine(lastLine(text), true)).not.toThrow(/canary/);
});
