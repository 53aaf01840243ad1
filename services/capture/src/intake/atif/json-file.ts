import { isUtf8 } from 'node:buffer';
import { bulkOf, closingQuote, MAX_CONTAINERS, TOO_MANY_CONTAINERS } from '@weir/shared/contracts/json-bulk';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import { OpenFile } from '../sources/open-file';
import type { Json } from '../../runs/model/commands';

/** A document is parsed whole, so its size is bounded. */
export const MAX_DOCUMENT_BYTES = 256 * 1024 * 1024;
/** Parts of a document are walked and written out again, which takes stack. */
const MAX_DEPTH = 1000;

const BYTE_ORDER_MARK = Buffer.from('\uFEFF');
const [TAB, LINE_FEED, RETURN, SPACE, QUOTE] = [0x09, 0x0a, 0x0d, 0x20, 0x22];

/** A file that cannot be imported. Its message never quotes the file. */
export class BadFile extends Error {
  constructor(
    readonly file: string,
    reason: string,
    readonly line: number | null = null,
  ) {
    super(reason);
  }
}

interface JsonFile {
  value: unknown;
  /** As it was spelt, less the whitespace between tokens. */
  json: Json;
}

export function withFile<Result>(path: string, use: (file: OpenFile) => Result): Result {
  let file: OpenFile | undefined;
  try {
    return use((file = new OpenFile(path)));
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new BadFile(path, `The file cannot be read: ${messageOf(error)}.`);
  } finally {
    file?.close();
  }
}

export function readText(path: string): Buffer {
  const bytes = withFile(path, (file) => {
    if (file.stats.size <= MAX_DOCUMENT_BYTES) return file.read(0, file.stats.size);
    throw new BadFile(path, `The file is over the limit of ${MAX_DOCUMENT_BYTES / 1024 / 1024} MiB.`);
  });
  if (!isUtf8(bytes) || bytes[0] === 0 || bytes[1] === 0)
    throw new BadFile(path, 'The file is not UTF-8 text. Save it as UTF-8.');
  return bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) ? bytes.subarray(3) : bytes;
}

export function readJson(path: string): JsonFile {
  const bytes = readText(path);
  const { containers, depth } = bulkOf(bytes);
  if (containers > MAX_CONTAINERS) throw new BadFile(path, `The file ${TOO_MANY_CONTAINERS}.`);
  if (depth > MAX_DEPTH) throw new BadFile(path, `The file is nested more than ${MAX_DEPTH} deep.`);
  const text = bytes.toString();
  try {
    return { value: JSON.parse(text), json: compact(bytes) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw notJson(path, text, error);
  }
}

/** Undefined if the file is missing or bad, for what only adds detail. */
export function unlessBad<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadFile) return undefined;
    throw error;
  }
}

/** Removes the whitespace between the tokens of valid JSON, in place. */
export function compact(json: Buffer): Json {
  let length = 0;
  let start = 0;
  for (let at = 0; at <= json.length; at++) {
    const byte = json[at] ?? SPACE;
    if (byte === QUOTE) at = closingQuote(json, at);
    else if (byte === SPACE || byte === LINE_FEED || byte === RETURN || byte === TAB) {
      if (at > start) json.copyWithin(length, start, at);
      length += at - start;
      start = at + 1;
    }
  }
  return json.subarray(0, length);
}

function notJson(path: string, text: string, { message }: SyntaxError): BadFile {
  const stated = /JSON at position (\d+)/.exec(message)?.[1];
  const position = message.includes('end of JSON input') ? text.length : Number(stated);
  const because = (cause: string): BadFile =>
    new BadFile(path, `The file is not valid JSON: ${cause}.`, lineAt(text, position));
  if (position >= text.trimEnd().length) return because('it stops early. Import it again when it is whole');
  if (message.includes('after JSON')) return because('more text follows the document. Keep one to a file');
  if (/^Unexpected token '[NI]'|minus sign/.test(message) && /NaN|Infinity/.test(text))
    return because('JSON has no NaN or Infinity. Write null or a string');
  if (stated === undefined) return because('it holds other text, such as a comment or a code fence');
  return because(`the fault is near character ${position + 1}`);
}

function lineAt(text: string, position: number): number | null {
  if (Number.isNaN(position)) return null;
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < position; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
