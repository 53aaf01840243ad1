import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/database';
import { openBody, placesHeld } from '@weir/shared/segments';
import type { Workspace } from '@weir/shared/tenancy';
import { partitionOf } from '../append/appender';
import { type GoneRows, KnownRows } from '../append/known-rows';
import { type Replacement, SegmentRewriter } from '../append/segment-rewriter';
import { SegmentWriter } from '../append/segment-writer';
import { scopeOfRows, sealRows } from '../rows/draft';
import { keepMarks, openSummary } from '../usage/summary';
import { cutSegment } from './cut-segment';
import { type Leaving, RemovalLog } from './removal-log';

/** Some of a segment's rows. */
export interface Cut {
  partition: number;
  seq: number;
  /** By their places in the index. Left out for all of them, which is how rows expire. */
  scopes?: number[];
}

interface Removed {
  sessionKey: string;
  source: string;
  ids: string[];
  anchors: string[];
}

/** The one way out of the store, for erasure and retention. What is gone already is passed over. */
@Injectable()
export class RowRemover {
  constructor(
    private readonly rewriter: SegmentRewriter,
    private readonly writer: SegmentWriter,
    private readonly knownRows: KnownRows,
    private readonly log: RemovalLog,
  ) {}

  /** Removes whole sessions, and the runs that they are, as if they had never been. */
  async removeSessions(
    tx: Transaction,
    workspace: Workspace,
    sessionKeys: string[],
    isErasure = true,
  ): Promise<void> {
    if (sessionKeys.length === 0) return;
    await this.lockSessions(tx, workspace, sessionKeys);
    for (const table of ['agentenv_run_details', 'sessions']) {
      await tx.query(
        `DELETE FROM capture.${table} WHERE workspace_id = tenancy.tenant() AND session_key = ANY($1)`,
        [sessionKeys],
      );
    }
    await this.log.add(tx, await this.rewriter.deleteSessions(tx, sessionKeys), isErasure);
    await this.knownRows.forget(tx, sessionKeys);
  }

  /** Removes whole sessions. They may begin anew, but the rows that they had are ignored if they come again. */
  async expireSessions(tx: Transaction, workspace: Workspace, sessionKeys: string[]): Promise<void> {
    await this.lockSessions(tx, workspace, sessionKeys);
    // One at a time, because a run can have any number of rows.
    for (const sessionKey of sessionKeys) {
      const fingerprints = await this.knownRows.allErased(tx, [sessionKey]);
      await this.removeSessions(tx, workspace, [sessionKey], false);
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

  private async cut(tx: Transaction, partition: number, cuts: Cut[]): Promise<Removed[]> {
    const named = new Map(cuts.map(({ seq, scopes }) => [seq, scopes && new Set(scopes)]));
    const removed: Removed[] = [];
    const replacements: Replacement[] = [];
    const leaving: Leaving[] = [];
    for (const before of await this.rewriter.read(tx, partition, [...named.keys()])) {
      const scopes = named.get(before.seq);
      // The cut may have been found before an upgrade split its scopes.
      const goes = (scope: number): boolean =>
        !scopes || placesHeld(before.index, scope).some((place) => scopes.has(place));
      const body = await openBody(before.key, before.body, before.bytes);
      const { index, lines, rows, ids, anchors } = cutSegment(before.index, body, goes);
      if (ids.length === 0) continue;

      removed.push({ sessionKey: before.sessionKey, source: index.source, ids, anchors });
      leaving.push({ ...before, partition, goes });
      const keeps = scopeOfRows(before.index).map((scope) => !goes(scope));
      const marks = keepMarks(openSummary(before.key, before.usage), keeps);
      replacements.push([before, rows === 0 ? undefined : await sealRows(index, rows, lines, marks)]);
    }
    await this.rewriter.replace(tx, partition, replacements);
    await this.log.add(
      tx,
      leaving,
      cuts.every(({ scopes }) => scopes),
    );
    return removed;
  }
}
