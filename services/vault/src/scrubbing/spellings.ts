/** One way to write a secret: for each of its symbols, every spelling that an echo might use. Latin-1. */
export type Form = (readonly string[])[];

/** A shorter run of base64 would be found in innocent text. */
const MIN_BASE64_LENGTH = 6;
const NAMED_ENTITIES: Record<string, string> = { '"': 'quot', '&': 'amp', "'": 'apos', '<': 'lt', '>': 'gt' };

/** As it is, and escaped for a URL, JSON or HTML. Encoders differ in what they escape, so any mix counts. */
function spell(character: string): string[] {
  const code = character.charCodeAt(0);
  const hex = code.toString(16).padStart(2, '0');
  const spellings = [hex, hex.toUpperCase()].flatMap((digits) => [
    `%${digits}`,
    `%25${digits}`,
    `\\u00${digits}`,
    `\\\\u00${digits}`,
    `&#x${digits};`,
  ]);
  spellings.push(character, `&#${code};`);
  if ('"\\/'.includes(character)) spellings.push(`\\${character}`, `\\\\\\${character}`, `\\\\${character}`);
  if (character in NAMED_ENTITIES) spellings.push(`&${NAMED_ENTITIES[character]};`);
  if (character === ' ') spellings.push('+');
  return [...new Set(spellings)];
}

const BYTES = Array.from({ length: 256 }, (_, code) => String.fromCharCode(code));
const ESCAPED = BYTES.map(spell);
const HEX = BYTES.map((character) => [...new Set([character, character.toUpperCase()])]);
const BASE64 = BYTES.map((character) => {
  const urlSafe = { '+': '-', '/': '_' }[character];
  return urlSafe ? [...spell(character), urlSafe] : spell(character);
});

/** The base64 characters that depend on the secret alone, when `offset` other bytes come before it. */
function base64Core(secret: Buffer, offset: number): string {
  const text = Buffer.concat([Buffer.alloc(offset), secret]).toString('base64');
  return text.slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + secret.length) * 8) / 6));
}

export function encodingsOf(secret: Buffer): Form[] {
  const form = (text: string, spellings: string[][]): Form =>
    Array.from(text, (character) => spellings[character.charCodeAt(0)]!);
  const cores = [0, 1, 2].map((offset) => base64Core(secret, offset));
  return [
    form(secret.toString('latin1'), ESCAPED),
    form(secret.toString('hex'), HEX),
    ...cores.filter(({ length }) => length >= MIN_BASE64_LENGTH).map((core) => form(core, BASE64)),
  ];
}
