import fc from 'fast-check';
import { LineSplitter, MAX_LINE_BYTES } from './line-splitter';

const PIECES = ['\n', '\r\n', '\r', ' ', '\t', '\uFEFF', '\u2028', '\0', 'a', 'é', '😀', '{}'];

function split(chunks: Buffer[]) {
  const splitter = new LineSplitter();
  return [...chunks.flatMap((chunk) => splitter.push(chunk)), ...splitter.end()];
}

test('gives the non-blank lines of any text, however it is cut into chunks', () => {
  const text = fc
    .array(fc.constantFrom(...PIECES), { maxLength: 60, size: 'max' })
    .map((pieces) => pieces.join(''));
  const property = fc.property(text, fc.array(fc.nat(100), { maxLength: 40 }), (whole, cuts) => {
    const bytes = Buffer.from(whole);
    const edges = [0, ...cuts.sort((one, other) => one - other), Infinity];
    const chunks = edges.slice(1).map((end, at) => bytes.subarray(edges[at], end));
    const expected = whole
      .split('\n')
      .map((line, at, all) => ({
        number: at + 1,
        bytes: Buffer.from(line.replace(/^\uFEFF/, '').replace(/\r+$/, '')),
        isOversized: false,
        isTerminated: at < all.length - 1,
      }))
      .filter((line) => /[^ \t\r]/.test(line.bytes.toString()));
    expect(split(chunks)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('holds only the ends of an oversized line, and carries on after it', () => {
  const filler = Buffer.alloc(MAX_LINE_BYTES / 16, 'x');
  const [long, next] = split([Buffer.from('start'), ...Array(40).fill(filler), Buffer.from('end\nnext')]);
  expect(long.isOversized).toBe(true);
  expect(long.bytes.length).toBeLessThan(filler.length);
  expect(long.bytes.toString()).toMatch(/^startx+end$/);
  expect(next).toEqual({ number: 2, bytes: Buffer.from('next'), isOversized: false, isTerminated: false });
});
