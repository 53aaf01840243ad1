// JSON text is read without decoding it. Each level of nesting doubles the backslashes of an escape,
// so a run of backslashes and what follows it is taken as one character, whatever the depth.
//
// Only single characters are repeated without a bound in this folder's patterns: V8 keeps a stack
// entry for each round of any other loop, `{n,}` included, and a line may be 64 MiB.

export const QUOTE = String.raw`(?:\\*["']|\\+u002[27])`;
export const BLANK = String.raw`(?:[ \t]|\\+t)`;
export const EQUALS = String.raw`(?:=|\\+u003[dD])`;
export const LESS = String.raw`(?:<|\\+u003[cC])`;
export const GREATER = String.raw`(?:>|\\{1,64}u003[eE])`;
export const AMPERSAND = String.raw`(?:&|\\+u0026)`;
export const SLASH = String.raw`\\*/`;
export const COLOUR = String.raw`(?:\\+u001[bB]\[[0-9;]{0,24}[mK])`;
export const NEWLINE = String.raw`(?:(?:\\+r|\r)?(?:\\+n|\n))`;
/** A patch is a list of strings, one for each line. */
export const LINE_BREAK = String.raw`(?:${NEWLINE}|\\*",\\*"(?=[ +-]))`;
/** A line number, or grep's file and line; then a diff's sign, and the indentation. */
export const MARGIN = String.raw`(?: {0,8}\d{1,7}(?:\\+t|[\t:|-]|[^\0-\x7f]{1,3}|\\+u2192)|(?:[\w.@-]|${SLASH}){1,120}?[:-]\d{1,7}[:-])?[+-]?${BLANK}{0,40}`;
/** Not within a word, though the letter of an escape may come before. */
export const WORD_START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|\\u[0-9a-fA-F]{4}|\[[0-9;]{0,24}[mK]))`;

const CONTROL_ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const HEX_DIGITS = /^[0-9a-fA-F]{4}$/;

export interface Character {
  value: string;
  end: number;
  /** For a double quote, how deep the string is that it would end: 0 for the line's own strings. */
  depth: number;
}

/** The character that starts at `at`; its value is empty at the end of the text. */
export function characterAt(text: string, at: number): Character {
  let next = at;
  while (text.charCodeAt(next) === 0x5c) next++;
  const value = text.charAt(next);
  if (next === at) return { value, end: at + 1, depth: 0 };

  let depth = 0;
  for (let backslashes = next - at; backslashes % 2 === 1; backslashes >>= 1) depth++;
  const hex = value === 'u' ? text.slice(next + 1, next + 5) : '';
  if (HEX_DIGITS.test(hex)) return { value: String.fromCharCode(parseInt(hex, 16)), end: next + 5, depth };
  return { value: CONTROL_ESCAPES[value] ?? value, end: next + 1, depth };
}

/** A stretch of text as it reads, with one `é` for each run outside ASCII, so that its encoding does not matter. */
export function decoded(text: string, from: number, to: number): string {
  const raw = text.slice(from, to);
  if (!/[\\\x80-\uffff]/.test(raw)) return raw;
  let result = '';
  for (let at = 0; at < raw.length;) {
    const { value, end } = characterAt(raw, at);
    result += value;
    at = end;
  }
  return result.replace(/[\x80-\uffff]+/g, 'é');
}

/** Every kind of value may hold these, so they are passed without asking. */
export function isLetterOrDigit(code: number): boolean {
  return ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a) || (code >= 0x30 && code <= 0x39);
}

/** Where the run of letters, digits and accepted characters that starts at `from` ends. */
export function endOfRun(
  text: string,
  from: number,
  accepts: (character: Character) => boolean,
  limit = text.length,
): number {
  let at = from;
  while (at < limit && at < text.length) {
    if (isLetterOrDigit(text.charCodeAt(at))) {
      at++;
      continue;
    }
    const character = characterAt(text, at);
    if (!accepts(character)) break;
    at = character.end;
  }
  return at;
}

/** Where a sticky pattern's match at `at` ends, or `at` if there is none. */
export function skip(text: string, at: number, pattern: RegExp): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

export function matchAt(text: string, at: number, pattern: RegExp): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export function isBase64({ value }: Character): boolean {
  return isLetterOrDigit(value.charCodeAt(0)) || value === '+' || value === '/' || value === '=';
}

export function isInLine({ value }: Character): boolean {
  return value >= ' ';
}

/** Whether this could be what lies between two JSON strings. Replacing that would break the JSON. */
export function mayBeJsonSyntax(piece: string): boolean {
  return !/^[A-Za-z0-9]|[^ \t\r\n,:{}[\]\\0-9.+\-Eaeflnrstu]/.test(piece);
}

const JSON_SYNTAX = String.raw`[\s,:{}[\]\\0-9.+\-Eaeflnrstu]`;
const AFTER_STRING = new RegExp(
  String.raw`(?<="(?:\s|\\+[nrt]){0,64}[,:}\]]${JSON_SYNTAX}{0,256})|(?<=")[,:}\]]`,
  'y',
);
const ONLY_JSON_SYNTAX = new RegExp(`^${JSON_SYNTAX}*$`);

/** Whether a stretch could be a JSON number or literal, as in `"pin":123456`. A marker there would break the JSON. */
export function liesBetweenStrings(text: string, start: number, end: number): boolean {
  return ONLY_JSON_SYNTAX.test(text.slice(start, end)) && matchAt(text, start, AFTER_STRING) !== null;
}

/** Whether a quote that ends at `at` could be the end of a JSON string. */
export function mayEndString(text: string, at: number): boolean {
  const { value } = characterAt(text, at);
  return value <= ' ' || ',:}]"'.includes(value);
}

const AFTER_SEPARATOR = new RegExp(
  String.raw`(?<![A-Za-z0-9])|(?<=\\[bfnrt]|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|%[0-9A-F]{2}|\[[0-9;]{0,24}[mK])`,
  'y',
);
const INSIDE_ESCAPE = /(?<=\\)[bfnrtu]/y;
/** Near the start of a string there is less to go by, so the run must also go on for longer than a token. */
const AFTER_BASE64_RUN = /(?<=([\w+/\\-]{47}[+/_-]))|(?<=(?:"|base64,)([\w+/-]{7,46}[+/_-]))[\w+/-]{512}/y;
const AT_START_OF_VALUE = /(?<=(?:"|base64,)[\w+/-]{0,7})/y;
const LONG_RUN = /[\w+/-]{512}/y;

export function startsWord(text: string, at: number): boolean {
  AFTER_SEPARATOR.lastIndex = INSIDE_ESCAPE.lastIndex = AFTER_BASE64_RUN.lastIndex = at;
  if (!AFTER_SEPARATOR.test(text) || INSIDE_ESCAPE.test(text)) return false;
  // Within base64, `+`, `/`, `-` and `_` are digits and separate nothing.
  const run = AFTER_BASE64_RUN.exec(text);
  const before = run?.[1] ?? run?.[2];
  return before === undefined || /\\[nrt]/.test(before) || !looksLikeBase64(before);
}

/** At the very start of base64, only what follows a token's shape can show that it is there by chance. */
export function opensBase64(text: string, start: number, end: number): boolean {
  AT_START_OF_VALUE.lastIndex = start;
  if (!AT_START_OF_VALUE.test(text)) return false;
  const runEnd = skip(text, end, LONG_RUN);
  return runEnd > end && looksLikeBase64(text.slice(end, runEnd));
}

/** Tells random base64, where two letters in five are capitals, from paths and prose. */
export function looksLikeBase64(word: string): boolean {
  const sample = word.slice(0, 128);
  return sample.replace(/[^A-Z]/g, '').length >= sample.length * 0.15 && /[a-z0-9]/.test(sample);
}
