import { isAscii, isUtf8 } from 'node:buffer';
import type { JsonObject } from '@weir/agents/json';
import { hasTooManyContainers, TOO_MANY_CONTAINERS } from '@weir/shared/contracts/json-bulk';
import { redactionOf } from '../redaction/redact';
import { type Line, MAX_LINE_BYTES } from './line-splitter';

/** A line that cannot be a row. Its message never quotes the line. */
export class BadLine extends Error {
  static oversized(): BadLine {
    return new BadLine(`The line is over the limit of ${MAX_LINE_BYTES / 1024 / 1024} MiB.`);
  }
}

export interface ParsedLine {
  value: JsonObject;
  /** The line's own bytes, less any secrets. */
  bytes: Buffer;
  isRedacted: boolean;
  /** A secret's marker stands for several words, which may have named places. */
  hidesWords: boolean;
}

/** Redacts before it parses, so that nothing taken from the line can hold a secret either. */
export function parseLine(line: Line, redacts: boolean): ParsedLine {
  if (line.isOversized) throw BadLine.oversized();
  if (hasTooManyContainers(line.bytes)) throw new BadLine(`The line ${TOO_MANY_CONTAINERS}.`);
  // One character a byte: a plain copy, which turns back into the very same bytes.
  const original = line.bytes.toString('latin1');
  const { text, hidesWords } = redacts ? redactionOf(original) : { text: original, hidesWords: false };
  const isRedacted = text !== original;
  const bytes = isRedacted ? Buffer.from(text, 'latin1') : line.bytes;
  const isPlain = isAscii(bytes);
  if (!isPlain && !isUtf8(bytes)) throw new BadLine('The line is not UTF-8 text. Save the file as UTF-8.');

  let value: unknown;
  try {
    value = JSON.parse(isPlain ? text : bytes.toString());
  } catch (error) {
    throw new BadLine(whyNotJson(text, error as SyntaxError));
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new BadLine('The line is JSON, but not an object. Each line must be one JSON object.');
  }
  return { value: value as JsonObject, bytes, isRedacted, hidesWords };
}

export function parsedOrFault(line: Line, redacts: boolean): ParsedLine | BadLine {
  try {
    return parseLine(line, redacts);
  } catch (error) {
    if (error instanceof BadLine) return error;
    throw error;
  }
}

/** Whether a line that does not parse could be a record that its client has not finished writing. */
export function mayStillGrow({ isTerminated, isOversized, bytes }: Line): boolean {
  if (isTerminated || isOversized || bytes[0] !== 0x7b || hasTooManyContainers(bytes)) return false;
  try {
    // As Latin-1, because it may stop in the middle of a character.
    JSON.parse(bytes.toString('latin1'));
    return false;
  } catch (error) {
    return (positionOf(error as SyntaxError) ?? bytes.length) >= bytes.length;
  }
}

function positionOf({ message }: SyntaxError): number | undefined {
  const position = /JSON at position (\d+)/.exec(message);
  return position ? Number(position[1]) : undefined;
}

function whyNotJson(text: string, error: SyntaxError): string {
  const because = (cause: string): string => `The line is not valid JSON: ${cause}.`;
  if (text.includes('\0')) return because('it holds NUL bytes, as a crash or UTF-16 leaves them');
  if (text.includes('}\r{')) return because('its records end in CR alone. Use LF or CRLF');
  if (!/^\s*\{/.test(text)) return because('it does not start with "{". Each line must be one whole object');
  if (error.message.includes('after JSON')) return because('more text follows the first record');
  if (/^Unexpected token '[NI]'/.test(error.message) && /NaN|Infinity/.test(text)) {
    return because('JSON has no NaN or Infinity. Write null or a string');
  }
  const position = positionOf(error);
  if (position === undefined) return 'The line is not valid JSON.';
  return because(`the fault is near character ${position + 1}`);
}
