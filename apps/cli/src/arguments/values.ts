import { InvalidArgumentError } from 'commander';
import { parseWholeNumber } from '@weir/shared/contracts/wording';

/** A parser for one of a few words, in any letter case. */
export function oneOf<Word extends string>(words: readonly Word[]): (text: string) => Word {
  return (text) => {
    const word = words.find((known) => known === text.toLowerCase());
    if (!word) throw new InvalidArgumentError(`Choose one of: ${words.join(', ')}.`);
    return word;
  };
}

export function wholeNumber({ least = 0, most = Number.MAX_SAFE_INTEGER } = {}): (text: string) => number {
  return (text) => {
    const number = parseWholeNumber(text, least, most);
    if (number !== undefined) return number;
    const range =
      most < Number.MAX_SAFE_INTEGER ? ` from ${least} to ${most}` : least ? `, ${least} or more` : '';
    throw new InvalidArgumentError(`Give a whole number${range}.`);
  };
}

/** Collects an option or argument that may be given many times. */
export function each<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => {
    earlier.push(parse(text));
    return earlier;
  };
}
