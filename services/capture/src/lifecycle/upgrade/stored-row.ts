import {
  eachLine,
  openBody,
  type Scope,
  type SealedRows,
  type SegmentIndex,
} from '@weir/shared/store/segments';
import { redact } from '../../rows/redaction/redact';
import { scopeOfRows } from '../../rows/drafts/draft';
import { dataOf } from '../../rows/drafts/row-head';

const DATA_MEMBER = ',"data":';
const END = Buffer.from('}\n');

/** A row's members before `data`. */
export interface RowHead {
  id: string;
  machine: string | null;
  cwd: string | null;
  time: string | null;
  type: string | null;
  file?: string;
  paths: readonly string[];
}

export interface ParsedRow {
  index: SegmentIndex;
  /** The position of its scope in the index. */
  place: number;
  scope: Scope;
  head: RowHead;
  data: Buffer;
}

export async function* parsedRowsOf({ index, key, body, bytes }: SealedRows): AsyncGenerator<ParsedRow> {
  const places = scopeOfRows(index).values();
  for (const line of eachLine(await openBody(key, body, bytes))) {
    const [place, data] = [places.next().value!, dataOf(line)];
    const headBytes = data.byteOffset - line.byteOffset - DATA_MEMBER.length;
    const head = JSON.parse(`${line.toString('utf8', 0, headBytes)}}`) as RowHead;
    yield { index, place, scope: index.scopes[place]!, head, data };
  }
}

export function partsOfLine(head: RowHead, data: Buffer): Buffer[] {
  return [Buffer.from(JSON.stringify(head).slice(0, -1) + DATA_MEMBER), data, END];
}

/** Returns the same buffer if it holds no secret. */
export function redactedData(data: Buffer): Buffer {
  // Latin-1 maps each byte to one character, so untouched bytes survive the round trip.
  const original = data.toString('latin1');
  const text = redact(original);
  return text === original ? data : Buffer.from(text, 'latin1');
}

/** Leaves the id, source and session alone: redacting those would merge rows that their sender keeps apart. */
export function redactedHead(head: RowHead): RowHead {
  const { machine, cwd, type, file, paths } = head;
  const original = JSON.stringify({ machine, cwd, type, file, paths });
  const text = redact(original);
  return text === original ? head : { ...head, ...(JSON.parse(text) as Partial<RowHead>) };
}
