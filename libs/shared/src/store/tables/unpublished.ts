import { MINE, type Transaction } from '../../platform/database';
import type { LogEntry } from '../../platform/row-log';
import { readable } from '../damage';
import type { Workspace } from '../../contracts/workspace';

const PAGE_SEGMENTS = 64;
const PAGE_BYTES = 8 * 1024 * 1024;

/** SQL for how many segments the log has yet to be given. */
export const UNPUBLISHED = `
  SELECT (SELECT coalesce(sum(seq), 0) FROM capture.streams WHERE ${MINE} AND starts_with(stream, 'rows-'))
    - (SELECT coalesce(sum(seq), 0) FROM capture.relay_positions WHERE ${MINE})`;

/**
 * Takes segments from the partitions in turn until the page is full, and reads only their bodies. A body that is too
 * large for the log is left out.
 */
export async function nextUnpublished(
  tx: Transaction,
  { partitions }: Workspace,
  maxBodyBytes: number,
): Promise<{ entries: LogEntry[]; hasMore: boolean }> {
  const found = await tx.binaryRows(`
    SELECT partition::int, seq, session_key, CASE WHEN carried > 0 THEN ${readable('body')} ELSE '' END, waiting
    FROM (
      SELECT *, count(*) OVER () AS waiting, sum(carried) OVER (ORDER BY turn, partition) - carried AS before
      FROM generate_series(0, ${BigInt(partitions - 1)}) AS wanted (number),
      LATERAL (
        SELECT coalesce(max(seq), 0) AS published FROM capture.relay_positions
        WHERE ${MINE} AND partition = number
      ) AS start,
      LATERAL (
        SELECT partition, seq, session_key, body, seq - published AS turn,
          CASE WHEN length(body) <= ${BigInt(maxBodyBytes)} THEN length(body) ELSE 0 END AS carried
        FROM capture.segments WHERE ${MINE} AND partition = number AND seq > published
        ORDER BY seq LIMIT ${PAGE_SEGMENTS}
      ) AS next
    ) AS page WHERE before < ${PAGE_BYTES} ORDER BY partition, seq`);
  const entries = found.map(([partition, seq, sessionKey, body]) => ({
    partition: partition!.readInt32BE(),
    seq: Number(seq!.readBigInt64BE()),
    sessionKey: sessionKey!.toString(),
    body: body!.length > 0 ? body : undefined,
  }));
  const waiting = Number(found[0]?.at(-1)!.readBigInt64BE() ?? 0);
  return { entries, hasMore: entries.length >= PAGE_SEGMENTS || entries.length < waiting };
}

export async function markPublished(tx: Transaction, entries: LogEntry[]): Promise<void> {
  await tx.query(
    `INSERT INTO capture.relay_positions (partition, seq)
     SELECT partition, max(seq) FROM unnest($1::int[], $2::bigint[]) AS published (partition, seq) GROUP BY partition
     ON CONFLICT (workspace_id, partition) DO UPDATE SET seq = excluded.seq`,
    [entries.map(({ partition }) => partition), entries.map(({ seq }) => seq)],
  );
}
