import fc from 'fast-check';
import { redact } from './redact';
import { keyBlock, nest, secretCases, seededBytes, unnest } from './secrets.fixture';

const MIB = 1024 * 1024;
const redacted = (text) => JSON.parse(redact(JSON.stringify(text)));
const asLatin1 = (text) => Buffer.from(text).toString('latin1');

describe('a secret', () => {
  const LEAD_INS = ['', 'key: ', 'a\n', 'a\t', 'a\r\n+', '\u001b[32m', 'a\u0001', 'clé→'];

  it.each(secretCases(0).map(({ kind }, index) => [kind, index]))(
    'of kind %s (form %i) is replaced at any depth, and nothing else is',
    (kind, index) => {
      for (const [seed, leadIn] of LEAD_INS.entries()) {
        const { secret, text } = secretCases(seed)[index];
        const expected = text.replace(secret, `[redacted:${kind}]`);
        for (const depth of [1, 2, 3, 4]) {
          for (const escapeSlashes of [false, true]) {
            const line = (middle) => nest(`${leadIn}${middle}\nnext`, depth, escapeSlashes);
            expect(redact(line(text))).toBe(line(expected));
            expect(redact(asLatin1(line(text)))).toBe(asLatin1(line(expected)));
          }
        }
      }
    },
  );

  it('is found under the name of a member of the line itself', () => {
    const key = seededBytes(1, 30).toString('base64');
    expect(
      JSON.parse(redact(JSON.stringify({ SecretAccessKey: key, Authorization: `Basic ${key}` }))),
    ).toEqual({
      SecretAccessKey: '[redacted:aws-secret-key]',
      Authorization: 'Basic [redacted:authorization]',
    });
  });

  it('is found where an encoder wrote quotes and equals signs as \\u escapes', () => {
    expect(redact(String.raw`"PASSWORD\u003d\u0027hunter2 b\u0027"`)).toBe(
      String.raw`"PASSWORD\u003d\u0027[redacted:env-secret]\u0027"`,
    );
  });

  it('cannot hide behind a marker', () => {
    expect(redacted('PASSWORD=[redacted:jwt]abc')).toBe('PASSWORD=[redacted:jwt][redacted:env-secret]');
  });

  it('is replaced whole when it is megabytes long', () => {
    const long = 'a1'.repeat(12 * MIB);
    expect(redacted(`weir_${long} PASSWORD="${long}"`)).toBe(
      '[redacted:weir-token] PASSWORD="[redacted:env-secret]"',
    );
  });
});

describe('a private key', () => {
  const { begin, body, end } = keyBlock(1);
  const MARKER = '[redacted:private-key]';

  it.each([
    ['cut off before its end', [begin, ...body.slice(0, 3), body[3].slice(0, 11)].join('\n'), MARKER],
    [
      'cut off, with text after it',
      [begin, ...body.slice(0, 3), 'Done here'].join('\n'),
      `${MARKER}\nDone here`,
    ],
    [
      'with line numbers',
      [begin, ...body, end].map((line, n) => `   ${n}→${line}`).join('\n'),
      `   0→${MARKER}`,
    ],
    [
      'from grep',
      [begin, ...body, end].map((line) => `keys/id.pem:${line}`).join('\n'),
      `keys/id.pem:${MARKER}`,
    ],
    ['on one line', [begin, ...body, end].join(' '), MARKER],
    ['with armour headers', [begin, 'Proc-Type: 4,ENCRYPTED', '', ...body, end].join('\r\n'), MARKER],
    ['in a variable', `PRIVATE_KEY="${[begin, ...body, end].join('\n')}"`, `PRIVATE_KEY="${MARKER}"`],
  ])('is replaced %s', (_, text, expected) => {
    expect(redacted(text)).toBe(expected);
  });

  it.each([
    ['whole', [begin, ...body, end]],
    ['cut off', [begin, ...body.slice(0, 2)]],
  ])('is replaced in each string of a patch, %s', (_, lines) => {
    const patch = (strings) => ({ lines: strings, id: seededBytes(2, 48).toString('base64') });
    for (const depth of [0, 1, 2]) {
      const json = JSON.stringify(patch(lines.map((line) => `+${line}`)), null, depth);
      const result = JSON.parse(unnest(redact(depth ? nest(json, depth) : json), depth));
      expect(result).toEqual(patch(lines.map((_, n) => (n === 0 ? `+${MARKER}` : MARKER))));
    }
  });
});

describe('text with no secret', () => {
  it.each([
    'tokens = encode(x)',
    'TOKEN=$OTHER',
    'TOKEN="${OTHER}"',
    'TOKEN=$(cat file)',
    'TOKEN=\nNEXT=1',
    'MAX_TOKENS=4096',
    'TOKEN_URL=https://example.com/token',
    'PASSWORD_FILE=/run/secrets/db',
    'PWD=/home/ada',
    'BYPASS=always',
    "const STORAGE_KEY = 'settings';",
    'const API_KEY = process.env.API_KEY;',
    'SECRET_KEY=os.environ["SECRET_KEY"]',
    'API_KEY=load_key()',
    'if (TOKEN==other) {}',
    'API_KEY=<your key>',
    'API_KEY=your-api-key-here',
    'grep "TOKEN=" .env | grep "x"',
    '{"a":"TOKEN=","b":"c"}',
    'Authorization: Bearer $TOKEN',
    'Authorization: Bearer <token>',
    'Authorization: Bearer tokens are checked first',
    'authorization: requireAuthorization,',
    'http://localhost:3000/@vite/client',
    'ssh://git@example.com:shop/app@v1',
    'postgres://ada:${PASSWORD}@db',
    'weir_exporter_delivery_duration_seconds_bucket',
    'task-' + 'a1'.repeat(20),
    `if (pem.startsWith('${keyBlock(1).begin}')) return '${keyBlock(1).end}';`,
    `sha256:${seededBytes(1, 32).toString('hex')} 123e4567-e89b-42d3-a456-426614174000`,
  ])('is left: %s', (text) => {
    for (const depth of [1, 2]) expect(redact(nest(text, depth))).toBe(nest(text, depth));
  });

  it.each(['base64', 'base64url'])(
    'is left when it is random %s, even with a prefix in it by chance',
    (encoding) => {
      const data = seededBytes(encoding, 2 * MIB).toString(encoding);
      const chance = `${encoding === 'base64' ? '/' : '-'}AIza${data.slice(0, 35)}${encoding === 'base64' ? '+' : '_'}`;
      const line = JSON.stringify({ data: data.slice(0, MIB) + chance + data.slice(MIB) });
      expect(redact(line) === line).toBe(true);
    },
  );

  it('is left when a chance prefix comes near the start of long base64, and only then', () => {
    const token = `hf_${seededBytes(4, 17).toString('hex')}`;
    const rest = seededBytes(5, 600).toString('base64url');
    expect(redacted(`i_vs-nWSm9_SHx_${token}_${rest}`)).toBe(`i_vs-nWSm9_SHx_${token}_${rest}`);
    expect(redacted(`i_vs-nWSm9_SHx_${token}`)).toBe('i_vs-nWSm9_SHx_[redacted:hugging-face-token]');
    expect(redacted(`/models/cache/${token}/${rest}`)).toBe(
      `/models/cache/[redacted:hugging-face-token]/${rest}`,
    );
  });
});

describe('any JSON', () => {
  const { begin, body, end } = keyBlock(3);
  const fragment = fc.oneof(
    fc.constantFrom(...secretCases(3).map(({ text }) => text)),
    fc.constantFrom(...'"\'\\\n\t ,:=@/{}[]nu1é\u001b'),
    fc.constantFrom(
      'TOKEN=',
      'PASSWORD="',
      "SECRET='",
      'Authorization',
      'Bearer ',
      'Digest a=',
      'a://b:',
      'SessionToken',
    ),
    fc.constantFrom(begin, body[0], end, '[redacted:jwt]'),
  );
  const text = fc.array(fragment, { maxLength: 6 }).map((fragments) => fragments.join(''));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      text,
      fc.constantFrom(null, true, -1.5e30),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.tuple(text, tie('value')).map(([key, member]) => ({ [`k${key}`]: member })),
    ),
  }));
  const shapeOf = (node) =>
    typeof node === 'string'
      ? ''
      : node && typeof node === 'object'
        ? Object.values(node).map(shapeOf)
        : node;

  it('keeps its shape at every depth, and a second redaction changes nothing', () => {
    fc.assert(
      fc.property(value, fc.nat(3), fc.nat(1), (original, depth, indent) => {
        const json = JSON.stringify(original, null, indent);
        const result = redact(depth ? nest(json, depth) : json);
        expect(shapeOf(JSON.parse(unnest(result, depth)))).toEqual(shapeOf(original));
        expect(redact(result)).toBe(result);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

it('finds every kind of secret after any number of false cues', () => {
  const noise = `${'KEY=/\\'.repeat(200)} ${'api-key:'.repeat(200)}\n`;
  for (const { text } of secretCases(5))
    expect(unnest(redact(nest(noise + text, 1)), 1)).toBe(noise + unnest(redact(nest(text, 1)), 1));
});
