import { basename } from 'node:path';
import { type ClientNameIndex, NAME_INDEXES } from '@weir/agents/all-clients';
import { asList } from '@weir/agents/json';
import type { Line } from '../../rows/lines/line-splitter';
import { BadLine, mayStillGrow, type ParsedLine, parsedOrFault } from '../../rows/lines/parse-line';
import { isoTime } from '@weir/agents/iso-time';
import type { Row } from '../../rows/drafts/row';
import { type LineIdentity, RowIds } from '../../rows/drafts/row-id';
import { LineHistory } from './line-history';
import { OpenFile, stampOf } from '../sources/open-file';
import type { LinesCursor } from './lines-cursor';
import type { Cursor, FilePart, FileTask, ReadSettings } from '../sources/reading';
import { Rejections } from '../sources/rejections';
import { readLines } from './survey';

const MAX_SESSION_CHARS = 512;

export function nameIndexAt(path: string): ClientNameIndex | undefined {
  const name = basename(path);
  return NAME_INDEXES.find(({ file }) => file === name);
}

export interface ReadNames extends Pick<FilePart, 'rejected' | 'pending'> {
  /** Those after the cursor, and those that it says are waiting. */
  names: { row: Row; ordinal: number }[];
  /** `waiting` has the ordinals of the names to give again. */
  cursorWith(waiting: number[]): Cursor;
  bytes: number;
  stamp: string;
  isIdle: boolean;
}

/** Reads a client's index of session names. Its cursor lists the lines that wait for their sessions. */
export async function readNameIndex({ path, cursor }: FileTask, settings: ReadSettings): Promise<ReadNames> {
  const file = new OpenFile(path);
  try {
    // A client may rewrite the file when it deletes a session.
    return (
      (await readAfter(cursor as LinesCursor | undefined, file, settings)) ??
      (await readAfter(undefined, file, settings))!
    );
  } finally {
    file.close();
  }
}

/** Undefined if the file no longer starts with the lines that `cursor` covers. */
async function readAfter(
  cursor: LinesCursor | undefined,
  file: OpenFile,
  settings: ReadSettings,
): Promise<ReadNames | undefined> {
  const index = nameIndexAt(file.path)!;
  const covered = cursor?.lines ?? 0;
  const waiting = new Set(asList(cursor?.format.reader));
  const history = new LineHistory();
  const rejections = new Rejections(file.path);
  const names: ReadNames['names'] = [];
  let pending: FilePart['pending'];
  for await (const line of readLines(file)) {
    if (mayStillGrow(line) && !file.isIdle) {
      pending = { lines: 1, reason: `Line ${line.number} is still being written.` };
      break;
    }
    const identity = history.add(line);
    const ordinal = history.lines;
    if (ordinal === covered && history.digest() !== cursor?.digest) return undefined;
    if (ordinal <= covered && !waiting.has(ordinal)) continue;
    const parsed = parsedOrFault(line, settings.redacts);
    const row = parsed instanceof BadLine ? undefined : rowOf(index, line, parsed, identity, settings);
    if (row) names.push({ row, ordinal });
    else rejections.add(line.number, parsed instanceof BadLine ? parsed.message : index.fault);
  }
  if (history.lines < covered) return undefined;
  return {
    names,
    pending,
    rejected: [...rejections.take(), ...rejections.unlisted()],
    cursorWith: (reader): LinesCursor => ({
      lines: history.lines,
      digest: history.digest(),
      format: { source: index.source, firstSession: '', reader },
    }),
    bytes: file.stats.size,
    stamp: stampOf(file.stats),
    isIdle: file.isIdle,
  };
}

function rowOf(
  index: ClientNameIndex,
  line: Line,
  parsed: ParsedLine,
  identity: LineIdentity,
  { machine }: ReadSettings,
): Row | undefined {
  const session = index.sessionNamedBy(parsed.value)?.slice(0, MAX_SESSION_CHARS);
  if (session === undefined) return undefined;
  return {
    ...new RowIds().of(index.source, session, identity, parsed),
    source: index.source,
    machine: machine.name,
    session,
    time: isoTime(index.timeOf(parsed.value)),
    type: index.rowType,
    file: index.file,
    line: line.number,
    paths: [],
    // The line's bytes last only until the next chunk is read.
    data: Buffer.from(parsed.bytes),
    scope: { cwd: null, retells: true, isName: true },
    isRedacted: parsed.isRedacted,
  };
}
