import { closingQuote } from '@weir/shared/contracts/json-bulk';
import { lineHash } from './row-id';

const TIME_MEMBER = Buffer.from(',"time":');
const TYPE_MEMBER = Buffer.from(',"type":');
const DATA_MEMBER = Buffer.from('],"data":');
const TIME_LENGTH = '2026-03-01T09:30:00.000Z'.length;
const ID_START = '{"id":'.length;
const QUOTE = 0x22;

// A row's own members are found without parsing it. Those before `data` hold only strings and numbers, where a quote is escaped.

export function idOf(line: Buffer): string {
  return JSON.parse(line.toString('utf8', ID_START, closingQuote(line, ID_START) + 1)) as string;
}

type Head = Record<'id' | 'source' | 'actor' | 'session', string> & Record<'cwd' | 'time', string | null>;

/** The members before `paths`. */
export function headOf(line: Buffer): Head {
  return JSON.parse(`${line.toString('utf8', 0, line.indexOf(',"paths":'))}}`) as Head;
}

export function timeOf(line: Buffer): string | null {
  const start = line.indexOf(TIME_MEMBER) + TIME_MEMBER.length;
  return line[start] === QUOTE ? line.toString('latin1', start + 1, start + 1 + TIME_LENGTH) : null;
}

export function typeOf(line: Buffer): string | null {
  const start = line.indexOf(TYPE_MEMBER) + TYPE_MEMBER.length;
  if (line[start] !== QUOTE) return null;
  return JSON.parse(line.toString('utf8', start, closingQuote(line, start) + 1)) as string;
}

/** The JSON text of its `data`. */
export function dataOf(line: Buffer): Buffer {
  return line.subarray(line.indexOf(DATA_MEMBER) + DATA_MEMBER.length, line.lastIndexOf('}'));
}

/** Tells whether two senders mean the same row by one id. */
export function dataDigest(line: Buffer): string {
  return lineHash(dataOf(line));
}

/** The earliest and the latest time among some rows, if any has one. */
export function timesOf(lines: Buffer[]): [first: string, last: string] | undefined {
  const times = lines.flatMap((line) => timeOf(line) ?? []).sort();
  return times.length > 0 ? [times[0]!, times.at(-1)!] : undefined;
}
