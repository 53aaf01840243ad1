import type { JsonObject } from '@weir/agents/json';
import { closingQuote } from '@weir/shared/contracts/json-bulk';

const [QUOTE, COLON, COMMA] = [0x22, 0x3a, 0x2c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/** With the bytes of a byte order mark, which a joined file brings along. */
const SPACES = new Set([0x20, 0x09, 0x0d, 0xef, 0xbb, 0xbf]);
const AFTER_TEXT = new Set([COLON, COMMA, CLOSE_ARRAY, CLOSE_OBJECT]);
const BEFORE_VALUE = new Set([COLON, COMMA, OPEN_ARRAY]);
/** Members that never hold a record. Anywhere else, one that follows a cut may as well be the cut record's own value. */
const HOLDS_NO_RECORD =
  /"(?:type|role|id|model|text|cwd|uuid|timestamp|version|ordinal|payload|usage|gitBranch|userType|isSidechain|\w+(?:Id|Uuid|_id|_tokens|_reason))"\s*:\s*$/;
const LONGEST_NAME = 64;

/** A stretch of a line: one whole record, or else damage. */
export interface Piece {
  bytes: Buffer;
  isWhole: boolean;
}

/** An object whose brackets match. */
interface Span {
  start: number;
  end: number;
  /** The text before it had broken off, so it is no value in that. */
  isAfterBreak: boolean;
  /** The name before it is that of one of the cut record's own members. */
  isMember?: boolean;
}

/**
 * Cuts a line that is not one record into whole records and the damage between them, in linear time.
 * `isRecord` vouches for an object that follows damage, where a part of a record would parse as well.
 */
export function piecesOf(line: Buffer, isRecord: (value: JsonObject) => boolean): Piece[] {
  const pieces: Piece[] = [];
  let taken = 0;
  const takeDamage = (end: number): void => {
    if (skipSpaces(line, taken) < end) pieces.push({ bytes: line.subarray(taken, end), isWhole: false });
  };
  for (const span of spansIn(line)) {
    const { start, end } = span;
    if (AFTER_TEXT.has(line[skipSpaces(line, end)]!)) continue;
    const followsDamage = skipSpaces(line, taken) < start;
    if (followsDamage && mayBeValue(line, span)) continue;
    const value = objectIn(line.toString('utf8', start, end));
    if (!value || (followsDamage && !isRecord(value))) continue;
    takeDamage(start);
    pieces.push({ bytes: line.subarray(start, end), isWhole: true });
    taken = end;
  }
  takeDamage(line.length);
  return pieces;
}

/** The outermost objects that close, and the last value of each that breaks off. No two overlap. */
function* spansIn(line: Buffer): Generator<Span> {
  let open: number[] = [];
  let isAfterBreak = false;
  let lastValue: Span | undefined;
  let previous = 0;
  for (let at = 0; at < line.length; at++) {
    const byte = line[at]!;
    if (SPACES.has(byte) || (open.length === 0 && byte !== OPEN_OBJECT)) continue;
    let breaksAt: number | undefined;
    if (byte === 0) {
      breaksAt = at + 1;
    } else if (byte === QUOTE) {
      const opening = at;
      at = closingQuote(line, at);
      const next = line[skipSpaces(line, at + 1)];
      // A record that starts within a cut string closes it with its first name's quote.
      if (next !== undefined && !AFTER_TEXT.has(next)) {
        const brace = lastBefore(line, at);
        breaksAt = brace > opening && line[brace] === OPEN_OBJECT ? brace : at + 1;
      }
    } else if (byte === OPEN_OBJECT && open.length > 0 && !takesValue(previous, line[open.at(-1)!]!)) {
      breaksAt = at;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      open.push(at);
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      const start = open.pop()!;
      if (open.length === 0) {
        yield { start, end: at + 1, isAfterBreak };
        isAfterBreak = false;
        lastValue = undefined;
      } else lastValue = { start, end: at + 1, isAfterBreak: false, isMember: open.length === 1 };
    }
    previous = byte;
    if (breaksAt === undefined) continue;
    if (lastValue) yield lastValue;
    [open, lastValue, at] = [[], undefined, breaksAt - 1];
    isAfterBreak = line[skipSpaces(line, breaksAt)] === OPEN_OBJECT;
  }
  if (lastValue) yield lastValue;
}

function takesValue(previous: number, container: number): boolean {
  return container === OPEN_ARRAY ? previous === OPEN_ARRAY || previous === COMMA : previous === COLON;
}

function mayBeValue(line: Buffer, { start, isAfterBreak, isMember }: Span): boolean {
  if (isAfterBreak || !BEFORE_VALUE.has(line[lastBefore(line, start)]!)) return false;
  const before = line.toString('latin1', Math.max(0, start - LONGEST_NAME), start);
  return !HOLDS_NO_RECORD.test(before) && !(isMember && /"message"\s*:\s*$/.test(before));
}

function objectIn(text: string): JsonObject | undefined {
  // Throwing is slow, and a line may hold millions of braces.
  if (!/^\{\s*"/.test(text)) return undefined;
  try {
    return JSON.parse(text) as JsonObject;
  } catch {
    return undefined;
  }
}

function skipSpaces(line: Buffer, at: number): number {
  while (SPACES.has(line[at]!)) at++;
  return at;
}

/** Where the last byte before `at` is that is no space. */
function lastBefore(line: Buffer, at: number): number {
  while (SPACES.has(line[--at]!));
  return at;
}
