import fc from 'fast-check';
import { textPattern } from '../rows/text-pattern';
import { snippetOf } from './snippet';

const find = (data, text) => {
  const line = `${JSON.stringify({ id: 'the-id', cwd: '/till', paths: [], data })}\n`;
  const { text: snippet, start, length } = snippetOf(Buffer.from(line), textPattern(text));
  return [snippet.slice(0, start), snippet.slice(start, start + length), snippet.slice(start + length)];
};

it('shows the string around a match as people wrote it', () => {
  expect(find({ a: 'other', text: 'Mend "the"\nTill in C:\\new, café', b: 1 }, 'till')).toEqual([
    'Mend "the" ',
    'Till',
    ' in C:\\new, café',
  ]);
});

it("falls back on the row's own members", () => expect(find({}, 'the-id')).toEqual(['', 'the-id', '']));

it('marks exactly the match, and stays short, whatever surrounds it', () => {
  const around = fc.string({ unit: fc.constantFrom(...'a é😀"\\\n'), maxLength: 300, size: 'max' });
  const property = fc.property(around, around, (before, after) => {
    const parts = find({ text: `${before}Zürich${after}` }, 'zÜrich');
    expect(parts[1]).toBe('Zürich');
    expect(parts.join('')).toMatch(/^[^\ufffd]{6,250}$/);
  });
  fc.assert(property, { seed: 7 });
});
