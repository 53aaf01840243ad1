import type { Detector, SecretSpan } from '../detector';
import {
  COLOUR,
  characterAt,
  endOfRun,
  isBase64,
  looksLikeBase64,
  matchAt,
  mayBeJsonSyntax,
  skip,
} from '../escaped-text';

const LABEL = '[A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?[ -]----';
const BEGIN = new RegExp(`----[ -]BEGIN ${LABEL}`, 'y');
const NEXT_BEGIN = new RegExp(BEGIN, 'g');
const END = new RegExp(`----[ -]END ${LABEL}`, 'y');
const COLOURS = new RegExp(`${COLOUR}{1,4}`, 'y');
const LEAVES_THE_VALUE = /(?: |\\+[nrt]){0,64}[:}\]]/y;

/** Room between two lines of a key for line numbers, a file name from grep, or armour headers. */
const LONGEST_GAP = 256;

function isKeyMaterial(word: string): boolean {
  return word.length >= 60 || (word.length >= 16 && looksLikeBase64(word));
}

/** Where the block ends: after its END line or, if it was cut off, after the last of its base64. */
function endOfBlock(text: string, body: number, nextBegin: number): number | undefined {
  let end: number | undefined;
  let mayEndShort = false;
  for (let at = body, gap = 0; at < text.length && gap < LONGEST_GAP;) {
    // With no key so far, what follows is the next block's.
    if (end === undefined && at >= nextBegin) break;
    const closed = text[at] === '-' ? skip(text, at, END) : at;
    if (closed > at) return end === undefined ? undefined : closed;

    const character = characterAt(text, at);
    if (character.value === '"' && skip(text, character.end, LEAVES_THE_VALUE) > character.end) break;
    if (!isBase64(character)) {
      at = Math.max(character.end, skip(text, at, COLOURS));
      gap++;
      continue;
    }

    const wordEnd = endOfRun(text, at, isBase64);
    const word = text.slice(at, wordEnd);
    const next = characterAt(text, wordEnd);
    if (next.value === '"' && text[next.end] === ':') break;
    gap += word.length;
    if (isKeyMaterial(word)) {
      [end, gap, mayEndShort] = [wordEnd, 0, true];
    } else if (mayEndShort && /[A-Za-z]/.test(word)) {
      if (/.[A-Z]|[a-z][0-9+/=]/.test(word)) end = wordEnd;
      mayEndShort = false;
    }
    at = wordEnd;
  }
  return end;
}

/** A block that is spread over several strings is replaced in each, and what joins them stays. */
function* piecesBetweenQuotes(text: string, from: number, to: number): Generator<SecretSpan> {
  for (let start = from; start < to;) {
    const end = Math.min(
      to,
      endOfRun(text, start, (character) => character.value !== '"' && character.end <= to),
    );
    if (!mayBeJsonSyntax(text.slice(start, end))) yield { start, end, kind: 'private-key' };
    start = characterAt(text, end).end;
  }
}

/** PEM, OpenSSH and PGP blocks. A BEGIN line with no key after it, as in code, is left. */
export const privateKeys: Detector = {
  keywords: ['-----BEGIN', '---- BEGIN'],
  read(text, at) {
    const body = skip(text, at, BEGIN);
    if (body === at) return undefined;
    const end = endOfBlock(text, body, matchAt(text, body, NEXT_BEGIN)?.index ?? Infinity);
    return end === undefined ? undefined : [...piecesBetweenQuotes(text, at, end)];
  },
};
