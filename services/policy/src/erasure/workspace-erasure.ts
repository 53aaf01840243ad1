import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ErasureRecord } from '@weir/shared/api';
import { Database, NO_WORKSPACE } from '@weir/shared/database';
import {
  COUNT_TABLES,
  EMPTY_TABLES,
  HAND_OVER,
  LIST_COPIES,
  Residue,
  STOP_SINKS,
} from '@weir/shared/erasure';
import { Log } from '@weir/shared/log';
import { SERVICES } from '@weir/shared/routes';
import { Switchboard } from '@weir/shared/switchboard';
import { ERASED_ACTOR, HOME_WORKSPACE, type Workspace } from '@weir/shared/tenancy';
import { Fence } from '../fence/fence';
import { changeSettings, listRules, setRule } from '../rules/policy';
import { PolicyStore } from '../rules/policy-store';
import { Workspaces } from '../workspaces/workspaces';
import { ErasureStore } from './erasure-store';
import type { Progress, WorkspaceStage } from './progress';
import { addToRecord, NOTHING_ERASED } from './record';

/** The steps that erase a workspace. */
@Injectable()
export class WorkspaceErasure {
  constructor(
    private readonly database: Database,
    private readonly erasures: ErasureStore,
    private readonly policies: PolicyStore,
    private readonly workspaces: Workspaces,
    private readonly fence: Fence,
    private readonly switchboard: Switchboard,
    private readonly log: Log,
    private readonly residue: Residue,
  ) {}

  async survey(workspace: Workspace): Promise<ErasureRecord> {
    let record = NOTHING_ERASED;
    for (const service of SERVICES) {
      record = addToRecord(record, {
        erased: await this.switchboard.ask(service, COUNT_TABLES, { workspace }),
      });
    }
    const rules = listRules((await this.policies.load(workspace.id)).state).length;
    for (let skip = 0; ;) {
      const { sinks, ...page } = await this.switchboard.ask('exporter', LIST_COPIES, { workspace, skip });
      record = addToRecord(record, page);
      skip += page.copies.length;
      if (page.copies.length > 0) continue;
      // A range that was wholly withheld is in the table of receipts too, and has none.
      const { receipts, ...erased } = record.erased;
      const stays = workspace.name === HOME_WORKSPACE;
      const more = { receipts: record.copies.length, sinks, rules: stays ? 0 : rules, workspace: 1 };
      return addToRecord({ ...record, erased }, { erased: more });
    }
  }

  /** Writes the tombstone, after which the database refuses every write to the workspace, leases included. */
  async begin(workspace: Workspace, fingerprint: string): Promise<void> {
    const successorId = workspace.name === HOME_WORKSPACE ? randomUUID() : undefined;
    await this.database.transaction(NO_WORKSPACE, async (tx) => {
      if (!(await this.workspaces.close(tx, workspace))) return;
      await this.erasures.add(tx, randomUUID(), 'workspace', fingerprint, {
        stage: 'survey',
        workspace,
        successorId,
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
        const groups = await this.switchboard.ask('exporter', STOP_SINKS, { workspace });
        await Promise.all(groups.map((group) => this.log.forget(group)));
        return { next: { ...of, stage: 'empty', service: 0 }, record };
      }
      case 'empty': {
        const { isEmpty } = await this.switchboard.ask(SERVICES[next.service]!, EMPTY_TABLES, { workspace });
        const service = next.service + Number(isEmpty);
        return {
          next: service < SERVICES.length ? { ...next, service } : { ...of, stage: 'retire' },
          record,
        };
      }
      case 'retire':
        // Once its name is free, the topics of that name are another workspace's.
        if (await this.workspaces.holdsName(workspace)) await this.residue.removeTopics(workspace);
        await this.workspaces.retire(workspace, successorId);
        this.workspaces.announce();
        return { next: { stage: 'purge' }, record };
    }
  }

  /** The home workspace goes on reading the same machine, so what was private there must stay so. */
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
    return this.switchboard.ask('capture', HAND_OVER, { workspace, successorId, after });
  }
}
