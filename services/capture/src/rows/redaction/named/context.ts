import { QUOTE, characterAt, decoded, matchAt, skip } from '../escaped-text';
import { type NameClass, classOf } from '../values/secret-names';
import type { SeparatorMatch, Separator } from './separators';

const START_OF_NAME = /(?<=([\w.-]{0,64}))/y;
const END_OF_COLOUR = /(?<=u001[bB]\[[\d;]{0,24})\d{0,3}[mK]/y;
const WORD_BEFORE = /(?<=(?:\\[nt]|\b(?<!\\))([A-Za-z]{1,16} ))/y;
/** A marker's kind, a part of an ARN, or one of two choices as in `ok ? 'pass' : 'fail'`. */
const NOT_A_NAME = new RegExp(String.raw`(?<=\[redacted:|arn:aws[\w:*{}$.-]{1,100}:|\? ${QUOTE})`, 'y');

/** What comes before a value. */
export interface ValueContext {
  name: string;
  nameClass: NameClass;
  /** In capitals, as an environment variable is. */
  isEnvironmentName: boolean;
  /** Where the name starts, and the character before it. */
  from: number;
  lead: string;
  separator: Separator;
  /** The text between the name and the value. */
  joiner: string;
}

/** `NAME=value`, where nothing but a literal can follow. */
export function isShellAssignment({ separator, isEnvironmentName }: ValueContext): boolean {
  return separator === 'tight' && isEnvironmentName;
}

/** Reads the name around the keyword at `at`. Nothing, unless it is the name of a secret. */
export function contextAt(
  text: string,
  at: number,
  { separator, nameEnd, valueStart }: SeparatorMatch,
): ValueContext | undefined {
  let from = at - matchAt(text, at, START_OF_NAME)![1]!.length;
  // The letters of an escape or a colour code may run into the name.
  if (text[from - 1] === '\\') from = characterAt(text, from - 1).end;
  const own = text.slice(skip(text, from, END_OF_COLOUR), nameEnd);
  const escape = text[from - 6] === '\\' ? characterAt(text, from - 6) : undefined;
  const before = escape?.end === from ? escape.value : text.charAt(from - 1);
  // Two ampersands part commands, where one parts a query.
  const lead = before === '&' && text[from - 2] === '&' ? ' ' : before;

  // In `auth.timeout` the last part decides, but in `api.key` and `API Key` that is not enough.
  const last = own.slice(own.lastIndexOf('.') + 1);
  const isKey = /^key$/i.test(last);
  const label = isKey && lead === ' ' ? (matchAt(text, from, WORD_BEFORE)?.[1] ?? '') : '';
  const nameClass = classOf(isKey ? label + own : last);
  if (!nameClass || matchAt(text, from, NOT_A_NAME)) return undefined;

  const name = (nameClass === 'unclear' ? own : label + own).replace(/^(?:[\w.]*\.)?env\./, '');
  const joiner = decoded(text, nameEnd, valueStart);
  return { name, nameClass, isEnvironmentName: !/[a-z.]/.test(name), from, lead, separator, joiner };
}
