import type { Receipt } from '@weir/shared/contracts/api';
import type { Transaction } from '@weir/shared/platform/database';
import { IN_LANE, laneParams } from './claims';
import { advance, type Lane, type Pass, type Watermark } from './pass';

export type RangePassed = Pass & { type: 'range-passed'; at: string };

export function receiptOf({ receipt, at }: RangePassed): Receipt | undefined {
  return receipt && { ...receipt, deliveredAt: at };
}

/** Writes what is derived from the lane's next events, in as few statements for many as for one. */
export async function project(
  tx: Transaction,
  lane: Lane,
  before: Watermark,
  stored: { seq: number; event: RangePassed }[],
): Promise<Watermark> {
  const events = stored.map(({ event }) => event);
  const watermark = events.reduce((last, event) => advance(last, event, event.at), before);
  await tx.query(
    `INSERT INTO exporter.watermarks (sink_id, partition, seq, backfills, totals) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (workspace_id, sink_id, partition) DO UPDATE SET seq = $3, backfills = $4, totals = $5`,
    [...laneParams(lane), watermark.seq, watermark.backfills, watermark.totals],
  );
  await tx.query(
    `INSERT INTO exporter.passes (sink_id, partition, event_seq, at, is_backfill, from_seq, through_seq, withheld_by, receipt)
     SELECT $1, $2, * FROM unnest(
       $3::bigint[], $4::timestamptz[], $5::boolean[], $6::bigint[], $7::bigint[], $8::json[], $9::json[])`,
    [
      ...laneParams(lane),
      stored.map(({ seq }) => seq),
      events.map(({ at }) => at),
      events.map(({ backfill }) => backfill !== undefined),
      events.map(({ from }) => from),
      events.map(({ through }) => through),
      events.map(({ withheldBy }) => withheldBy),
      events.map(receiptOf),
    ],
  );
  const replaced = events.flatMap(({ repair }) => repair?.of.eventSeq ?? []);
  if (replaced.length > 0) {
    const sql = `UPDATE exporter.passes SET receipt = NULL WHERE ${IN_LANE} AND event_seq = ANY($3)`;
    await tx.query(sql, [...laneParams(lane), replaced]);
  }
  // A later event's entry for a segment replaces an earlier one's.
  const withheld = Object.fromEntries(events.flatMap((event) => Object.entries(event.withheld)));
  const seqs = Object.keys(withheld);
  if (seqs.length === 0) return watermark;
  await tx.query(`DELETE FROM exporter.withheld WHERE ${IN_LANE} AND seq = ANY($3)`, [
    ...laneParams(lane),
    seqs,
  ]);
  await tx.query(
    `INSERT INTO exporter.withheld (sink_id, partition, seq, scopes)
     SELECT $1, $2, key::bigint, value FROM json_each($3) WHERE value::text <> '{}'`,
    [...laneParams(lane), withheld],
  );
  return watermark;
}
