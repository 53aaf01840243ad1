import fc from 'fast-check';
import { messageLine } from './message-line';

const lineOf = (text: string) => String(messageLine(Buffer.from(text)).bytes);

it('makes one line of any layout, with the same values', () => {
  const layouts = fc.record({ indent: fc.constantFrom('', '  ', '\t'), end: fc.constantFrom('\n', '\r\n') });
  const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), layouts, (data, { indent, end }) => {
    const line = lineOf(`\ufeff${JSON.stringify({ data }, null, indent)}\n`.replaceAll('\n', end));
    expect(line).not.toMatch(/[\r\n]/);
    expect(JSON.stringify(JSON.parse(line))).toBe(JSON.stringify({ data }));
  });
  fc.assert(property, { seed: 1 });
});

it('keeps big integers as they were written', () => {
  expect(lineOf('{\n  "n": 12345678901234567890\n}')).toBe('{"n": 12345678901234567890}');
});

it.each([
  ['{"text":"a\nb"}', 'not valid JSON'],
  ['{}\n{}', 'more text follows'],
  [' \n', 'empty'],
])('refuses %j', (text, reason) => expect(() => lineOf(text)).toThrow(reason));
