import fc from 'fast-check';
import { LOOK_ALIKES, NEARBY_FORMS, PASSWORD_FORMS, TOKEN_FORMS, WORD_FORMS } from './forms.fixture';
import { redact } from './redact';
import { drawing, nest, seededBytes } from './secrets.fixture';

const ALNUM = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const HEX = '0123456789abcdef';
const draw = drawing('forms');
const withoutKinds = (text) => text.replace(/\[redacted:[a-z-]+\]/g, '§');
const redacted = (text) => withoutKinds(JSON.parse(redact(JSON.stringify(text))));
const eachLine = (text, margin) => text.split('\n').map((line, index) => margin(index + 9) + line);

/** The ways in which a transcript holds a file's text. */
const SETTINGS = [
  (text) => nest(text, 1),
  (text) => nest(text, 2, true),
  (text) => nest(text.replaceAll('\n', '\r\n'), 3),
  (text) => nest(eachLine(text, (number) => `    ${number}→`).join('\n'), 1),
  (text) => nest(eachLine(text, (number) => `${number}\t`).join('\n'), 1),
  (text) => nest(eachLine(text, (number) => `deploy/db.yml:${number}:`).join('\n'), 1),
  (text) => nest(eachLine(text, () => '+').join('\n'), 1),
  (text) => JSON.stringify({ lines: eachLine(text, () => '-') }),
];

function expectReplaced(form, secrets) {
  for (const secret of secrets) {
    for (const place of SETTINGS) {
      const result = redact(place(form.replaceAll('§', () => secret)));
      expect(withoutKinds(result)).toBe(place(form));
      expect(redact(result)).toBe(result);
    }
  }
}

it.each(PASSWORD_FORMS)('replaces the password, and nothing else, in %j', (form) => {
  const chosen = ['maple', 'Orbit'].join('');
  expectReplaced(form, [`k7${draw(ALNUM, 14)}`, `${chosen}47`, `${chosen}*2024!`, draw(HEX, 32)]);
});

it.each(TOKEN_FORMS)('replaces the token, and nothing else, in %j', (form) => {
  expectReplaced(form, [draw(ALNUM, 32), draw(HEX, 40)]);
});

it.each(WORD_FORMS)('replaces plain words, and nothing else, in %j', (form) => {
  expectReplaced(form, ['coppermaple', 'willow-otter-pepper']);
});

it.each(NEARBY_FORMS)('replaces an unmistakable password, and nothing else, in %j', (form) => {
  expectReplaced(form, [['Maple', '2005!'].join(''), `k7Q${draw(ALNUM, 17)}`]);
});

it.each(LOOK_ALIKES)('leaves %j', (text) => {
  for (const place of SETTINGS) expect(redact(place(text))).toBe(place(text));
});

it.each([
  ['POSTGRES_PASSWORD: §', 'sunshine'],
  ['DB_PASSWORD=§', 'postgres'],
  ['host=db password=§ sslmode=require', 'coppermaple'],
  ['passphrase = "§"', 'correct horse battery staple'],
  ['SMTP_PASSWORD=§', 'qzkv bwxr tjmd hgfp'],
  ["DB_PASSWORD='§'", `$Q${draw(ALNUM, 12)}`],
  ["DB_PASSWORD='§'", '$ummer2024'],
  ['PASSWORD=§', '20240117'],
  ['db: { password: § }', '482913'],
  ['DB_PASSWORD=§', 'Summer'],
  ['make&&DB_PASSWORD=§', 'maple47&wty10'],
  ['DB_PASSWORD=§', 'summer.velvet.orbit'],
  ['DB_PASSWORD=§', 'maple47;x(Q'],
  ['psk="§"', 'green kettle on the roof'],
  ['BASIC_AUTH=ada:§', 'maple47'],
  ["{ auth: 'ada:§' }", 'maple47'],
  ['passphrase: §', 'correct horse battery staple'],
  ["define('AUTH_SALT', '§');", 'q;R|7 vX@+d-Lw/3]Ze^ K&m=Y<2,uP!a?T.9(Hs)~cN*f:5G_b[E-j%W|8o'],
])('replaces a password that does not look like one in %j: %s', (form, secret) => {
  expect(redacted(form.replace('§', () => secret))).toBe(form);
});

it("replaces a member of a tool's input, and leaves a number", () => {
  const input = { apiKey: draw(ALNUM, 24), env: { DB_PASSWORD: draw(ALNUM, 12) }, password: 12345678 };
  expect(JSON.parse(withoutKinds(redact(JSON.stringify(input))))).toEqual({
    apiKey: '§',
    env: { DB_PASSWORD: '§' },
    password: 12345678,
  });
});

it.each([1, 2, 3])('puts a string in the place of a numeric password in JSON text, at depth %i', (depth) => {
  const line = (password) => nest(JSON.stringify({ password, port: 5432 }, null, depth - 1), depth);
  expect(redact(line(482913))).toBe(line('[redacted:secret]'));
});

it.each([
  ['shpat_', HEX, 32],
  ['dapi', HEX, 32],
  ['dop_v1_', HEX, 64],
  ['lin_api_', ALNUM, 40],
  ['dckr_pat_', ALNUM, 27],
  ['hvs.', ALNUM, 95],
  ['dp.pt.', ALNUM, 43],
  ['glc_', ALNUM, 80],
  ['ATATT3', ALNUM, 186],
  ['sha256~', ALNUM, 43],
  ['SK', HEX, 32],
  ['123456789:AA', ALNUM, 33],
  [`SG.${draw(ALNUM, 22)}.`, ALNUM, 43],
  [`${draw(ALNUM, 14)}.atlasv1.`, ALNUM, 64],
  ['$2b$12$', ALNUM, 53],
])('knows a token that starts with %s, unless it is filled in', (prefix, alphabet, length) => {
  expect(redacted(`got ${prefix}${draw(alphabet, length)} back`)).toBe('got § back');
  const filledIn = `got ${prefix}${(alphabet === HEX ? '0' : 'x').repeat(length)} back`;
  expect(redacted(filledIn)).toBe(filledIn);
});

it('knows a private key in base64, and leaves a certificate', () => {
  const encoded = (label) => btoa(`-----BEGIN ${label}-----\n${seededBytes(label, 300).toString('base64')}`);
  for (const label of ['', 'RSA ', 'EC ', 'OPENSSH '])
    expect(redacted(encoded(`${label}PRIVATE KEY`))).toBe('§');
  expect(redacted(encoded('CERTIFICATE'))).toBe(encoded('CERTIFICATE'));
});

it('finds a secret at any offset, across the chunks of the scan', () => {
  const secrets = `pwd=k7${draw(ALNUM, 14)} ghp_${draw(ALNUM, 36)}`;
  for (let length = 2 ** 15 - 40; length < 2 ** 15 + 4; length++)
    expect(redacted(' '.repeat(length) + secrets).trim()).toBe('pwd=§ §');
});

it('keeps JSON valid and its own markers whole, however the forms are cut and joined', () => {
  const halves = [...PASSWORD_FORMS, ...TOKEN_FORMS, ...WORD_FORMS, ...NEARBY_FORMS].flatMap((form) =>
    form.split('§'),
  );
  const piece = fc.oneof(
    fc.constantFrom(...halves),
    fc.constantFrom(
      draw(ALNUM, 24),
      'Maple2005!',
      'hunter2',
      '12345678',
      '[redacted:jwt]',
      '"',
      "'",
      '\\',
      '\n',
      ' ',
      'é',
    ),
  );
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));
  const member = fc.oneof(
    text,
    fc.constantFrom(1234567890123456, -1.5e30, null, [true, 12345678]),
    fc.array(text),
  );
  const skeleton = (json) => json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, '""');
  const markers = (json) => json.split('[redacted:jwt]').length;
  fc.assert(
    fc.property(fc.dictionary(text, member, { maxKeys: 3 }), fc.nat(1), (value, indent) => {
      const json = JSON.stringify(value, null, indent);
      const result = redact(json);
      JSON.parse(result);
      expect(skeleton(result)).toBe(skeleton(json));
      expect(markers(result)).toBe(markers(json));
      expect(redact(result)).toBe(result);
      const inner = JSON.parse(redact(JSON.stringify(json)));
      expect(skeleton(inner)).toBe(skeleton(json));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

it('takes time in proportion to the length of hostile text', () => {
  const cpuMs = (text) => {
    const before = process.cpuUsage();
    redact(text);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  };
  const padding = 'word'.repeat(50);
  const units = [
    'KEY=',
    'password:',
    'curl -u ',
    'echo |',
    'cookie:a=b;',
    'sk-admin-',
    'a://b:',
    'name: token ',
    'a,password\n',
    'password\n',
    'client(a,',
    '\\',
  ];
  for (const unit of [
    ...units,
    `kind:Secret data:{a:${padding}`,
    `token=${padding}`,
    '-----BEGIN PRIVATE KEY-----',
  ]) {
    const line = (length) => JSON.stringify(`password${unit.repeat(length / unit.length)}`);
    const short = cpuMs(line(10_000));
    // Sixteen times the text would take 256 times as long if the time were quadratic.
    expect([unit, cpuMs(line(160_000)) < short * 64 + 100]).toEqual([unit, true]);
  }
});
