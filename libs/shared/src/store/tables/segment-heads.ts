import type { Transaction } from '../../platform/database';
import type { DataKey } from '../../platform/sealing';
import { openIndex, type SegmentIndex } from '../segments';
import { type Damage, noteDamage, readable, segmentName, unlessDamaged } from '../damage';
import type { Workspace } from '../../contracts/workspace';

export const SEGMENT_KEY = 'segment key';

/** The columns of a `HeadRow`. */
export const SEGMENT_HEAD = `partition, seq, session_key, rows, wrapped_key, ${readable('sealed_index')} AS sealed_index`;

/** Finds segments that are missing from the table, other than by erasure or expiry. */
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

/** The least that is needed to open a segment's rows. */
export interface SealedSegment {
  partition: number;
  seq: number;
  /** The size of its lines, before compression. */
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

/** A segment missing from the table. With `lostRows` it was damaged and discarded; without, it has vanished. */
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

/** The only opener of a stored segment's key and index. Undefined if either is damaged. */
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
  // Taken from the index, because the table's own counts are not sealed.
  const bytes = index.runs.reduce((sum, run) => sum + run[2], 0);
  return { partition: row.partition, seq: row.seq, bytes, key, index };
}

/** Leaves out damaged segments. */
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

/** Also notes each vanished segment as damage. */
export async function absentSegments(
  tx: Transaction,
  { partition, after, through }: SegmentRange,
): Promise<AbsentSegment[]> {
  const absent = await tx.query<AbsentSegment>(ABSENT, [partition, after, through, rowsStream(partition)]);
  for (const { seq, lostRows } of absent)
    if (lostRows === null) await noteDamage(tx, { part: 'segment', place: segmentName({ partition, seq }) });
  return absent;
}
