import { type Line, MAX_HELD_BYTES } from '../../rows/lines/line-splitter';
import { BadLine, parseLine } from '../../rows/lines/parse-line';

const BLANK = [0x20, 0x09, 0x0a, 0x0d];
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const LINE_BREAK = /[\r\n][ \t\r\n]*/g;

/** A message as one line, however its producer laid it out. */
export function messageLine(value: Buffer): Line {
  const isOversized = value.length > MAX_HELD_BYTES;
  const line = { number: 1, bytes: trimmed(value), isOversized, isTerminated: true };
  if (line.bytes.length === 0) throw new BadLine('The message is empty.');
  if (!line.bytes.includes(0x0a) && !line.bytes.includes(0x0d)) return line;
  // In valid JSON a line break is never inside a string, so taking it out changes no value.
  parseLine(line, false);
  return { ...line, bytes: Buffer.from(line.bytes.toString('latin1').replace(LINE_BREAK, ''), 'latin1') };
}

function trimmed(value: Buffer): Buffer {
  let start = value.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
  let end = value.length;
  while (start < end && BLANK.includes(value[start]!)) start++;
  while (end > start && BLANK.includes(value[end - 1]!)) end--;
  return value.subarray(start, end);
}
