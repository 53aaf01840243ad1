import { Injectable } from '@nestjs/common';
import { Database, MINE, type Transaction } from '../../platform/database';
import { readable, segmentAt } from '../damage';
import { SegmentWriter } from '../tables';
import { readStored, SEGMENT_KEY } from '../tables/segment-heads';
import { DataKey, lookupKey } from '../../platform/sealing';
import { correctBody, correctIndex, openIndex, type SegmentIndex } from '../segments';
import { DamageNotes, isVital, type DamageNote } from './damage-notes';
import { SEALED_TABLES, sealedColumnsOf, type SealedTable } from './sealed-values';

const THE_SEGMENT = `${MINE} AND partition = $1 AND seq = $2`;

/** The values that a segment's unsealed columns must have. */
export function entryOf(index: SegmentIndex): [sessionKey: string, rows: number, bytes: number] {
  const sum = (at: 1 | 2): number => index.runs.reduce((total, run) => total + run[at], 0);
  return [lookupKey(index.session), sum(1), sum(2)];
}

/** Restores the exact bytes that were stored, where the damage is small enough for their seal to locate it. */
@Injectable()
export class ErrorCorrector {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly writer: SegmentWriter,
    private readonly notes: DamageNotes,
  ) {}

  /** Tries each note once, and returns those that it has cleared. */
  async correctAll(workspaceId: string): Promise<DamageNote[]> {
    const corrected: DamageNote[] = [];
    for (const note of await this.notes.list(workspaceId)) {
      if (note.isBeyondMending) continue;
      const isCorrected = await this.database.transaction(workspaceId, async (tx) => {
        const isWhole = await this.correct(tx, note);
        await (isWhole ? this.notes.clear(tx, note) : this.notes.mark(tx, note, 'beyond_mending'));
        return isWhole;
      });
      if (isCorrected) corrected.push(note);
    }
    return corrected;
  }

  private async correct(tx: Transaction, note: DamageNote): Promise<boolean> {
    if (isVital(note) || note.part === 'entry') return this.correctSegment(tx, note.place);
    const outcomes: boolean[] = [];
    for (const table of SEALED_TABLES.filter(({ part }) => part === note.part))
      outcomes.push(...(await this.correctValues(tx, table, note.place)));
    return outcomes.length > 0 && !outcomes.includes(false);
  }

  /** Corrects every part that it can, even if others fail, since a repair of those needs the rest. */
  private async correctSegment(tx: Transaction, name: string): Promise<boolean> {
    const { partition, seq } = segmentAt(name);
    await this.writer.lock(tx, [partition]);
    const [stored] = await readStored(tx, partition, [seq], ['sealed_index', 'body']);
    const wrappedKey = stored && this.dataKey.correct(tx.workspaceId, SEGMENT_KEY, stored.wrapped_key);
    if (!wrappedKey) return false;
    const key = this.dataKey.unseal(tx.workspaceId, SEGMENT_KEY, wrappedKey);
    const [index, body] = [correctIndex(key, stored.sealed_index), correctBody(key, stored.body)];
    await tx.query(
      `UPDATE capture.segments SET wrapped_key = $3, sealed_index = coalesce($4, sealed_index), body = coalesce($5, body),
         session_key = coalesce($6, session_key), rows = coalesce($7, rows), bytes = coalesce($8, bytes) WHERE ${THE_SEGMENT}`,
      [
        partition,
        seq,
        wrappedKey,
        index,
        body,
        ...(index ? entryOf(openIndex(key, index)) : [null, null, null]),
      ],
    );
    return index !== undefined && body !== undefined;
  }

  /** Says of each value whether it is whole now. */
  private async correctValues(tx: Transaction, sealed: SealedTable, place: string): Promise<boolean[]> {
    const outcomes: boolean[] = [];
    for (const { column, purpose } of sealedColumnsOf(sealed)) {
      const found = await tx.query<{ at: string; value: Buffer }>(
        `SELECT ctid::text AS at, ${readable(column)} AS value FROM capture.${sealed.table}
         WHERE ${MINE} AND ${sealed.place[0]} = $1 AND ${column} IS NOT NULL FOR NO KEY UPDATE`,
        [place],
      );
      for (const { at, value } of found) {
        const corrected = this.dataKey.correct(tx.workspaceId, purpose, value);
        outcomes.push(corrected !== undefined);
        if (corrected?.equals(value) === false)
          await tx.query(`UPDATE capture.${sealed.table} SET ${column} = $2 WHERE ctid = $1`, [
            at,
            corrected,
          ]);
      }
    }
    return outcomes;
  }
}
