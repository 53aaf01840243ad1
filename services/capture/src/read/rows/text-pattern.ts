const SHORT_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' };
/** Enough for JSON within JSON within JSON. */
const MAX_BACKSLASHES = 8;
const BACKSLASHES = backslashes(1);

/** Finds plain text, in any letter case and however JSON has escaped it, in UTF-8 that was read as Latin-1. */
export function textPattern(text: string): RegExp {
  // A run of backslashes is one part: a quantifier for each would backtrack exponentially.
  const parts = Array.from(text.matchAll(/\\+|./gsu), ([part]) =>
    part[0] === '\\' ? backslashes(part.length) : spellingsOf(part),
  );
  return new RegExp(parts.join(''), 'g');
}

function backslashes(count: number): string {
  return String.raw`\\{${count},${count * MAX_BACKSLASHES}}`;
}

function spellingsOf(character: string): string {
  const cases = [...new Set([character, character.toLowerCase(), character.toUpperCase()])];
  if (/[\w ]/.test(character)) return `[${cases.join('')}]`;

  const spellings = cases.flatMap((one) => [bytesOf(one), unicodeEscapesOf(one)]);
  if (character === '"' || character === '/') spellings.push(BACKSLASHES + character);
  const short = SHORT_ESCAPES[character];
  // A raw line feed ends a row, and a match must stay within one.
  return `(?:${(short ? [BACKSLASHES + short, unicodeEscapesOf(character)] : spellings).join('|')})`;
}

function bytesOf(character: string): string {
  return Buffer.from(character)
    .toString('hex')
    .replace(/../g, String.raw`\x$&`);
}

function unicodeEscapesOf(character: string): string {
  const anyCase = (digit: string): string => `[${digit}${digit.toUpperCase()}]`;
  return character
    .split('')
    .map(
      (unit) =>
        `${BACKSLASHES}u${unit.charCodeAt(0).toString(16).padStart(4, '0').replace(/[a-f]/g, anyCase)}`,
    )
    .join('');
}
