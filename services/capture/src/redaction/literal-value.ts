import {
  type Character,
  characterAt,
  endOfRun,
  isInLine,
  isLetterOrDigit,
  mayEndString,
} from './escaped-text';

const REFERENCE =
  /^(?:\$[{(A-Z_]|\$[a-z_]+$|\$\d$|\{\{|[#%]?\{[\w.[\]]*\}|%[(\w]+[%)]|%[sdv]$|<[\w -]+(?:>|$)|`)/;
const STAND_IN =
  /^(?:[*.x_-]+$|(?:your|my)[_-][a-z_-]*(?:key|token|secret|password|here)$|(?:true|false|null|nil|none|undefined)$)/i;

/** Whether a value only stands for a secret: `$TOKEN`, `{{ token }}`, `<token>`, `****`. */
export function isPlaceholder(value: string): boolean {
  return value === '' || REFERENCE.test(value) || STAND_IN.test(value);
}

/** The end of a value that runs to the end of its line, or to a quote that may close it or its string. */
export function endOfLine(text: string, from: number, closer = "'"): number {
  return endOfRun(
    text,
    from,
    (character) =>
      isInLine(character) &&
      character.value !== closer &&
      !(character.value === '"' && mayEndString(text, character.end)),
  );
}

/** The end of the value after an opening quote: its closing quote or, if cut off, the end of the line. */
export function endOfQuoted(text: string, opening: Character): number {
  if (opening.value === "'") return endOfLine(text, opening.end);
  return endOfRun(
    text,
    opening.end,
    (character) => isInLine(character) && (character.value !== '"' || character.depth > opening.depth),
  );
}

export function isUnquoted({ value }: Character): boolean {
  return value > ' ' && !'"\'`'.includes(value);
}

const HEAD_CHARACTERS = 64;

export type HeadAt = (from: number) => string;

/**
 * Gives the decoded starts of values. Judging by these alone bounds the work spent on a value that is left,
 * and where they overlap each character is decoded once.
 */
export function headsIn(text: string, accepts: (character: Character) => boolean): HeadAt {
  let decoded = '';
  /** Where each decoded character starts. Those before `first` have been passed. */
  let starts: number[] = [];
  let first = 0;
  let next = 0;
  return (from) => {
    while (first < starts.length && starts[first]! < from) first++;
    if (starts[first] !== from) [first, next] = [starts.length, from];
    if (first >= HEAD_CHARACTERS) [decoded, starts, first] = [decoded.slice(first), starts.slice(first), 0];
    while (starts.length - first < HEAD_CHARACTERS) {
      const plainStart = next;
      while (starts.length - first < HEAD_CHARACTERS && isLetterOrDigit(text.charCodeAt(next)))
        starts.push(next++);
      if (next > plainStart) {
        decoded += text.slice(plainStart, next);
        continue;
      }
      const character = characterAt(text, next);
      if (!accepts(character)) break;
      decoded += character.value;
      starts.push(next);
      next = character.end;
    }
    return decoded.slice(first);
  };
}

/** Whether a word is more likely to be generated than to be a name or a number. */
export function looksGenerated(word: string): boolean {
  if (word.length < 16 || !/[A-DF-Za-df-z]/.test(word)) return false;
  return /\d[A-Za-z]/.test(word) || (word.match(/[a-z][A-Z]/g)?.length ?? 0) > word.length / 6;
}
