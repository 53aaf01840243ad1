import { readStored, type SealedSegment } from './segment-heads';
import { byteaArray, MINE, type Transaction } from '../../platform/database';
import type { SegmentId } from '../damage';

/** The sealed usage summaries of some segments of one partition, by number, less those of segments that have changed size. */
export async function readSummaries(
  tx: Transaction,
  segments: SealedSegment[],
): Promise<Map<number, Buffer>> {
  const sizes = new Map(segments.map(({ seq, bytes }) => [seq, bytes]));
  const found = await readStored(tx, segments[0]!.partition, [...sizes.keys()], ['sealed_usage']);
  return new Map(
    found.filter(({ seq, bytes }) => sizes.get(seq) === bytes).map((row) => [row.seq, row.sealed_usage]),
  );
}

/** An erasure may hold some of the segments, and is not waited for. */
export async function saveSummaries(
  tx: Transaction,
  partition: number,
  segments: SealedSegment[],
  sealed: Uint8Array[],
): Promise<void> {
  await tx.query(
    `WITH made AS (SELECT * FROM unnest($2::bigint[], $3::int[], $4::bytea[]) AS made (seq, bytes, sealed)),
     free AS (SELECT seq, bytes FROM capture.segments WHERE ${MINE} AND partition = $1 AND seq = ANY($2) FOR UPDATE SKIP LOCKED)
     UPDATE capture.segments SET sealed_usage = made.sealed FROM made JOIN free USING (seq, bytes)
     WHERE ${MINE} AND partition = $1 AND segments.seq = made.seq`,
    [partition, segments.map(({ seq }) => seq), segments.map(({ bytes }) => bytes), byteaArray(sealed)],
  );
}

export async function dropSummary(tx: Transaction, { partition, seq }: SegmentId): Promise<void> {
  const sql = `UPDATE capture.segments SET sealed_usage = NULL WHERE ${MINE} AND partition = $1 AND seq = $2`;
  await tx.query(sql, [partition, seq]);
}
