import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/platform/database';
import { partKeyOf, partsOf, readSessionParts } from '@weir/shared/store/sessions';
import { rowsStream, segmentsOfSession } from '@weir/shared/store/tables';
import { segmentName } from '@weir/shared/store/damage';
import { DataKey } from '@weir/shared/platform/sealing';
import { KnownRows } from '../../store/append/known-rows';
import { headOf } from '../../rows/drafts/row-head';

const MINE = 'workspace_id = tenancy.tenant()';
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

export interface DamagedCut {
  partition: number;
  seq: number;
  /** Rows that were not meant to go are deleted too, so each sink that lacks them records a gap. */
  isLoss?: boolean;
}

/** Deletes segments that cannot be opened, and so cannot be cut. Their partitions must be locked. */
@Injectable()
export class DamagedRemover {
  constructor(
    private readonly dataKey: DataKey,
    private readonly knownRows: KnownRows,
  ) {}

  /** Returns the number of rows removed, and their sessions' part keys. Skips segments that are already gone. */
  async remove(tx: Transaction, cuts: DamagedCut[]): Promise<{ rows: number; partKeys: string[] }> {
    const sessionKeys = new Set<string>();
    let rows = 0;
    for (const cut of cuts) {
      const { partition, seq, isLoss } = cut;
      const [gone] = await tx.query<{ sessionKey: string | null; rows: number }>(REMOVE, [
        partition,
        seq,
        rowsStream(partition),
        segmentName(cut),
        isLoss,
      ]);
      rows += gone?.rows ?? 0;
      if (gone?.sessionKey) sessionKeys.add(gone.sessionKey);
    }
    const partKeys: string[] = [];
    for (const sessionKey of sessionKeys) partKeys.push(...(await this.eraseKeys(tx, sessionKey)));
    return { rows, partKeys };
  }

  /** The deleted rows' ids cannot be read, so erase the ids that the session lists and no segment has. */
  private async eraseKeys(tx: Transaction, sessionKey: string): Promise<string[]> {
    const partKeys = partsOf(sessionKey, await readSessionParts(tx, this.dataKey, [sessionKey]));
    const isRedacted = new Map<string, boolean>();
    let isAllRead = true;
    for await (const { index, lines } of segmentsOfSession(tx, this.dataKey, sessionKey)) {
      isAllRead &&= lines !== undefined;
      for (const line of lines ?? [])
        isRedacted.set(
          JSON.stringify([partKeyOf(index!), index!.source, headOf(line).id]),
          line.includes('[redacted:'),
        );
    }
    for (const partKey of partKeys) {
      const rowOf = (source: string, id?: string): boolean | undefined =>
        isRedacted.get(JSON.stringify([partKey, source, id]));
      // A redacted row's key is listed just before its id. Keep all keys if another damaged segment needs them.
      await this.knownRows.eraseUnread(
        tx,
        partKey,
        (source, key, next) => !isAllRead || rowOf(source, key) !== undefined || rowOf(source, next) === true,
      );
    }
    return partKeys;
  }
}
