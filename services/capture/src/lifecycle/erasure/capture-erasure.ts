import { Injectable } from '@nestjs/common';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { Database, MINE } from '@weir/shared/platform/database';
import {
  type Counts,
  FIND_REMOVED,
  FIND_ROWS,
  FORGET_NOTES,
  HAND_OVER,
  LIST_DIRECTORIES,
  type Matches,
  NAME_SESSIONS,
  REMOVE_ROWS,
  SCRUB_SESSIONS,
} from '@weir/shared/contracts/questions';
import { ImportLatch } from '@weir/shared/store/imports';
import { IndexCache } from '@weir/shared/store/catalog';
import { lookupKey } from '@weir/shared/platform/sealing';
import { Answers } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { TrajectoryMemory } from '../../intake/atif/trajectory-memory';
import { DamageFinder } from './damage-finder';
import { Upgrades } from '../upgrade/upgrades';
import { RemovalFinder } from './removal-finder';
import { RowRemover } from './row-remover';
import { SessionScrubber } from './session-scrubber';

/** Readers' cursors name sessions and paths. A file with no cursor is read from its start when it next grows. */
const FORGET = `
  WITH cursors AS (
    UPDATE capture.files SET sealed_cursor = NULL, sealed_wait = NULL
    WHERE ${MINE} AND (sealed_cursor IS NOT NULL OR sealed_wait IS NOT NULL)
  ), replies AS (
    DELETE FROM capture.agentenv_protocol_idempotency
    WHERE ${MINE} AND claim IS NULL AND (may_hold_text OR actor_key = $1) RETURNING 1
  ), baselines AS (
    DELETE FROM capture.agentenv_human_baseline_sessions WHERE ${MINE} AND actor_key = $1 RETURNING id
  )
  SELECT (SELECT count(*) FROM replies) AS protocol_idempotency, (SELECT count(*) FROM baselines) AS human_baseline_session,
    (SELECT count(*) FROM capture.agentenv_human_baseline_consent_events
     WHERE ${MINE} AND session_id IN (TABLE baselines)) AS human_baseline_consent_event`;

@Injectable()
export class CaptureErasure {
  constructor(
    private readonly database: Database,
    private readonly remover: RowRemover,
    private readonly scrubber: SessionScrubber,
    private readonly latch: ImportLatch,
    private readonly indexCache: IndexCache,
    private readonly upgrades: Upgrades,
    finder: DamageFinder,
    removals: RemovalFinder,
    trajectories: TrajectoryMemory,
    answers: Answers,
  ) {
    answers.on(FIND_ROWS, ({ workspace, target, ...search }) =>
      // Between imports, because a title must be judged by the whole of its file.
      latch.runExclusive(() => finder.find(workspace, target, search)),
    );
    answers.on(FIND_REMOVED, ({ workspace, target, after }) => removals.find(workspace.id, target, after));
    answers.on(REMOVE_ROWS, ({ workspace, target, ...matches }) => this.remove(workspace, target, matches));
    answers.on(SCRUB_SESSIONS, ({ workspace, target, after, isRun }) =>
      scrubber.scrub(workspace, target, after, isRun),
    );
    answers.on(HAND_OVER, async ({ workspace, successorId, after }) => {
      if (after === '') await trajectories.handOver(workspace.id, successorId);
      return scrubber.handOver(workspace, successorId, after);
    });
    answers.on(NAME_SESSIONS, ({ workspace, keys }) => scrubber.namesOf(workspace.id, keys));
    answers.on(LIST_DIRECTORIES, ({ workspace }) => scrubber.directories(workspace.id));
    answers.on(FORGET_NOTES.capture, ({ workspace, actor }) => this.forgetNotes(workspace, actor));
  }

  private async remove(
    workspace: Workspace,
    { kind }: ErasureTarget,
    { cuts, runs }: Matches,
  ): Promise<void> {
    // Two transactions, so that each takes its partitions' locks in ascending order.
    await this.database.transaction(workspace.id, (tx) => this.scrubber.eraseRuns(tx, workspace, runs));
    await this.database.transaction(workspace.id, async (tx) => {
      const { sessionKeys } = await this.remover.removeRows(tx, cuts);
      if (kind === 'actor') await this.scrubber.markStale(tx, sessionKeys);
    });
    await this.upgrades.resume(workspace);
  }

  /** Waits for any import that is under way, which would save its cursors again. */
  private forgetNotes(workspace: Workspace, actor: string | undefined): Promise<Counts> {
    this.indexCache.forget(workspace.id);
    const actorKey = actor === undefined ? null : lookupKey(actor);
    return this.latch.runExclusive(
      async () => (await this.database.query<Counts>(workspace.id, FORGET, [actorKey]))[0]!,
    );
  }
}
