import type { Random } from './fuzz.fixture';

/** Deeper than any recursive walk can go. */
const DEEP = 12_000;

/** JSON text of every type, with the values that break careless code. */
const VALUES = [
  ...['null', 'true', 'false', '0', '-0', '-1', '1.5', '1e999', '-1e999', '1e-999', '9007199254740993'],
  '9'.repeat(400),
  ...['""', '" "', '"\\u0000"', '"\\ud800"', '"a\\udc00\\ud800"', '"\u2028é😀"', '"\\n"', '"\\\\"', '"\\""'],
  ...['"__proto__"', '"constructor"', '"toString"', '"."', '".."', '"/"', '"~"', '"C:\\\\"', '"file://%"'],
  ...['"{"', '"{\\"a\\":"', '"],\\"data\\":"', '",\\"time\\":"', '"2026-02-30T25:61:61Z"', '"/a\\u0000b"'],
  `"${'é/'.repeat(3000)}"`,
  ...['[]', '[null]', '[[]]', '[{}]', '[""]', '[1,"a",null,{}]', '{}', '{"":null}', '{"length":1e9}'],
  ...['{"__proto__":{"type":"x"}}', '{"toString":1,"valueOf":1}', '{"toJSON":1}', '{"type":{}}'],
  `${'['.repeat(DEEP)}${']'.repeat(DEEP)}`,
  `${'{"a":'.repeat(DEEP)}0${'}'.repeat(DEEP)}`,
];
const NAMES = ['__proto__', 'constructor', 'toString', 'hasOwnProperty', 'length', '', '0', '\0', '\ud800'];
const BYTES = [
  ...'"\\{}[]:, \t\r\0eu0-',
  '\xff',
  '\xc3',
  '\xed\xa0\x80',
  '\xef\xbb\xbf',
  '\0'.repeat(9),
  '\\u12',
];

/** One member of an object or an array, as text, and the texts that may take its place. */
type Rewrite = (name: string | undefined, value: string) => [name: string | undefined, value: string][];

/** `value` as JSON, with its nth member, at whatever depth, rewritten. */
function rewritten(value: unknown, nth: number, rewrite: Rewrite) {
  let seen = 0;
  const spell = (node: unknown): string => {
    if (typeof node !== 'object' || node === null) return JSON.stringify(node);
    const isList = Array.isArray(node);
    const members = Object.entries(node).flatMap(([key, member]) => {
      const isChosen = seen++ === nth;
      const own: Parameters<Rewrite> = [isList ? undefined : JSON.stringify(key), spell(member)];
      return isChosen ? rewrite(...own) : [own];
    });
    const body = members.map(([name, member]) => (isList ? member : `${name ?? '""'}:${member}`)).join();
    return isList ? `[${body}]` : `{${body}}`;
  };
  return { text: spell(value), members: seen };
}

function withOne(random: Random, value: unknown, rewrite: Rewrite) {
  return rewritten(value, random.below(rewritten(value, -1, rewrite).members), rewrite).text;
}

const typeOf = (json: string) => (/^[[{"tfn]/.test(json) ? json[0].replace('f', 't') : 'number');
const escaped = (name?: string) => name?.replace(/[a-z]/, (one) => `\\u00${one.charCodeAt(0).toString(16)}`);

/** One member gets a value of another type, or is put in a list. */
export function retyped(random: Random, value: unknown) {
  return withOne(random, value, (name, own) => {
    const others = VALUES.filter((other) => typeOf(other) !== typeOf(own));
    return [[name, typeOf(own) !== '[' && random.chance(0.2) ? `[${own}]` : random.pick(others)]];
  });
}

/** Other text for the same value. */
export function respelt(random: Random, value: unknown) {
  return withOne(random, value, (name, own) =>
    random.pick<ReturnType<Rewrite>>([
      [[escaped(name), own]],
      [[name, ` \t${own} `]],
      name
        ? [
            [name, random.pick(VALUES)],
            [escaped(name), own],
          ]
        : [[name, own]],
    ]),
  );
}

/** Valid JSON, with one member replaced, dropped, renamed, doubled or joined by another. */
export function reshaped(random: Random, value: unknown) {
  const junk = random.pick(VALUES);
  const stranger = JSON.stringify(random.pick(NAMES));
  return withOne(random, value, (name, own) =>
    random.pick<ReturnType<Rewrite>>([
      [[name, junk]],
      [[name, junk]],
      [[name, junk]],
      [],
      [[stranger, own]],
      [
        [name, own],
        [escaped(name), junk],
      ],
      [
        [stranger, junk],
        [name, own],
      ],
    ]),
  );
}

/** Bytes cut off, lost, doubled, flipped, put in or overwritten. */
export function mangled(random: Random, original: string | Uint8Array) {
  const text = Buffer.from(original).toString('latin1');
  const at = random.below(text.length);
  const [before, after, length] = [text.slice(0, at), text.slice(at), random.size(3)];
  const result = random.pick([
    before,
    after,
    before + after.slice(length),
    before + after.slice(0, length) + after,
    before + String.fromCharCode(text.charCodeAt(at) ^ (1 << random.below(8))) + after.slice(1),
    before + random.pick(BYTES) + after,
    before + random.pick(BYTES) + after.slice(1),
    before + '\0'.repeat(length) + after.slice(length),
    before + text,
  ]);
  return Buffer.from(result, 'latin1');
}

export function damaged(random: Random, value: unknown): Buffer {
  const text = random.pick([reshaped, reshaped, retyped, respelt])(random, value);
  return random.chance(0.3) ? mangled(random, text) : Buffer.from(text);
}

/** Lines as a file, some of them damaged. */
export function damagedFile(random: Random, lines: object[], share: number) {
  const end = Buffer.from(random.pick(['\n', '\n', '\r\n', '\n \n']));
  const parts = lines.flatMap((line) => [
    random.chance(share) ? damaged(random, line) : Buffer.from(JSON.stringify(line)),
    end,
  ]);
  return Buffer.concat(random.chance(0.3) ? parts.slice(0, -1) : parts);
}
