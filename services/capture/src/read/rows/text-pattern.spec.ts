import fc from 'fast-check';
import { textPattern } from './text-pattern';

const finds = (text, json) => textPattern(text).test(Buffer.from(json).toString('latin1'));

it('finds any text in JSON, and in JSON within JSON', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aZ .*+?([{|^$/\\"\n\t\0é😀'), minLength: 1 });
  const property = fc.property(text, (wanted) => {
    const json = JSON.stringify(`<${wanted}>`);
    expect([finds(wanted, json), finds(wanted, JSON.stringify(json))]).toEqual([true, true]);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

it.each([
  ['CAFÉ', '"caf\\u00e9"', true],
  ['a/b', '"a\\/b"', true],
  ['a.c', '"abc"', false],
  ['\\\\\\', '"\\\\"', false],
])('looks for %s in %s: %s', (text, json, expected) => {
  expect(finds(text, json)).toBe(expected);
});

it('gives up on a long run of backslashes without trying every way to split it', () => {
  expect(finds(`${'\\'.repeat(60)}x`, JSON.stringify('\\'.repeat(200)))).toBe(false);
});
