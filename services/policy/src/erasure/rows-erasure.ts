import { Injectable } from '@nestjs/common';
import type { ErasureRecord, ErasureTarget } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import {
  FORGET_ACTOR,
  FORGET_NOTES,
  REMOVE_ROWS,
  SCRUB_SESSIONS,
  TIDY_SIGHTINGS,
} from '@weir/shared/contracts/questions';
import { SERVICES } from '@weir/shared/contracts/routes';
import { Questions } from '@weir/shared/platform/questions';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Fence } from '../rules/fence';
import { PolicyStore } from '../rules/policy-store';
import { ActorTokens } from './actor-tokens';
import { ErasureStore } from '../erasure-records/erasure-store';
import { erasureIdOf } from './preview-id';
import type { Confirmed, Erasure, Progress, RowsStage } from '../erasure-records/progress';
import { addToRecord, type KeptRecord, NOTHING_ERASED } from '../erasure-records/record';
import { RowsSurvey } from './rows-survey';

@Injectable()
export class RowsErasure {
  constructor(
    private readonly database: Database,
    private readonly erasures: ErasureStore,
    private readonly policies: PolicyStore,
    private readonly survey: RowsSurvey,
    private readonly tokens: ActorTokens,
    private readonly fence: Fence,
    private readonly questions: Questions,
  ) {}

  /** Writes the tombstone. From its commit until the rows are gone, no delivery of the workspace gets a lease. */
  async begin(caller: Caller, target: ErasureTarget, fingerprint: string, previewId?: string): Promise<void> {
    const { workspace, actor } = caller;
    const id = erasureIdOf(fingerprint, previewId);
    const confirmed =
      previewId === undefined ? undefined : await this.survey.confirm(workspace, target, previewId);
    const openDirectories = await this.survey.openDirectories(workspace, target);
    await this.database.transaction(workspace.id, async (tx) => {
      await this.policies.lock(tx);
      await caller.key?.note(tx, { erasure: id });
      if (await this.erasures.has(tx, id)) return;
      const { version } = await this.policies.decideIn(tx, () => [
        { type: 'erasure-begun', id, kind: target.kind, actor },
      ]);
      const loss = target.kind === 'actor' ? await this.tokens.revokeAs(tx, caller, target.target) : {};
      await this.erasures.add(tx, id, target.kind, fingerprint, {
        next: { stage: 'fence', workspace, target, confirmed, version },
        record: addToRecord(NOTHING_ERASED, { ...loss, openDirectories }),
      });
    });
  }

  async advance({ id, begunAt }: Erasure, { next, record }: Progress<RowsStage>): Promise<Progress> {
    const { workspace, target, confirmed } = next;
    const of = { workspace, target, confirmed };
    switch (next.stage) {
      case 'fence':
        await this.fence.waitForLeasesBefore(workspace.id, next.version);
        return { next: { ...of, stage: 'recall', after: 0 }, record };
      case 'recall': {
        // This comes first, while the sessions' facts are whole and the removal log has only earlier removals.
        const [after, more] = await this.survey.findRemoved(workspace, target, next.after);
        return {
          next: after === undefined ? { ...of, stage: 'find' } : { ...next, after },
          record: addToRecord(record, more),
        };
      }
      case 'find': {
        // A session or run is erased whole, including rows that arrived after the erasure began.
        const isWhole = target.kind === 'session' || target.kind === 'run';
        const bounds = isWhole ? {} : { until: begunAt, through: confirmed?.through };
        // The findings are saved before the removal, because afterwards they could not be worked out.
        const [found, more] = await this.survey.find(workspace, target, { ...bounds, after: next.after });
        if (!found.next) return { next: { ...of, stage: 'scrub', after: '' }, record };
        if (found.cuts.length + found.runs.length === 0)
          return { next: { ...next, after: found.next }, record: addToRecord(record, more) };
        const matches = { cuts: found.cuts, runs: found.runs };
        return {
          next: { ...of, stage: 'remove', matches, after: found.next },
          record: addToRecord(record, more),
        };
      }
      case 'remove':
        await this.questions.ask(REMOVE_ROWS, { workspace, target, ...next.matches });
        return { next: { ...of, stage: 'find', after: next.after }, record };
      case 'scrub': {
        // A run forwarded by another Weir is only rows here, so it is erased as a session.
        const asSession = target.kind === 'run' && record.erased.rows! > 0;
        const question = { workspace, target: asSession ? { ...target, kind: 'session' as const } : target };
        const after = await this.questions.ask(SCRUB_SESSIONS, {
          ...question,
          isRun: asSession,
          after: next.after,
        });
        return { next: after === undefined ? { ...of, stage: 'release' } : { ...next, after }, record };
      }
      case 'release':
        // This raises the version again, so a batch that was opened before the removal gets no lease either.
        await this.policies.decide(workspace.id, ({ erasing }) =>
          erasing.includes(id) ? [{ type: 'erasure-applied', id, erased: record.erased }] : [],
        );
        return { next: { ...of, stage: 'forget' }, record: lateApart(record, confirmed) };
      case 'forget':
        return {
          next: { stage: 'purge' },
          record: addToRecord(record, await this.forget(workspace, target)),
        };
    }
  }

  private async forget(
    workspace: Workspace,
    { kind, target }: ErasureTarget,
  ): Promise<Partial<ErasureRecord>> {
    const actor = kind === 'actor' ? target : undefined;
    let loss = {};
    if (actor !== undefined) {
      loss = await this.database.transaction(workspace.id, (tx) => this.tokens.hideOwner(tx, actor));
      for (const service of SERVICES) await this.questions.ask(FORGET_ACTOR[service], { workspace, actor });
    }
    await this.questions.ask(TIDY_SIGHTINGS, { workspace });
    await this.questions.ask(FORGET_NOTES.exporter, { workspace });
    return { ...loss, erased: await this.questions.ask(FORGET_NOTES.capture, { workspace, actor }) };
  }
}

/** Reports separately the rows that reached a session or run after its preview was confirmed. */
function lateApart(record: KeptRecord, confirmed: Confirmed | undefined): KeptRecord {
  const dropped = confirmed ? record.erased.rows! - confirmed.rows : 0;
  if (dropped <= 0) return record;
  return addToRecord(
    { ...record, erased: { ...record.erased, rows: confirmed!.rows } },
    { late: { dropped } },
  );
}
