import { asList } from '@weir/agents/json';
import { NAME_INDEX, NAME_TYPE, threadNamedBy } from '@weir/agents/codex/titles';
import type { Line } from '../../rows/lines/line-splitter';
import { BadLine, mayStillGrow, type ParsedLine, parsedOrFault } from '../../rows/lines/parse-line';
import { isoTime } from '@weir/agents/iso-time';
import type { Row } from '../../rows/drafts/row';
import { type LineIdentity, RowIds } from '../../rows/drafts/row-id';
import { LineHistory } from './line-history';
import { OpenFile, stampOf } from './open-file';
import type { FileCursor, FilePart, FileTask, ReadSettings } from './reading';
import { Rejections } from './rejections';
import { linesOf } from './survey';

const MAX_THREAD_CHARS = 512;
const NO_NAME = 'The line does not name a Codex thread: it needs an "id" and a "thread_name".';

export interface NameIndex extends Pick<FilePart, 'rejected' | 'pending'> {
  /** Those after the cursor, and those that it says are waiting. */
  names: { row: Row; ordinal: number }[];
  reached: Pick<FileCursor, 'lines' | 'digest'>;
  bytes: number;
  stamp: string;
  isIdle: boolean;
}

/** Reads Codex's index of thread names. Its cursor lists the lines that wait for their threads. */
export async function readNameIndex({ path, cursor }: FileTask, settings: ReadSettings): Promise<NameIndex> {
  const file = new OpenFile(path);
  try {
    // Codex rewrites the file when it deletes a thread.
    return (await readAfter(cursor, file, settings)) ?? (await readAfter(undefined, file, settings))!;
  } finally {
    file.close();
  }
}

/** Undefined if the file no longer starts with the lines that `cursor` covers. */
async function readAfter(
  cursor: FileCursor | undefined,
  file: OpenFile,
  settings: ReadSettings,
): Promise<NameIndex | undefined> {
  const covered = cursor?.lines ?? 0;
  const waiting = new Set(asList(cursor?.format.reader));
  const history = new LineHistory();
  const rejections = new Rejections(file.path);
  const names: NameIndex['names'] = [];
  let pending: FilePart['pending'];
  for await (const line of linesOf(file)) {
    if (mayStillGrow(line) && !file.isIdle) {
      pending = { lines: 1, reason: `Line ${line.number} is still being written.` };
      break;
    }
    const identity = history.add(line);
    const ordinal = history.lines;
    if (ordinal === covered && history.digest() !== cursor?.digest) return undefined;
    if (ordinal <= covered && !waiting.has(ordinal)) continue;
    const parsed = parsedOrFault(line, settings.redacts);
    const row = parsed instanceof BadLine ? undefined : rowOf(line, parsed, identity, settings);
    if (row) names.push({ row, ordinal });
    else rejections.add(line.number, parsed instanceof BadLine ? parsed.message : NO_NAME);
  }
  if (history.lines < covered) return undefined;
  return {
    names,
    pending,
    rejected: [...rejections.take(), ...rejections.unlisted()],
    reached: { lines: history.lines, digest: history.digest() },
    bytes: file.stats.size,
    stamp: stampOf(file.stats),
    isIdle: file.isIdle,
  };
}

function rowOf(
  line: Line,
  parsed: ParsedLine,
  identity: LineIdentity,
  { machine }: ReadSettings,
): Row | undefined {
  const session = threadNamedBy(parsed.value)?.slice(0, MAX_THREAD_CHARS);
  if (session === undefined) return undefined;
  return {
    ...new RowIds().of('codex', session, identity, parsed),
    source: 'codex',
    machine: machine.name,
    session,
    time: isoTime(parsed.value.updated_at),
    type: NAME_TYPE,
    file: NAME_INDEX,
    line: line.number,
    paths: [],
    // The line's bytes last only until the next chunk is read.
    data: Buffer.from(parsed.bytes),
    scope: { cwd: null, retells: true, isName: true },
    isRedacted: parsed.isRedacted,
  };
}
