import { type NewSegment, rowsStream } from '../tables';
import { openHead, readStored, SEGMENT_KEY } from '../tables/segment-heads';
import { type SegmentId, segmentName } from '../damage';
import { byteaArray, MINE, type Transaction } from '../../platform/database';
import type { DataKey } from '../../platform/sealing';
import { eachLine, openBody, sealIndex, type SegmentIndex } from '../segments';

const THE_SEGMENT = `${MINE} AND partition = $1 AND seq = $2`;

/** A vanished segment's counts come from its event. */
const REMOVE = `
  WITH deleted AS (DELETE FROM capture.segments WHERE ${THE_SEGMENT} RETURNING session_key, rows, bytes),
  gone AS (
    SELECT session_key, coalesce(rows, (event ->> 'rows')::integer) AS rows, coalesce(bytes, (event ->> 'bytes')::integer) AS bytes
    FROM capture.events LEFT JOIN deleted ON true WHERE ${MINE} AND stream = $3 AND seq = $2
      AND NOT EXISTS (SELECT FROM capture.removals WHERE ${THE_SEGMENT} AND NOT has_survivors)
  ), counted AS (
    UPDATE capture.usage SET bytes = greatest(usage.bytes - gone.bytes, 0) FROM gone WHERE ${MINE} AND partition = $1
  ), logged AS (
    INSERT INTO capture.removals (partition, seq, lost_rows) SELECT $1, $2, CASE WHEN $5 THEN rows END FROM gone
  ), cleared AS (DELETE FROM capture.damage WHERE ${MINE} AND place = $4)
  SELECT session_key AS "sessionKey", rows FROM gone`;

const APPENDED = `SELECT event FROM capture.events WHERE ${MINE} AND stream = $1 AND seq = $2`;
/** Keeps the segment's number and time, so that no sink takes it for new, and retention counts as before. */
const PUT_BACK = `
  INSERT INTO capture.segments (partition, seq, appended_at, session_key, rows, bytes, wrapped_key, sealed_index, body)
  SELECT $1, seq, at, $4, $5, $6, ($7::bytea[])[1], ($7::bytea[])[2], ($7::bytea[])[3]
  FROM capture.events WHERE ${MINE} AND stream = $2 AND seq = $3
  ON CONFLICT (workspace_id, partition, seq) DO UPDATE SET rows = excluded.rows, bytes = excluded.bytes,
    wrapped_key = excluded.wrapped_key, sealed_index = excluded.sealed_index, body = excluded.body, sealed_usage = NULL`;

export interface DamagedCut extends SegmentId {
  /** Rows that were not meant to go are deleted too, so each sink that lacks them records a gap. */
  isLoss?: boolean;
}

/** What is left of a segment that is damaged or has vanished. */
export interface SegmentRemnant {
  rows: number;
  bytes: number;
  /** When it was first stored. */
  appendedRows: number;
  index?: SegmentIndex;
  /** If only its index is damaged. */
  lines?: Buffer[];
}

export async function readDamaged(
  tx: Transaction,
  dataKey: DataKey,
  { partition, seq }: SegmentId,
  withLines: boolean,
): Promise<SegmentRemnant> {
  const [appended] = await tx.query<{ event: SegmentRemnant }>(APPENDED, [rowsStream(partition), seq]);
  const [stored] = await readStored(tx, partition, [seq], ['sealed_index', 'body']);
  const { rows, bytes } = stored ?? appended!.event;
  const left: SegmentRemnant = { rows, bytes, appendedRows: appended!.event.rows };
  if (!stored) return left;
  left.index = (await openHead(tx, dataKey, stored))?.index;
  if (!withLines) return left;
  const key = dataKey.unseal(tx.workspaceId, SEGMENT_KEY, stored.wrapped_key);
  const body = await openBody(key, stored.body, bytes).catch(() => undefined);
  return { ...left, lines: body && [...eachLine(body)] };
}

/** Its partition must be locked. */
export async function putBackSegment(
  tx: Transaction,
  dataKey: DataKey,
  { partition, seq }: SegmentId,
  { sessionKey, rows, bytes, key, index, body }: NewSegment,
): Promise<void> {
  const parts = byteaArray([dataKey.seal(tx.workspaceId, SEGMENT_KEY, key), sealIndex(key, index), body]);
  await tx.query(PUT_BACK, [partition, rowsStream(partition), seq, sessionKey, rows, bytes, parts]);
}

/** Its partition must be locked. Gives nothing if it was removed before. */
export async function deleteDamaged(
  tx: Transaction,
  cut: DamagedCut,
): Promise<{ sessionKey: string | null; rows: number } | undefined> {
  const { partition, seq, isLoss } = cut;
  return (await tx.query(REMOVE, [partition, seq, rowsStream(partition), segmentName(cut), isLoss]))[0];
}
