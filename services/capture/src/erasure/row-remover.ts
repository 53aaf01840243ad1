import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/database';
import { SEGMENT_KEY } from '@weir/shared/row-store';
import { DataKey } from '@weir/shared/sealing';
import { openBody, openIndex, sealIndex } from '@weir/shared/segments';
import type { Workspace } from '@weir/shared/tenancy';
import { partitionOf } from '../append/appender';
import { type GoneRows, KnownRows } from '../append/known-rows';
import { SegmentWriter } from '../append/segment-writer';
import { scopeOfRows, sealRows } from '../rows/draft';
import { keepMarks, openSummary } from '../usage/summary';
import { cutSegment } from './cut-segment';

/** Some of a segment's rows. */
export interface Cut {
  partition: number;
  seq: number;
  /** By their places in the index. Left out for all of them. */
  scopes?: number[];
}

/** A segment as the table has it. */
interface Stored {
  sessionKey: string;
  bytes: number;
  key: Buffer;
  sealedIndex: Buffer;
  body: Buffer;
  sealedUsage: Buffer;
}

interface Removed {
  sessionKey: string;
  source: string;
  ids: string[];
  anchors: string[];
}

const THE_PARTITION = 'workspace_id = tenancy.tenant() AND partition = $1';

/** The one way out of the store, for erasure and retention. What is gone already is passed over. */
@Injectable()
export class RowRemover {
  constructor(
    private readonly dataKey: DataKey,
    private readonly writer: SegmentWriter,
    private readonly knownRows: KnownRows,
  ) {}

  /** Removes whole sessions, and the runs that they are, as if they had never been. */
  async removeSessions(tx: Transaction, workspace: Workspace, sessionKeys: string[]): Promise<void> {
    if (sessionKeys.length === 0) return;
    await this.lockSessions(tx, workspace, sessionKeys);
    for (const table of ['agentenv_run_details', 'segments', 'sessions']) {
      await tx.query(
        `DELETE FROM capture.${table} WHERE workspace_id = tenancy.tenant() AND session_key = ANY($1)`,
        [sessionKeys],
      );
    }
    await this.knownRows.forget(tx, sessionKeys);
  }

  /** Removes whole sessions. They may begin anew, but the rows that they had are ignored if they come again. */
  async expireSessions(tx: Transaction, workspace: Workspace, sessionKeys: string[]): Promise<void> {
    await this.lockSessions(tx, workspace, sessionKeys);
    // One at a time, because a run can have any number of rows.
    for (const sessionKey of sessionKeys) {
      const fingerprints = await this.knownRows.allErased(tx, [sessionKey]);
      await this.removeSessions(tx, workspace, [sessionKey]);
      await this.knownRows.save(tx, fingerprints);
    }
  }

  /**
   * Removes rows for good: sent or imported again, they are ignored. Survivors are sealed under a new key,
   * which leaves the log's copy unreadable. Not for a run's segments, whose traces point at lines.
   * The segments are in memory together, so give a page at a time.
   */
  async removeRows(tx: Transaction, cuts: Cut[]): Promise<{ rows: number; sessionKeys: string[] }> {
    const partitions = [...new Set(cuts.map(({ partition }) => partition))];
    await this.writer.lock(tx, partitions);
    const gone: GoneRows = new Map();
    let rows = 0;
    for (const partition of partitions) {
      const ofPartition = cuts.filter((cut) => cut.partition === partition);
      for (const removed of await this.cut(tx, partition, ofPartition)) {
        const lists = gone.get(removed.sessionKey) ?? [];
        gone.set(removed.sessionKey, lists);
        lists.push(removed);
        rows += removed.ids.length;
      }
    }
    await this.knownRows.erase(tx, gone);
    return { rows, sessionKeys: [...gone.keys()] };
  }

  /** Keeps appends and run commands out until the transaction ends. */
  lockSessions(tx: Transaction, workspace: Workspace, sessionKeys: string[]): Promise<void> {
    return this.writer.lock(
      tx,
      sessionKeys.map((key) => partitionOf(key, workspace)),
    );
  }

  /** Only a segment that keeps some rows takes a statement of its own. */
  private async cut(tx: Transaction, partition: number, cuts: Cut[]): Promise<Removed[]> {
    const segments = await this.read(tx, partition, cuts);
    const removed: Removed[] = [];
    const emptied: number[] = [];
    let freedBytes = 0;
    for (const { seq, scopes } of cuts) {
      const found = segments.get(seq);
      if (!found) continue;
      const before = openIndex(found.key, found.sealedIndex);
      const goes = (scope: number): boolean => scopes?.includes(scope) ?? true;
      const body = await openBody(found.key, found.body, found.bytes);
      const { index, lines, rows, ids, anchors } = cutSegment(before, body, goes);
      if (ids.length === 0) continue;

      removed.push({ sessionKey: found.sessionKey, source: index.source, ids, anchors });
      freedBytes += found.bytes;
      if (rows === 0) {
        emptied.push(seq);
        continue;
      }
      const keeps = scopeOfRows(before).map((scope) => !goes(scope));
      const marks = keepMarks(openSummary(found.key, found.sealedUsage), keeps);
      const sealed = await sealRows(index, rows, lines, marks);
      freedBytes -= sealed.bytes;
      await tx.query(
        `UPDATE capture.segments SET rows = $3, bytes = $4, wrapped_key = $5, sealed_index = $6, body = $7,
           sealed_usage = $8 WHERE ${THE_PARTITION} AND seq = $2`,
        [
          ...[partition, seq, rows, sealed.bytes],
          this.dataKey.seal(tx.workspaceId, SEGMENT_KEY, sealed.key),
          sealIndex(sealed.key, index),
          sealed.body,
          sealed.usage ?? null,
        ],
      );
    }
    await tx.query(`DELETE FROM capture.segments WHERE ${THE_PARTITION} AND seq = ANY($2)`, [
      partition,
      emptied,
    ]);
    await tx.query(`UPDATE capture.usage SET bytes = greatest(bytes - $2, 0) WHERE ${THE_PARTITION}`, [
      partition,
      freedBytes,
    ]);
    return removed;
  }

  private async read(tx: Transaction, partition: number, cuts: Cut[]): Promise<Map<number, Stored>> {
    const found = await tx.binaryRows(
      `SELECT seq, session_key, bytes, wrapped_key, sealed_index, body, coalesce(sealed_usage, '')
       FROM capture.segments WHERE workspace_id = tenancy.tenant() AND partition = ${BigInt(partition)}
         AND seq = ANY('{${cuts.map(({ seq }) => BigInt(seq)).join()}}')`,
    );
    return new Map(
      found.map(([seq, sessionKey, bytes, wrappedKey, sealedIndex, body, sealedUsage]) => [
        Number(seq!.readBigInt64BE()),
        {
          sessionKey: sessionKey!.toString(),
          bytes: bytes!.readInt32BE(),
          key: this.dataKey.unseal(tx.workspaceId, SEGMENT_KEY, wrappedKey!),
          sealedIndex: sealedIndex!,
          body: body!,
          sealedUsage: sealedUsage!,
        },
      ]),
    );
  }
}
