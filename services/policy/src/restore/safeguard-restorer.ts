import { Injectable, type OnModuleInit, Optional } from '@nestjs/common';
import { Database, NO_WORKSPACE } from '@weir/shared/platform/database';
import {
  FORGET_NOTES,
  KEEP_SINKS,
  RESTORE_SINKS,
  RESTORE_TOMBSTONES,
  TIDY_SIGHTINGS,
} from '@weir/shared/contracts/questions';
import { ErasureCleanup } from '@weir/shared/platform/erasure-cleanup';
import { type Kept, Safeguards } from '@weir/shared/contracts/safeguards';
import { Questions } from '@weir/shared/platform/questions';
import { HOME_WORKSPACE, type Workspace } from '@weir/shared/contracts/workspace';
import { listWorkspaces } from '@weir/shared/tenancy/workspaces';
import { ErasureRunner } from '../erasure/erasure-runner';
import { ErasureStore } from '../erasure-records/erasure-store';
import { RowsErasure } from '../erasure/rows-erasure';
import { WorkspaceErasure } from '../erasure/workspace-erasure';
import { PolicyStore } from '../rules/policy-store';
import { Workspaces } from '../workspaces/workspaces';
import { KeptErasures, unfinishedErasures } from '../safeguards/kept-erasures';
import { eventsToReach, type KeptRules, keptRulesOf, stricterOf } from '../rules/kept-rules';
import { type KeptWorkspace, openAmong, SafeguardKeeper } from '../safeguards/safeguard-keeper';

const ACTOR = 'restore';

/** At start, restores from the safeguards whatever the database has lost. Each step can safely be repeated. */
@Injectable()
export class SafeguardRestorer implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly workspaces: Workspaces,
    private readonly policies: PolicyStore,
    private readonly erasures: ErasureStore,
    private readonly keptErasures: KeptErasures,
    private readonly rowsErasure: RowsErasure,
    private readonly workspaceErasure: WorkspaceErasure,
    private readonly runner: ErasureRunner,
    private readonly keeper: SafeguardKeeper,
    private readonly questions: Questions,
    private readonly cleanup: ErasureCleanup,
    @Optional() private readonly safeguards?: Safeguards,
  ) {}

  async onModuleInit(): Promise<void> {
    const { safeguards } = this;
    if (!safeguards) return this.workspaces.createHome();
    const [listed, kept] = [await this.keeper.listWorkspaces(), safeguards.read<KeptWorkspace>('workspaces')];
    const isBehind =
      safeguards.isRestoring ||
      Object.entries(kept).some(([id, { isClosed }]) => !listed[id] || (isClosed && !listed[id].isClosed)) ||
      !(await this.bringIntoStep(safeguards, openAmong(listed)));
    if (isBehind) await this.restore(safeguards, kept);
    else if (Object.keys(listed).length === 0) await this.workspaces.createHome();
    if (isBehind || safeguards.lacking.length > 0 || JSON.stringify(listed) !== JSON.stringify(kept))
      await this.keeper.keepAll();
  }

  /** Completes a change that a crash left only in the database or the safeguards. False if a restore is needed. */
  private async bringIntoStep(safeguards: Safeguards, workspaces: Workspace[]): Promise<boolean> {
    for (const workspace of workspaces) {
      const { state } = await this.policies.load(workspace.id);
      const rules = safeguards.get<KeptRules>('rules', workspace.id);
      if (rules && state.version < rules.version) return false;
      if (!(await this.questions.ask(KEEP_SINKS, { workspace }))) return false;
      if (JSON.stringify(rules) !== JSON.stringify(keptRulesOf(state)))
        await this.restoreRules(workspace, rules);
      if (unfinishedErasures(safeguards, workspace.id).length > 0) await this.keeper.keepAll();
    }
    return true;
  }

  private async restore(safeguards: Safeguards, kept: Kept<KeptWorkspace>): Promise<void> {
    safeguards.setRestoring(true);
    await this.restoreWorkspaces(kept);
    let removed = 0;
    for (const workspace of await listWorkspaces(this.database)) {
      await this.questions.ask(RESTORE_SINKS, { workspace });
      await this.restoreRules(workspace, safeguards.get<KeptRules>('rules', workspace.id));
      removed += await this.restoreErasures(safeguards, workspace);
    }
    if (removed > 0) await this.cleanup.purge();
    await this.eraseWorkspaces((id) => kept[id]?.isClosed === true);
    safeguards.setRestoring(false);
  }

  private async restoreWorkspaces(kept: Kept<KeptWorkspace>): Promise<void> {
    const homeId = Object.keys(kept).find((id) => kept[id]!.name === HOME_WORKSPACE);
    // Erased ones first, which frees their names for those that came after them.
    await this.eraseWorkspaces((id) => kept[id]?.name === null, homeId);
    for (const [id, { name, partitions, createdAt }] of Object.entries(kept)) {
      await this.database.query(
        NO_WORKSPACE,
        `INSERT INTO tenancy.workspaces (id, name, partitions, created_at, erased_at)
         VALUES ($1, $2, $3, $4, CASE WHEN $2::text IS NULL THEN now() END) ON CONFLICT DO NOTHING`,
        [id, name, partitions, createdAt],
      );
    }
    await this.workspaces.createHome();
  }

  private async eraseWorkspaces(goes: (id: string) => boolean, successorId?: string): Promise<void> {
    for (const workspace of (await listWorkspaces(this.database)).filter(({ id }) => goes(id))) {
      const fingerprint = this.erasures.fingerprint(NO_WORKSPACE, 'workspace', workspace.name);
      await this.workspaceErasure.begin(workspace, fingerprint, undefined, successorId);
    }
    await this.runner.run(NO_WORKSPACE);
  }

  /** Either copy may be the newer, so a database that has rules of its own is only ever tightened. */
  private async restoreRules({ id }: Workspace, kept: KeptRules | undefined): Promise<void> {
    await this.policies.decide(id, (policy) => {
      if (!kept) return [];
      const wanted = policy.version === 0 ? kept : stricterOf(keptRulesOf(policy), kept);
      return eventsToReach(policy, wanted, ACTOR);
    });
  }

  /** Returns the number of rows removed. */
  private async restoreErasures(safeguards: Safeguards, workspace: Workspace): Promise<number> {
    const removed = await this.questions.ask(RESTORE_TOMBSTONES, { workspace });
    await this.keptErasures.restoreRecords(workspace.id);
    for (const { fingerprint, target } of unfinishedErasures(safeguards, workspace.id))
      await this.rowsErasure.begin(
        { workspace, actor: ACTOR, role: 'admin', credentials: [] },
        target,
        fingerprint,
      );
    if (removed === 0) return 0;
    await this.questions.ask(TIDY_SIGHTINGS, { workspace });
    for (const service of ['exporter', 'capture'] as const)
      await this.questions.ask(FORGET_NOTES[service], { workspace });
    return removed;
  }
}
