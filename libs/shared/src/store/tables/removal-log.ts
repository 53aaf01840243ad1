import { Injectable } from '@nestjs/common';
import type { ErasureTarget } from '../../contracts/api';
import { type Database, MINE, type Transaction } from '../../platform/database';
import type { RemovedRows } from '../../contracts/questions';
import { partKeyOf } from '../sessions';
import { DataKey } from '../../platform/sealing';
import { placesHeld, rowsByScope, RUN_SOURCE, type SegmentIndex } from '../segments';
import type { Workspace } from '../../contracts/workspace';
import type { SegmentId } from '../damage';

const PAGE_REMOVALS = 2000;

/** A run is erased whole, so all its rows match an actor if any step does. */
const NEXT_PAGE = `
  SELECT id, partition, seq, places,
    session_key AS "sessionKey", has_summary AS "hasSummary",
    CASE $1 WHEN 'session' THEN session_mark = $2 WHEN 'run' THEN session_mark = $2 AND is_run
      WHEN 'actor' THEN actor_mark = $2 OR (is_run AND session_key IN (
        SELECT session_key FROM capture.removals WHERE ${MINE} AND is_run AND actor_mark = $2))
    END AS "isTarget"
  FROM capture.removals WHERE ${MINE} AND id > $3 ORDER BY id LIMIT ${PAGE_REMOVALS}`;

/** Rows that are leaving a segment. */
export interface RowsToRemove extends SegmentId {
  /** Left out if the index is damaged. */
  index?: SegmentIndex;
  /** Which scopes are removed. Left out when all are. */
  goes?: (scope: number) => boolean;
}

/** The nullable members are null if the segment's index could not be read. */
export interface Removal extends RemovedRows {
  /** The key of the sender's part. */
  sessionKey: string | null;
  hasSummary: boolean | null;
  /** Also null for the erasure of a directory, since the log keeps no directories. */
  isTarget: boolean | null;
}

/** Where removed rows were, so that a later erasure can list their copies. Names are kept only as fingerprints. */
@Injectable()
export class RemovalLog {
  constructor(private readonly dataKey: DataKey) {}

  /** Their partitions must be locked. */
  async add(tx: Transaction, toRemove: RowsToRemove[]): Promise<void> {
    if (toRemove.length === 0) return;
    const mark = this.marker(tx.workspaceId);
    const removals = toRemove.map(({ partition, seq, index, goes = (): boolean => true }) => {
      if (!index) return { partition, seq };
      const scopes = rowsByScope(index).flatMap((rows, scope) => (rows > 0 && goes(scope) ? scope : []));
      return {
        partition,
        seq,
        places: scopes.map((scope) => placesHeld(index, scope)),
        session_key: partKeyOf(index),
        session_mark: mark('session', index.session),
        actor_mark: mark('actor', index.actor),
        has_survivors: index.runs.some(([scope]) => !goes(scope)),
        is_run: index.source === RUN_SOURCE,
        has_summary: scopes.some((scope) => index.scopes[scope]!.summarises !== undefined),
      };
    });
    const columns = 'partition, seq, places, session_key, session_mark, actor_mark, is_run, has_summary';
    await tx.query(
      `INSERT INTO capture.removals (has_survivors, ${columns})
       SELECT coalesce(has_survivors, false), ${columns} FROM json_populate_recordset(NULL::capture.removals, $1)`,
      [JSON.stringify(removals)],
    );
  }

  page(tx: Transaction, { kind, target }: ErasureTarget, after: number): Promise<Removal[]> {
    const mark = this.marker(tx.workspaceId)(kind === 'actor' ? kind : 'session', target);
    return tx.query<Removal>(NEXT_PAGE, [kind, mark, after]);
  }

  private marker(workspaceId: string): (kind: 'session' | 'actor', name: string) => string {
    const fingerprint = this.dataKey.fingerprinter(workspaceId, 'removal');
    // A session's id is compared as a rule compares it.
    return (kind, name) =>
      fingerprint(JSON.stringify([kind, kind === 'session' ? name.trim().toLowerCase() : name])).slice(0, 32);
  }
}

/** The partition's newest entry, or 0. Rows that are read after this lack all up to it. */
export async function lastRemovalIn(
  database: Database,
  workspace: Workspace,
  partition: number,
): Promise<number> {
  const sql = `SELECT id FROM capture.removals WHERE ${MINE} AND partition = $1 ORDER BY id DESC LIMIT 1`;
  return (await database.query<{ id: number }>(workspace.id, sql, [partition]))[0]?.id ?? 0;
}
