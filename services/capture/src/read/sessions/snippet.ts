import type { Match } from '@weir/shared/contracts/api';
import { dataOf } from '../../rows/drafts/row-head';

const BEFORE_BYTES = 80;
const AFTER_BYTES = 160;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|([nrt])|(["/\\]))/g;
const UP_TO_STRING = /^.*(?<!\\)"/s;
const REST_OF_STRING = /^(?:[^"\\]|\\u[\da-fA-F]{4}|\\[^u])*/;

/** A readable excerpt around a row's first match, taken from `data` if possible, without JSON's escapes. */
export function snippetOf(line: Buffer, pattern: RegExp): Match {
  const [text, found] = [dataOf(line), line]
    .map((bytes) => bytes.toString('latin1'))
    .map((text) => [text, new RegExp(pattern.source).exec(text)] as const)
    .find(([, found]) => found)!;
  const start = found!.index;
  const end = start + found![0].length;

  const around = text.slice(Math.max(0, start - BEFORE_BYTES), start);
  const inString = around.replace(UP_TO_STRING, '');
  // The cut may fall inside an escape or a character, so drop the rest of that word.
  const before = readable(inString.length === BEFORE_BYTES ? inString.replace(/^\S{0,20}\s/, '') : inString);
  const match = readable(text.slice(start, end));
  const after = readable(REST_OF_STRING.exec(text.slice(end, end + AFTER_BYTES))![0]);
  const lead = before.replace(/^[\ufffd\s]+/, '');
  return { text: lead + match + after.replace(/[\ufffd\s]+$/, ''), start: lead.length, length: match.length };
}

function readable(latin1: string): string {
  return Buffer.from(latin1, 'latin1')
    .toString()
    .replace(ESCAPE, (_, unit?: string, space?: string, plain?: string) =>
      unit ? String.fromCharCode(parseInt(unit, 16)) : space ? ' ' : plain!,
    );
}
