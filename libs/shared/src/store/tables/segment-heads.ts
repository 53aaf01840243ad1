import { MINE, type Transaction } from '../../platform/database';
import type { DataKey } from '../../platform/sealing';
import { openIndex, type SegmentIndex } from '../segments';
import { type Damage, noteDamage, readable, type SegmentId, segmentName, unlessDamaged } from '../damage';
import type { Workspace } from '../../contracts/workspace';

export const SEGMENT_KEY = 'segment key';

export const SEGMENT_HEAD = `partition, seq, session_key, rows, wrapped_key, ${readable('sealed_index')} AS sealed_index`;

const PARTS = ['sealed_index', 'body', 'sealed_usage'] as const;
type StoredPart = (typeof PARTS)[number];

/** Finds segments that are missing from the table, other than by erasure or expiry. */
const ABSENT = `
  SELECT wanted AS seq, lost_rows AS "lostRows" FROM generate_series($2::bigint + 1, least($3, (
    SELECT coalesce(max(seq), 0) FROM capture.streams WHERE ${MINE} AND stream = $4))) AS wanted
  LEFT JOIN LATERAL (
    SELECT true AS is_removed, lost_rows FROM capture.removals
    WHERE ${MINE} AND partition = $1 AND seq = wanted AND NOT has_survivors LIMIT 1) AS removal ON true
  WHERE (is_removed IS NULL OR lost_rows IS NOT NULL) AND NOT EXISTS (
    SELECT FROM capture.segments WHERE ${MINE} AND partition = $1 AND seq = wanted OFFSET 0)`;

/** A segment's table row, without its body. */
export interface HeadRow extends SegmentId {
  session_key: string;
  rows: number;
  wrapped_key: Buffer;
  sealed_index: Buffer;
}

/** A part that was not asked for, or that the segment lacks, is empty. */
export type SegmentRow = HeadRow & { bytes: number } & Record<StoredPart, Buffer>;

/** The least that is needed to open a segment's rows. */
export interface SealedSegment extends SegmentId {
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

/** In order, less those that are gone. Those that are `inHand` come without their parts. */
export async function readStored(
  tx: Transaction,
  partition: number,
  seqs: number[],
  parts: readonly StoredPart[],
  inHand: number[] = [],
): Promise<SegmentRow[]> {
  const among = (some: number[]): string => `seq = ANY('{${some.map(BigInt).join()}}')`;
  const columns = PARTS.map((part) =>
    parts.includes(part)
      ? `CASE WHEN ${among(inHand)} THEN '' ELSE coalesce(${readable(part)}, '') END`
      : "''",
  );
  const found = await tx.binaryRows(
    `SELECT seq, session_key, rows, bytes, wrapped_key, ${columns.join()}
     FROM capture.segments WHERE ${MINE} AND partition = ${BigInt(partition)} AND ${among(seqs)}`,
  );
  return found
    .map(([seq, sessionKey, rows, bytes, key, index, body, usage]) => ({
      partition,
      seq: Number(seq!.readBigInt64BE()),
      session_key: sessionKey!.toString(),
      rows: rows!.readInt32BE(),
      bytes: bytes!.readInt32BE(),
      wrapped_key: key!,
      sealed_index: index!,
      body: body!,
      sealed_usage: usage!,
    }))
    .sort((one, other) => one.seq - other.seq);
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

/** Opens the heads of the segments whose `partition` and `seq` a query gives, and returns its rows too. */
export async function openChosen<Chosen>(
  tx: Transaction,
  dataKey: DataKey,
  select: string,
  parameters: unknown[],
): Promise<{ chosen: Chosen[]; segments: StoredSegment[] }> {
  const chosen = await tx.query<Chosen & HeadRow>(
    `SELECT * FROM (${select}) AS chosen, LATERAL (
       SELECT ${SEGMENT_HEAD} FROM capture.segments
       WHERE ${MINE} AND partition = chosen.partition AND seq = chosen.seq OFFSET 0) AS segment`,
    parameters,
  );
  return { chosen, segments: await openHeads(tx, dataKey, chosen) };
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
