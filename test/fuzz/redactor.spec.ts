import assert from 'node:assert';
import { redact } from '../../services/capture/src/rows/redaction/redact';
import { secretCases } from '../../services/capture/src/rows/redaction/secrets.fixture';
import { mangled, reshaped } from './damage.fixture';
import { fuzz, type Random, SEED } from './fuzz.fixture';
import { isRedactionOf } from './reading.fixture';

const SECRETS = [0, 1, 2, 3].flatMap((more) => secretCases(SEED + more));
/** Each starts some detector's pattern, or ends one. */
const CUES = [
  ...['TOKEN=', 'PASSWORD="', "SECRET='", 'KEY', 'Authorization', 'api-key', 'Bearer ', 'Digest a=', 'value'],
  ...[
    'a://b:',
    'SessionToken',
    '?sig=',
    '.eyJ',
    'AKIA',
    'sk-',
    '[redacted:jwt]',
    '\u001b[1m',
    'u0022',
    'é',
    '😀',
  ],
  ...['-----BEGIN PRIVATE KEY-----', '-----END PRIVATE KEY-----', 'aB3/'.repeat(16), '1234567890123456789'],
  ...'"\'\\\n\t\0\ud800 ,;:=@/{}[]nu1',
];
const HARMLESS = [
  'words',
  'é😀',
  '/home/ada/a.md',
  'MAX_TOKENS=4096',
  'https://example.com/a',
  '"',
  '\\',
  '{}',
  '\0',
];

const several = <Item>(random: Random, most: number, draw: () => Item) =>
  Array.from({ length: random.below(most + 1) }, draw);
const asLatin1 = (text: string | Buffer) => Buffer.from(text).toString('latin1');

/** JSON as one of several encoders would write it. */
function encoder(random: Random) {
  const escapes = random.pick([undefined, /[^\0-\x7f]/g, /[<>&\u2028]/g, /[<>&=']/g]);
  const [indent, escapesSlashes] = [random.below(2), random.chance(0.3)];
  return (value: unknown) => {
    const json = JSON.stringify(value, null, indent).replaceAll('/', escapesSlashes ? '\\/' : '/');
    return escapes
      ? json.replace(escapes, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`)
      : json;
  };
}

/** Puts text in a line: as a value or a name, among other text, and in JSON that is itself a string. */
function placer(random: Random) {
  const layers = Array.from({ length: 1 + random.below(3) }, () => ({
    encode: encoder(random),
    around: random.pick([
      (text) => ({ text }),
      (text) => ({ [text]: 1 }),
      (text) => ({ a: [[1, text], 'b'] }),
    ]),
  }));
  const [before, after] = [1, 2].map(() => several(random, 2, () => random.pick(HARMLESS)).join(' '));
  const [opening, closing] = [random.pick(['\n', ' ', '\t', '\r\n']), random.pick(['\n', '\r\n'])];
  return (text: string) =>
    layers.reduce(
      (inner, { encode, around }) => encode(around(inner)),
      before + opening + text + closing + after,
    );
}

function noisyValue(random: Random, depth = 0): unknown {
  const text = () =>
    several(random, 6, () => (random.chance(0.15) ? random.pick(SECRETS).text : random.pick(CUES))).join('');
  const inner = () => noisyValue(random, depth + 1);
  if (depth > 2) return random.pick([text, text, () => null, () => 1.2345678901234567e30])();
  return random.pick([
    text,
    () => several(random, 3, inner),
    () => Object.fromEntries(several(random, 3, () => [text(), inner()])),
    () => encoder(random)(inner()),
  ])();
}

/** Valid JSON with its strings emptied. */
const skeleton = (json: string) => json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, '""');

fuzz('replaces a secret wherever it stands, and nothing else', 2000, (random, show) => {
  const { kind, secret, text } = random.pick(SECRETS);
  const place = placer(random);
  const line = asLatin1(place(text));
  show(line);
  assert.equal(redact(line), asLatin1(place(text.replace(secret, `[redacted:${kind}]`))));
});

fuzz('changes only the insides of strings, and only once', 2000, (random, show) => {
  const value = { a: noisyValue(random), b: noisyValue(random) };
  const line = random.chance(0.2) ? reshaped(random, value) : encoder(random)(value);
  show(line);
  const result = redact(line);
  JSON.parse(result);
  assert.equal(skeleton(result), skeleton(line));
  assert(isRedactionOf(line, result), result);
  assert.equal(redact(result), result);
  // A line is redacted as bytes, so no marker may split a character.
  const bytes = Buffer.from(redact(asLatin1(line)), 'latin1');
  assert.equal(asLatin1(bytes.toString()), asLatin1(bytes));
});

fuzz('takes text that is not JSON, and only cuts stretches out of it', 500, (random, show) => {
  const line = asLatin1(mangled(random, encoder(random)([noisyValue(random)])));
  show(line);
  assert(isRedactionOf(line, redact(line)));
});

fuzz("leaves base64 that holds a token's shape by chance, however near its start", 500, (random, show) => {
  const [encoding, tokens] = random.pick<['base64' | 'base64url', string[]]>([
    ['base64', [`AIza${random.string(35)}+`, `AKIA${random.string(16, 'ABCD2345')}/`]],
    ['base64url', [`hf_${random.string(34)}-`, `sk-${random.string(40)}_`, `AIza${random.string(35)}-`]],
  ]);
  const lead = random.pick([
    '',
    `${'Qm9yZ3V'.repeat(9).slice(0, random.below(63))}${encoding === 'base64' ? '/' : '-'}`,
  ]);
  const data = lead + random.pick(tokens) + random.base64(800, encoding);
  const line = JSON.stringify({ data: random.pick(['', 'data:image/png;base64,']) + data });
  show(line);
  assert.equal(redact(line), line);
});
