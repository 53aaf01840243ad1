import { MINE, type Transaction } from '@weir/shared/platform/database';
import type { Pass } from '../ledger/pass';

/** A pass, or an intent, which has no `at`. */
export type LaneRecord = Pass & { at?: string };

/** Passes whose range has one of the sorted sequence numbers, and then the intents. */
const PASSES = `
  SELECT sink_id, event AS pass, event_seq
  FROM exporter.passes JOIN exporter.events USING (workspace_id)
  WHERE ${MINE} AND partition = $1 AND stream = concat_ws('-', 'passes', sink_id, partition) AND seq = event_seq
    AND width_bucket(through_seq, $2::bigint[]) > width_bucket(from_seq - 1, $2::bigint[])
  UNION ALL SELECT sink_id, pass, NULL FROM exporter.intents WHERE ${MINE} AND partition = $1
  ORDER BY event_seq`;

/** For each sink, what it has done about these segments, which are in order. */
export async function readLanes(
  tx: Transaction,
  partition: number,
  segments: { seq: number }[],
): Promise<LaneRecord[][]> {
  if (segments.length === 0) return [];
  const found = await tx.query<{ sink_id: string; pass: Pass }>(PASSES, [
    partition,
    segments.map(({ seq }) => seq),
  ]);
  return [...new Set(found.map(({ sink_id }) => sink_id))].map((sinkId) =>
    found.filter(({ sink_id }) => sink_id === sinkId).map(({ pass }) => pass),
  );
}
