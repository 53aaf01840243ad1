import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/platform/database';
import {
  deleteFacts,
  type FactsBySession,
  partKeyOf,
  partsOf,
  runPartOf,
  sessionKeyIn,
} from '@weir/shared/store/sessions';
import { placesHeld } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { type GoneRows, KnownRows } from '../../store/append/known-rows';
import {
  partitionOf,
  RemovalLog,
  type Replacement,
  type RowsToRemove,
  SegmentRewriter,
  SegmentWriter,
} from '@weir/shared/store/tables';
import { forgetDamageTo, type SegmentId } from '@weir/shared/store/damage';
import { Senders } from '../../store/append/senders';
import { DamagedRemover } from '../damage/damaged-remover';
import { scopeOfRows, sealRows } from '../../rows/drafts/draft';
import { keepMarks, openSummary } from '../../rows/usage/summary';
import { cutSegment } from './cut-segment';

export interface Cut extends SegmentId {
  /** Positions in the index. Left out to remove all rows, as expiry does. */
  scopes?: number[];
  isWhole?: true;
  isLoss?: true;
}

interface Removed {
  partKey: string;
  source: string;
  ids: string[];
  anchors: string[];
  digests: string[];
}

/** The only way that rows leave the store, for erasure and retention. Rows that are already gone are skipped. */
@Injectable()
export class RowRemover {
  constructor(
    private readonly rewriter: SegmentRewriter,
    private readonly writer: SegmentWriter,
    private readonly knownRows: KnownRows,
    private readonly senders: Senders,
    private readonly log: RemovalLog,
    private readonly damaged: DamagedRemover,
  ) {}

  /**
   * Removes whole parts of sessions, with their runs and key lists. The caller replaces their facts. `facts` must cover
   * all parts of the sessions, and be read under their locks.
   */
  async removeParts(tx: Transaction, partKeys: string[], facts: FactsBySession): Promise<void> {
    if (partKeys.length === 0) return;
    const going = new Set(partKeys);
    const sessionKeys = [...new Set(partKeys.map(sessionKeyIn))];
    await tx.query(
      'DELETE FROM capture.agentenv_run_details WHERE workspace_id = tenancy.tenant() AND session_key = ANY($1)',
      [sessionKeys.filter((key) => going.has(runPartOf(key, facts)))],
    );
    // A segment whose index is damaged goes with its session's last part.
    const segments = (await this.rewriter.list(tx, sessionKeys)).filter(({ index, sessionKey }) =>
      index
        ? going.has(partKeyOf(index, () => sessionKey))
        : partsOf(sessionKey, facts).every((key) => going.has(key)),
    );
    await this.rewriter.delete(tx, segments);
    await this.log.add(tx, segments);
    await this.knownRows.forget(tx, partKeys);
    await forgetDamageTo(tx, partKeys);
  }

  /** Like `removeParts`, but the rows are also ignored if any sender sends them again. */
  async removePartsForGood(tx: Transaction, partKeys: string[], facts: FactsBySession): Promise<void> {
    // One at a time, because a run can have any number of rows.
    for (const partKey of partKeys) {
      const fingerprints = await this.knownRows.allErased(tx, [partKey]);
      await this.removeParts(tx, [partKey], facts);
      await this.knownRows.save(tx, fingerprints);
    }
  }

  /** Removes the runs with these session keys. Unlike after an erasure, their ids can be used again. */
  async expireSessions(tx: Transaction, workspace: Workspace, sessionKeys: string[]): Promise<void> {
    await this.lockSessions(tx, workspace, sessionKeys);
    const facts = await this.senders.readParts(tx, sessionKeys);
    const partKeys = sessionKeys.map((key) => runPartOf(key, facts));
    await this.removePartsForGood(tx, partKeys, facts);
    await deleteFacts(tx, partKeys);
    // Keep an empty first part where it lists other parts.
    const listing = partKeys.filter((key) => facts.get(key)?.part?.guests);
    await this.writer.saveFacts(
      tx,
      new Map(
        listing.map((key) => [key, { session: '', places: [], origins: [], part: facts.get(key)!.part }]),
      ),
    );
  }

  /**
   * Removes rows for good: if sent or imported again, they are ignored. The remaining rows get a new key, which makes
   * the log's copy unreadable. Not for a run's segments, whose traces point at lines. All the segments are held in
   * memory, so give a page at a time. The returned `sessionKeys` are part keys.
   */
  async removeRows(tx: Transaction, cuts: Cut[]): Promise<{ rows: number; sessionKeys: string[] }> {
    const partitions = [...new Set(cuts.map(({ partition }) => partition))];
    await this.writer.lock(tx, partitions);
    const gone: GoneRows = new Map();
    const unread = new Set(cuts);
    let rows = 0;
    for (const partition of partitions) {
      const ofPartition = cuts.filter((cut) => cut.partition === partition);
      for (const removed of await this.cut(tx, partition, ofPartition, unread)) {
        const lists = gone.get(removed.partKey) ?? [];
        gone.set(removed.partKey, lists);
        lists.push(removed);
        rows += removed.ids.length;
      }
    }
    await this.knownRows.erase(tx, gone);
    const whole = await this.damaged.remove(tx, [...unread]);
    return { rows: rows + whole.rows, sessionKeys: [...gone.keys(), ...whole.partKeys] };
  }

  /** Keeps appends and run commands out until the transaction ends. */
  lockSessions(tx: Transaction, workspace: Workspace, sessionKeys: string[]): Promise<void> {
    return this.writer.lock(
      tx,
      sessionKeys.map((key) => partitionOf(key, workspace)),
    );
  }

  /** Applies the cuts whose segments open, and deletes those cuts from `unread`. */
  private async cut(tx: Transaction, partition: number, cuts: Cut[], unread: Set<Cut>): Promise<Removed[]> {
    const named = new Map(cuts.map((cut) => [cut.seq, cut]));
    const removed: Removed[] = [];
    const replacements: Replacement[] = [];
    const toRemove: RowsToRemove[] = [];
    for await (const [before, body] of this.rewriter.open(tx, partition, [...named.keys()])) {
      const cut = named.get(before.seq)!;
      unread.delete(cut);
      const scopes = cut.isWhole ? undefined : cut.scopes && new Set(cut.scopes);
      // The cut may have been found before an upgrade split its scopes.
      const goes = (scope: number): boolean =>
        !scopes || placesHeld(before.index, scope).some((place) => scopes.has(place));
      const { index, lines, rows, ids, anchors, digests } = cutSegment(before.index, body, goes);
      if (ids.length === 0) continue;

      removed.push({
        partKey: partKeyOf(index, () => before.sessionKey),
        source: index.source,
        ids,
        anchors,
        digests,
      });
      toRemove.push({ ...before, partition, goes });
      const keeps = scopeOfRows(before.index).map((scope) => !goes(scope));
      const marks = keepMarks(openSummary(before.key, before.usage), keeps);
      replacements.push([before, rows === 0 ? undefined : await sealRows(index, rows, lines, marks)]);
    }
    await this.rewriter.replace(tx, partition, replacements);
    await this.log.add(tx, toRemove);
    return removed;
  }
}
