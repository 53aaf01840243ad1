import type { Transaction } from '../../platform/database';
import type { DataKey } from '../../platform/sealing';
import { openIndex, type SegmentIndex } from '../segments';
import { type Damage, noteDamage, readable, segmentName, unlessDamaged } from '../damage';
import type { Workspace } from '../../contracts/workspace';

export const SEGMENT_KEY = 'segment key';

/** The columns of a `HeadRow`. */
export const SEGMENT_HEAD = `partition, seq, session_key, rows, wrapped_key, ${readable('sealed_index')} AS sealed_index`;

/** Segments that are not in the table, less those that were erased or have expired. */
const ABSENT = `
  SELECT wanted AS seq, lost_rows AS "lostRows" FROM generate_series($2::bigint + 1, least($3, (
    SELECT coalesce(max(seq), 0) FROM capture.streams WHERE workspace_id = tenancy.tenant() AND stream = $4))) AS wanted
  LEFT JOIN LATERAL (
    SELECT true AS is_removed, lost_rows FROM capture.removals
    WHERE workspace_id = tenancy.tenant() AND partition = $1 AND seq = wanted AND NOT has_survivors LIMIT 1) AS removal ON true
  WHERE (is_removed IS NULL OR lost_rows IS NOT NULL) AND NOT EXISTS (
    SELECT FROM capture.segments WHERE workspace_id = tenancy.tenant() AND partition = $1 AND seq = wanted OFFSET 0)`;

/** A segment's table row, without its body. */
export interface HeadRow {
  partition: number;
  seq: number;
  session_key: string;
  rows: number;
  wrapped_key: Buffer;
  sealed_index: Buffer;
}

/** Enough to open its rows. */
export interface SealedSegment {
  partition: number;
  seq: number;
  /** Of its lines, before compression. */
  bytes: number;
  key: Buffer;
}

export interface StoredSegment extends SealedSegment {
  index: SegmentIndex;
}

export interface SegmentRange {
  partition: number;
  after: number;
  through: number;
}

/** It has vanished from the table, unless it has `lostRows`: then it was damaged, and someone gave it up. */
export interface AbsentSegment {
  seq: number;
  lostRows: number | null;
}

export function partitionOf(sessionKey: string, workspace: Workspace): number {
  return parseInt(sessionKey.slice(0, 8), 16) % workspace.partitions;
}

export function rowsStream(partition: number): string {
  return `rows-${partition}`;
}

export function damageTo(part: Damage['part'], row: Omit<HeadRow, 'wrapped_key' | 'sealed_index'>): Damage {
  return { part, place: segmentName(row), sessionKey: row.session_key, rows: row.rows };
}

/** The one way to a stored segment's key and index. Undefined if either is damaged. */
export async function openHead(
  tx: Transaction,
  dataKey: DataKey,
  row: HeadRow,
): Promise<StoredSegment | undefined> {
  const key = await unlessDamaged(tx, damageTo('key', row), () =>
    dataKey.unseal(tx.workspaceId, SEGMENT_KEY, row.wrapped_key),
  );
  const index =
    key && (await unlessDamaged(tx, damageTo('index', row), () => openIndex(key, row.sealed_index)));
  if (!index) return undefined;
  // From the index, which is sealed, as the table's own counts are not.
  const bytes = index.runs.reduce((sum, run) => sum + run[2], 0);
  return { partition: row.partition, seq: row.seq, bytes, key, index };
}

/** Less those that are damaged. */
export async function openHeads(
  tx: Transaction,
  dataKey: DataKey,
  rows: HeadRow[],
): Promise<StoredSegment[]> {
  const segments: StoredSegment[] = [];
  for (const row of rows) {
    const segment = await openHead(tx, dataKey, row);
    if (segment) segments.push(segment);
  }
  return segments;
}

/** Notes those that have vanished. */
export async function absentSegments(
  tx: Transaction,
  { partition, after, through }: SegmentRange,
): Promise<AbsentSegment[]> {
  const absent = await tx.query<AbsentSegment>(ABSENT, [partition, after, through, rowsStream(partition)]);
  for (const { seq, lostRows } of absent)
    if (lostRows === null) await noteDamage(tx, { part: 'segment', place: segmentName({ partition, seq }) });
  return absent;
}
