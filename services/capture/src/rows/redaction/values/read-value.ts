import type { Detector, SecretSpan } from '../detector';
import {
  type Character,
  QUOTE,
  characterAt,
  decoded,
  endOfRun,
  isInLine,
  matchAt,
  mayBeJsonSyntax,
  mayEndString,
  skip,
} from '../escaped-text';
import { type ValueShape, looksSecret } from './secret-look';

/** A value is judged by its start alone, which bounds the work spent on one that is left. */
const HEAD_CHARACTERS = 160;
const STRING_PREFIX = new RegExp(
  String.raw`(?:(?:[bBrRuLN@$]|rb|br)(?=${QUOTE}))?(?:(\\*")\1(?=\1\w)|''(?='\w))?`,
  'y',
);
/** The name of a JSON member is no value of the string before it. */
const NEXT_MEMBER = /(?<=",\s{0,64}\\*")[^"]{1,200}" ?:/y;
const CLOSERS: Record<string, string> = { ')': '(', ']': '[', '}': '{', '>': '<' };

export interface Value {
  start: number;
  /** Decoded, and cut short if the value is long. */
  head: string;
  isQuoted: boolean;
  /** Reads on to the end. */
  end(): number;
}

type Accepts = (character: Character) => boolean;

export function isUnquoted({ value }: Character): boolean {
  return value > ' ' && !'"\'`'.includes(value);
}

/** Accepts the rest of a line, up to a quote that may close the value or its string. */
export function restOfLine(text: string, closer = "'"): Accepts {
  return (character) =>
    isInLine(character) &&
    character.value !== closer &&
    !(character.value === '"' && mayEndString(text, character.end));
}

export function runAt(text: string, start: number, accepts: Accepts, isQuoted = false): Value {
  const headEnd = endOfRun(text, start, accepts, start + HEAD_CHARACTERS);
  return {
    start,
    isQuoted,
    head: decoded(text, start, headEnd),
    end: () => endOfRun(text, headEnd, accepts),
  };
}

function quotedAt(text: string, opening: Character): Value | undefined {
  if (opening.value !== '"') return runAt(text, opening.end, restOfLine(text, opening.value), true);
  const isInside: Accepts = (next) => isInLine(next) && (next.value !== '"' || next.depth > opening.depth);
  const value = runAt(text, opening.end, isInside, true);
  // In `"TOKEN=","b"` and in `grep "TOKEN=" .env` the quote opens nothing.
  const closes =
    /^(?: |[;)] |\)+;?$|\.\$|\+[a-z][A-Za-z_.]*(?:\+?$|[),;( ]))/.test(value.head) ||
    (/^[,:}\]]/.test(value.head) && mayBeJsonSyntax(value.head));
  return closes || matchAt(text, opening.end, NEXT_MEMBER) ? undefined : value;
}

/** How much of an unquoted word is left without the punctuation of the text around it. */
function lengthWithoutPunctuation(word: string): number {
  if (/^[a-z-]+\.$/.test(word)) return word.length - 1;
  let length = word.length;
  for (; length > 0 && length > word.length - 4; length--) {
    const last = word[length - 1]!;
    const opener = CLOSERS[last];
    if (!(opener ? !word.includes(opener) : ',;'.includes(last)) || word[length - 2] === '\\') break;
  }
  return length;
}

function unquotedAt(text: string, start: number, stop: RegExp | undefined): Value {
  const accepts: Accepts = (character) => {
    if (!isUnquoted(character)) return false;
    if (!stop || !';&|,<>#)'.includes(character.value)) return true;
    return !stop.test(character.value + decoded(text, character.end, character.end + 40));
  };
  const run = runAt(text, start, accepts);
  return {
    ...run,
    head: run.head.slice(0, lengthWithoutPunctuation(run.head)),
    end: () => start + lengthWithoutPunctuation(text.slice(start, run.end())),
  };
}

/** The quoted or bare value at `at`. A bare one also ends where `stop` matches, at one of `;&|,<>#)`. */
export function valueAt(text: string, at: number, stop?: RegExp): Value | undefined {
  const first = characterAt(text, skip(text, at, STRING_PREFIX));
  return first.value !== '' && '"\'`'.includes(first.value)
    ? quotedAt(text, first)
    : unquotedAt(text, at, stop);
}

export function spanOf(value: Value, kind: string): SecretSpan[] {
  return [{ start: value.start, end: value.end(), kind }];
}

interface Place {
  keywords: string[];
  /** Matches from a keyword up to the value. */
  before: RegExp;
  look: ValueShape;
  kind?: string;
  /** Where given, the value has no quotes of its own, and runs as far as this accepts. */
  accepts?: Accepts;
}

/** A detector for a place where a secret is expected. */
export function valueAfter({ keywords, before, look, kind = 'password', accepts }: Place): Detector {
  return {
    keywords,
    read(text, at) {
      const start = skip(text, at, before);
      if (start === at) return undefined;
      const value = accepts ? runAt(text, start, accepts) : valueAt(text, start);
      if (!value || (!value.isQuoted && /^(?:--?[A-Za-z][a-z-]*(?:=|$)|[|<>]|\d?>)/.test(value.head)))
        return undefined;
      return looksSecret(value.head, look) ? spanOf(value, kind) : undefined;
    },
  };
}
