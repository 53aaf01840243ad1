import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ErasurePreview, ErasureRecord } from '@weir/shared/contracts/api';
import { Database, NO_WORKSPACE, type Transaction } from '@weir/shared/platform/database';
import {
  COUNT_TABLES,
  EMPTY_TABLES,
  HAND_OVER,
  LIST_COPIES,
  STOP_SINKS,
} from '@weir/shared/contracts/questions';
import { ErasureCleanup } from '@weir/shared/platform/erasure-cleanup';
import { RowLog } from '@weir/shared/platform/row-log';
import { SERVICES } from '@weir/shared/contracts/routes';
import { Questions } from '@weir/shared/platform/questions';
import { ERASED_ACTOR } from '@weir/shared/tenancy/workspaces';
import { HOME_WORKSPACE, type Workspace } from '@weir/shared/contracts/workspace';
import { Fence } from '../rules/fence';
import { changeSettings, listRules, setRule } from '../rules/policy';
import { PolicyStore } from '../rules/policy-store';
import { Workspaces } from '../workspaces/workspaces';
import { CopyNotes } from './copy-notes';
import { ErasureStore } from '../erasure-records/erasure-store';
import { checkUnchanged, erasureIdOf, previewIdOf } from './preview-id';
import type { Progress, WorkspaceStage } from '../erasure-records/progress';
import { addToRecord, NOTHING_ERASED } from '../erasure-records/record';

@Injectable()
export class WorkspaceErasure {
  constructor(
    private readonly database: Database,
    private readonly erasures: ErasureStore,
    private readonly policies: PolicyStore,
    private readonly workspaces: Workspaces,
    private readonly notes: CopyNotes,
    private readonly fence: Fence,
    private readonly questions: Questions,
    private readonly log: RowLog,
    private readonly cleanup: ErasureCleanup,
  ) {}

  async preview(workspace: Workspace): Promise<ErasurePreview> {
    // Count before the survey, so that a row which the survey misses makes the confirmation fail.
    const appended = await this.database.transaction(NO_WORKSPACE, (tx) => appendedTo(tx, workspace));
    const record = await this.survey(workspace);
    return { ...record, previewId: previewIdOf(shownOf(workspace, record, appended)) };
  }

  private async survey(workspace: Workspace): Promise<ErasureRecord> {
    let record = addToRecord(NOTHING_ERASED, { incomplete: await this.notes.incomplete(workspace) });
    for (const service of SERVICES) {
      record = addToRecord(record, {
        erased: await this.questions.ask(COUNT_TABLES[service], { workspace }),
      });
    }
    const rules = listRules((await this.policies.load(workspace.id)).state).length;
    for (let skip = 0; ;) {
      const { sinks, ...page } = await this.questions.ask(LIST_COPIES, { workspace, skip });
      record = addToRecord(record, page);
      skip += page.copies.length;
      if (page.copies.length > 0) continue;
      // The receipts table also has wholly withheld ranges, so count the copies instead.
      const { receipts, ...erased } = record.erased;
      const stays = workspace.name === HOME_WORKSPACE;
      const more = { receipts: record.copies.length, sinks, rules: stays ? 0 : rules, workspace: 1 };
      return (await this.notes.locate(workspace, [addToRecord({ ...record, erased }, { erased: more })]))[0]!;
    }
  }

  /** Writes the tombstone, after which the database refuses every write to the workspace, leases included. */
  async begin(
    workspace: Workspace,
    fingerprint: string,
    previewId?: string,
    keptSuccessorId?: string,
  ): Promise<void> {
    const record = previewId === undefined ? undefined : await this.survey(workspace);
    const successorId = workspace.name === HOME_WORKSPACE ? (keptSuccessorId ?? randomUUID()) : undefined;
    await this.database.transaction(NO_WORKSPACE, async (tx) => {
      if (!(await this.workspaces.close(tx, workspace))) return;
      // Closing waited for all writes and blocks new ones, so this check is final. Throwing undoes the closing.
      if (record) checkUnchanged(previewId!, shownOf(workspace, record, await appendedTo(tx, workspace)));
      await this.erasures.add(tx, erasureIdOf(fingerprint, previewId), 'workspace', fingerprint, {
        next: { stage: 'survey', workspace, successorId },
        record: NOTHING_ERASED,
      });
    });
    this.workspaces.announce();
  }

  async advance({ next, record }: Progress<WorkspaceStage>): Promise<Progress> {
    const { workspace, successorId } = next;
    const of = { workspace, successorId };
    switch (next.stage) {
      case 'survey':
        await this.fence.waitForLeasesBefore(workspace.id, Number.MAX_SAFE_INTEGER);
        return { next: { ...of, stage: 'hand-over', after: '' }, record: await this.survey(workspace) };
      case 'hand-over': {
        const after = successorId && (await this.handOver(workspace, successorId, next.after));
        return { next: after === undefined ? { ...of, stage: 'stop' } : { ...next, after }, record };
      }
      case 'stop': {
        // A group can be forgotten only when every replica's runner has left it.
        const groups = await this.questions.ask(STOP_SINKS, { workspace });
        await Promise.all(groups.map((group) => this.log.forget(group)));
        return { next: { ...of, stage: 'empty', service: 0 }, record };
      }
      case 'empty': {
        const { isEmpty } = await this.questions.ask(EMPTY_TABLES[SERVICES[next.service]!], { workspace });
        const service = next.service + Number(isEmpty);
        return {
          next: service < SERVICES.length ? { ...next, service } : { ...of, stage: 'retire' },
          record,
        };
      }
      case 'retire':
        // Once the name is free, topics of that name may belong to a new workspace.
        if (await this.workspaces.holdsName(workspace)) await this.cleanup.removeTopics(workspace);
        await this.workspaces.retire(workspace, successorId);
        this.workspaces.announce();
        return { next: { stage: 'purge' }, record };
    }
  }

  /** Copies the rules to the home workspace's successor, which reads the same machine, so nothing turns public. */
  private async handOver(
    workspace: Workspace,
    successorId: string,
    after: string,
  ): Promise<string | undefined> {
    if (after === '') {
      const { state: old } = await this.policies.load(workspace.id);
      await this.policies.decide(successorId, (policy) => [
        ...changeSettings(policy, { default: old.default, redact: old.redact }, ERASED_ACTOR),
        ...listRules(old).flatMap((rule) => setRule(policy, rule, ERASED_ACTOR)),
      ]);
    }
    return this.questions.ask(HAND_OVER, { workspace, successorId, after });
  }
}

async function appendedTo(tx: Transaction, { id }: Workspace): Promise<number> {
  const sql = "SELECT count FROM tenancy.count_in_each($1, 'SELECT tenancy.appended_segments()')";
  return (await tx.query<{ count: number }>(sql, [[id]]))[0]!.count;
}

/** The input to the preview's id. Receipts and the audit trail are left out, because they grow by themselves. */
function shownOf({ id }: Workspace, { erased }: ErasureRecord, appended: number): unknown {
  return [id, appended, erased.credential_vault, erased.rules, erased.sinks, erased.tokens];
}
