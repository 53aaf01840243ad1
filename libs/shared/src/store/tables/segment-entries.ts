import { sessionKeyIn, sessionKeysFrom } from '../sessions';
import { MINE, type Transaction } from '../../platform/database';
import type { Workspace } from '../../contracts/workspace';
import type { SegmentId } from '../damage';

/**
 * SQL for what may be known of each segment outside the store, for a statement that joins it with a service's own
 * tables. PostgreSQL plans it as it would the table.
 */
export const SEGMENT_ENTRIES = `(
  SELECT partition, seq, session_key, rows, bytes, appended_at FROM capture.segments WHERE ${MINE})`;

export function segmentIdsOf(tx: Transaction, sessionKeys: string[]): Promise<SegmentId[]> {
  const sql = `SELECT partition, seq FROM capture.segments WHERE ${MINE} AND session_key = ANY($1)`;
  return tx.query(sql, [sessionKeys]);
}

export function sessionsOfSegments(tx: Transaction, ids: SegmentId[]): Promise<string[]> {
  return sessionKeysFrom(
    tx,
    `SELECT DISTINCT session_key FROM unnest($1::int[], $2::bigint[]) AS wanted (partition, seq)
     JOIN capture.segments USING (partition, seq) WHERE ${MINE}`,
    [ids.map(({ partition }) => partition), ids.map(({ seq }) => seq)],
  );
}

/** `after` has a sequence number for each partition. */
export function sessionsStoredAfter(tx: Transaction, after: number[]): Promise<string[]> {
  const sql = `SELECT DISTINCT session_key FROM capture.segments WHERE ${MINE} AND seq > ($1::bigint[])[partition + 1]`;
  return sessionKeysFrom(tx, sql, [after]);
}

/** The last segment of each part's session, in the order given, less those that have none. */
export function lastSegmentsOf(tx: Transaction, partKeys: string[]): Promise<{ key: string; seq: number }[]> {
  return tx.query(
    `SELECT key, max(seq) AS seq FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS part (key, session, place)
     JOIN capture.segments ON ${MINE} AND session_key = session GROUP BY key, place ORDER BY place`,
    [partKeys, partKeys.map(sessionKeyIn)],
  );
}

export function rowsBySession(
  tx: Transaction,
): Promise<{ sessionKey: string; partKeys: string[]; rows: number }[]> {
  return tx.query(
    `SELECT left(session_key, 32) AS "sessionKey", array_agg(session_key) AS "partKeys", (
       SELECT coalesce(sum(rows), 0) FROM capture.segments WHERE ${MINE} AND session_key = min(sessions.session_key)) AS rows
     FROM capture.sessions WHERE ${MINE} GROUP BY 1`,
  );
}

export async function lastStoredBy(tx: Transaction, time: string | null): Promise<Date | null> {
  const sql = `SELECT max(appended_at) AS at FROM capture.segments WHERE ${MINE} AND appended_at <= $1`;
  return (await tx.query<{ at: Date | null }>(sql, [time]))[0]!.at;
}

/** Segments that are dated beyond `limit`, if there is one, get the time `to`. */
type Redating = { limit: Date | null; to: Date };

/** Of the segments after `heads`, which may lack partitions. */
export async function redateSegments(
  tx: Transaction,
  { partitions }: Workspace,
  heads: number[],
  { early, late }: Record<'early' | 'late', Redating>,
): Promise<void> {
  await tx.query(
    `UPDATE capture.segments SET appended_at = CASE WHEN appended_at < $2 THEN $3 ELSE $5::timestamptz END
     FROM generate_series(0, $6::int - 1) AS own (number)
     WHERE ${MINE} AND partition = number AND seq > coalesce(($1::bigint[])[number + 1], 0)
       AND (appended_at < $2 OR appended_at > $4)`,
    [heads, early.limit, early.to, late.limit, late.to, partitions],
  );
}
