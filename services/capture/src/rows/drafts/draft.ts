import { randomBytes } from 'node:crypto';
import { KEY_BYTES } from '@weir/shared/platform/sealing';
import {
  eachLine,
  openBody,
  type RowSpan,
  type Scope,
  sealBody,
  type SealedRows,
  type SegmentIndex,
} from '@weir/shared/store/segments';
import type { RowMark } from '../usage/mark';
import { keepMarks, openSummary, sealSummary } from '../usage/summary';
import { timesOf } from './row-head';
import type { Moves } from './scope-list';

/** What became of a row when it first came. */
export type Fate = 'stored' | 'ignored' | 'erased';

/**
 * A segment that has not been stored. It is sealed at once, off the main thread, on the bet that
 * none of its rows is a duplicate or ignored; `keepRows` pays for the times when that is wrong.
 */
export interface Draft extends SealedRows {
  /** One for each row. */
  rowKeys: string[];
  /** The ids of the redacted rows, by their place. */
  redacted: Map<number, string>;
  /** For the side files, by their place: the key of the row that each belongs to. */
  partOf: Map<number, string>;
  /** The places of the rows that shared a line. */
  joined: Set<number>;
  /** For a transcript's rows: whose file it is. Empty for the session's own. */
  agent?: string;
  /** For the rows that are earlier ones in another form, by their place. */
  fates?: Map<number, Fate>;
  /** Of all its rows. */
  statedSender?: string;
  /** Of its first row. */
  machine: string | null;
  isAllNew: boolean;
  /** Its rows cannot be compared with the stored ones, because those are damaged. */
  awaitsRepair?: true;
  messageHashes: Uint32Array;
  origins: string[];
  moves: Moves;
}

export async function sealRows(
  index: SegmentIndex,
  rows: number,
  lines: Buffer,
  marks?: RowMark[],
): Promise<SealedRows> {
  const key = randomBytes(KEY_BYTES);
  const usage = marks && sealSummary(key, index, marks);
  return { index, rows, bytes: lines.length, key, usage, body: await sealBody(key, lines) };
}

export function addToRuns(runs: RowSpan[], scope: number, bytes: number): void {
  const last = runs.at(-1);
  if (last?.[0] === scope) {
    last[1]++;
    last[2] += bytes;
  } else {
    runs.push([scope, 1, bytes]);
  }
}

/** The scope of each row. */
export function scopeOfRows({ runs }: SegmentIndex): number[] {
  return runs.flatMap(([scope, rows]) => new Array<number>(rows).fill(scope));
}

export async function linesOf({ key, body, bytes }: SealedRows): Promise<Buffer[]> {
  return [...eachLine(await openBody(key, body, bytes))];
}

/** Seals some of the rows again, with no trace of the others in the index. */
export async function keepRows(sealed: SealedRows, keeps: (row: number) => boolean): Promise<SealedRows> {
  const oldScopes = scopeOfRows(sealed.index);
  const places = new Map<Scope, number>();
  const runs: RowSpan[] = [];
  const lines = (await linesOf(sealed)).filter((line, row) => {
    if (!keeps(row)) return false;
    const scope = sealed.index.scopes[oldScopes[row]!]!;
    if (!places.has(scope)) places.set(scope, places.size);
    addToRuns(runs, places.get(scope)!, line.length);
    return true;
  });
  const marks = keepMarks(
    openSummary(sealed.key, sealed.usage),
    oldScopes.map((_, row) => keeps(row)),
  );
  return sealRows(
    { ...sealed.index, scopes: [...places.keys()], runs, times: timesOf(lines) },
    lines.length,
    Buffer.concat(lines),
    marks,
  );
}
