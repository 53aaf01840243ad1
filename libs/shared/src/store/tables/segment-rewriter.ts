import { Injectable } from '@nestjs/common';
import { byteaArray, MINE, type Transaction } from '../../platform/database';
import { damageTo, type HeadRow, openHead, readStored, SEGMENT_HEAD, SEGMENT_KEY } from './segment-heads';
import { unlessDamaged } from '../damage';
import { damagedData, DataKey } from '../../platform/sealing';
import { openBody, type SealedRows, sealIndex, type SegmentIndex } from '../segments';

export interface TableSegment extends SealedRows {
  seq: number;
  sessionKey: string;
  index: SegmentIndex;
}

/** A segment and its replacement: some or all of its rows under a new key, or nothing. */
export type Replacement = [before: TableSegment, after: SealedRows | undefined];

/** Its index is left out if it cannot be read. */
export type ListedSegment = { partition: number; seq: number; sessionKey: string; index?: SegmentIndex };

const THE_PARTITION = `${MINE} AND partition = $1`;

/** Changes stored segments, for erasure, retention and upgrades. Each keeps its sequence number and its time. */
@Injectable()
export class SegmentRewriter {
  constructor(private readonly dataKey: DataKey) {}

  /** In order, skipping deleted segments. All are held in memory, so ask for a page at a time. */
  async read(tx: Transaction, partition: number, seqs: number[]): Promise<TableSegment[]> {
    const found = await this.find(tx, partition, seqs);
    if (found.includes(undefined)) throw damagedData();
    return found as TableSegment[];
  }

  /** Like `read`, but with each segment's lines, and skipping damaged segments too. */
  async *open(tx: Transaction, partition: number, seqs: number[]): AsyncGenerator<[TableSegment, Buffer]> {
    for (const segment of await this.find(tx, partition, seqs)) {
      if (!segment) continue;
      const damage = damageTo('body', { ...segment, partition, session_key: segment.sessionKey });
      const lines = await unlessDamaged(tx, damage, () => openBody(segment.key, segment.body, segment.bytes));
      if (lines) yield [segment, lines];
    }
  }

  /** The sessions' segments, without their rows. */
  async list(tx: Transaction, sessionKeys: string[]): Promise<ListedSegment[]> {
    const found = await tx.query<HeadRow>(
      `SELECT ${SEGMENT_HEAD} FROM capture.segments
       WHERE ${MINE} AND session_key = ANY($1) ORDER BY session_key, seq`,
      [sessionKeys],
    );
    const listed: ListedSegment[] = [];
    for (const row of found) {
      const { partition, seq, session_key: sessionKey } = row;
      listed.push({ partition, seq, sessionKey, index: (await openHead(tx, this.dataKey, row))?.index });
    }
    return listed;
  }

  /** Their partitions must be locked. */
  async delete(tx: Transaction, segments: ListedSegment[]): Promise<void> {
    await tx.query(
      `WITH deleted AS (
         DELETE FROM capture.segments WHERE ${MINE}
           AND (partition, seq) IN (SELECT * FROM unnest($1::smallint[], $2::bigint[])) RETURNING partition, bytes
       ) UPDATE capture.usage SET bytes = greatest(usage.bytes - freed.bytes, 0)
         FROM (SELECT partition, sum(bytes) AS bytes FROM deleted GROUP BY partition) AS freed
         WHERE ${MINE} AND usage.partition = freed.partition`,
      [segments.map(({ partition }) => partition), segments.map(({ seq }) => seq)],
    );
  }

  /** The partition must be locked. The new key makes the log's copy of the segment unreadable. */
  async replace(tx: Transaction, partition: number, replacements: Replacement[]): Promise<void> {
    if (replacements.length === 0) return;
    const kept = replacements.flatMap(([{ seq }, after]) => (after ? { ...after, seq } : []));
    await tx.query(
      `WITH counted AS (UPDATE capture.usage SET bytes = greatest(bytes + $2, 0) WHERE ${THE_PARTITION}),
         emptied AS (DELETE FROM capture.segments WHERE ${THE_PARTITION} AND seq = ANY($3))
       UPDATE capture.segments SET rows = new.rows, bytes = new.bytes, wrapped_key = new.key, sealed_index = new.index,
         body = new.body, sealed_usage = nullif(new.usage, '')
       FROM unnest($4::bigint[], $5::int[], $6::int[], $7::bytea[], $8::bytea[], $9::bytea[], $10::bytea[])
         AS new (seq, rows, bytes, key, index, body, usage)
       WHERE ${THE_PARTITION} AND segments.seq = ANY($4) AND segments.seq = new.seq`,
      [
        partition,
        replacements.reduce((sum, [before, after]) => sum + (after?.bytes ?? 0) - before.bytes, 0),
        replacements.flatMap(([{ seq }, after]) => (after ? [] : seq)),
        ...(['seq', 'rows', 'bytes'] as const).map((column) => kept.map((segment) => segment[column])),
        byteaArray(kept.map(({ key }) => this.dataKey.seal(tx.workspaceId, SEGMENT_KEY, key))),
        byteaArray(kept.map(({ key, index }) => sealIndex(key, index))),
        byteaArray(kept.map(({ body }) => body)),
        byteaArray(kept.map(({ usage }) => usage ?? Buffer.alloc(0))),
      ],
    );
  }

  /** Undefined for each whose key or index is damaged. */
  private async find(
    tx: Transaction,
    partition: number,
    seqs: number[],
  ): Promise<(TableSegment | undefined)[]> {
    const segments: (TableSegment | undefined)[] = [];
    for (const row of await readStored(tx, partition, seqs, ['sealed_index', 'body', 'sealed_usage'])) {
      const { session_key: sessionKey, rows, body, sealed_usage: usage } = row;
      const head = await openHead(tx, this.dataKey, row);
      segments.push(head && { ...head, sessionKey, rows, body, usage });
    }
    return segments;
  }
}
