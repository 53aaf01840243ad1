import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type {
  ErasurePreview,
  ErasureRecord,
  ErasureResult,
  ErasureTarget,
  ReplyOf,
} from '@weir/shared/contracts/api';
import { Database, NO_WORKSPACE } from '@weir/shared/platform/database';
import { asProblem, Problem } from '@weir/shared/contracts/problems';
import { type Caller, findWorkspace, noSuchWorkspace } from '@weir/shared/tenancy/workspaces';
import { type Workspace } from '@weir/shared/contracts/workspace';
import { canonicalRule } from '../rules/policy';
import { CopyNotes } from './copy-notes';
import { KeptErasures } from '../safeguards/kept-erasures';
import { SafeguardKeeper } from '../safeguards/safeguard-keeper';
import { ErasureRunner } from './erasure-runner';
import { ErasureStore } from '../erasure-records/erasure-store';
import { erasureIdOf } from './preview-id';
import { type KeptRecord, NOTHING_ERASED } from '../erasure-records/record';
import { RowsErasure } from './rows-erasure';
import { RowsSurvey } from './rows-survey';
import { WorkspaceErasure } from './workspace-erasure';

const POLL_MS = 200;
/** For a repeated request: an erased workspace's receipts are gone, and its record is returned only once. */
const ALREADY_ERASED: ErasureRecord = { ...NOTHING_ERASED, incomplete: ['workspace-erased'] };

/** An erasure returns only when every service has confirmed it. A repeated request waits for the same erasure. */
@Injectable()
export class Eraser {
  constructor(
    private readonly database: Database,
    private readonly erasures: ErasureStore,
    private readonly survey: RowsSurvey,
    private readonly notes: CopyNotes,
    private readonly rows: RowsErasure,
    private readonly workspaces: WorkspaceErasure,
    private readonly runner: ErasureRunner,
    private readonly kept: KeptErasures,
    private readonly keeper: SafeguardKeeper,
  ) {}

  preview({ workspace }: Caller, request: ErasureTarget): Promise<ErasurePreview> {
    return this.survey.preview(workspace, canonicalTarget(request));
  }

  async erase(caller: Caller, request: ErasureTarget, previewId?: string): Promise<ErasureResult> {
    const { workspace } = caller;
    const target = canonicalTarget(request);
    const fingerprint = this.erasures.fingerprint(workspace.id, target.kind, target.target);
    // A repeat must not begin a second erasure, which would take rows that have arrived since the first.
    if (!caller.key?.noted && !(await this.hasBegun(workspace.id, fingerprint, previewId)))
      await this.kept.around(workspace.id, { fingerprint, target }, () =>
        this.rows.begin(caller, target, fingerprint, previewId),
      );
    // Another request for the same target may already have collected the record.
    const record =
      (await this.finish(workspace.id, fingerprint)) ??
      (await this.erasures.ended(workspace.id, fingerprint)).at(-1)!;
    return this.survey.describe(workspace, record);
  }

  async list(workspace: Workspace): Promise<ReplyOf<'listErasures'>> {
    return this.notes.locate(workspace, await this.erasures.list(workspace.id));
  }

  async previewWorkspace(name: string): Promise<ErasurePreview> {
    const { workspace } = await this.workspaceNamed(name);
    return workspace ? this.workspaces.preview(workspace) : ALREADY_ERASED;
  }

  async eraseWorkspace(name: string, previewId?: string): Promise<ErasureRecord> {
    const { workspace, fingerprint } = await this.workspaceNamed(name);
    if (workspace && !(await this.hasBegun(NO_WORKSPACE, fingerprint, previewId)))
      await this.workspaces.begin(workspace, fingerprint, previewId);
    await this.keeper.keepWorkspaces();
    return (await this.finish(NO_WORKSPACE, fingerprint)) ?? ALREADY_ERASED;
  }

  /** Whether this request is a repeat of one that confirmed the same preview. */
  private async hasBegun(
    keeperId: string,
    fingerprint: string,
    previewId: string | undefined,
  ): Promise<boolean> {
    if (previewId === undefined) return false;
    return this.database.transaction(keeperId, (tx) =>
      this.erasures.has(tx, erasureIdOf(fingerprint, previewId)),
    );
  }

  /** `workspace` is unset if its erasure has begun. Throws if no workspace ever had the name. */
  private async workspaceNamed(name: string): Promise<{ workspace?: Workspace; fingerprint: string }> {
    const fingerprint = this.erasures.fingerprint(NO_WORKSPACE, 'workspace', name);
    const workspace = await findWorkspace(this.database, name);
    if (!workspace && (await this.erasures.haveEnded(NO_WORKSPACE, fingerprint)) === undefined)
      throw noSuchWorkspace();
    return { workspace, fingerprint };
  }

  private async finish(keeperId: string, fingerprint: string): Promise<KeptRecord | undefined> {
    try {
      await this.runner.run(keeperId);
      // Another replica may be running the erasure.
      while ((await this.erasures.haveEnded(keeperId, fingerprint)) === false) {
        await sleep(POLL_MS);
        await this.runner.run(keeperId);
      }
    } catch (error) {
      const advice = 'It goes on by itself. Ask for it again to wait for its record.';
      throw new Problem(
        503,
        'erasure-unfinished',
        `The erasure has not ended. ${asProblem(error).message} ${advice}`,
      );
    }
    return this.erasures.report(keeperId, fingerprint);
  }
}

function canonicalTarget({ kind, target }: ErasureTarget): ErasureTarget {
  if (kind === 'directory') return { kind, target: canonicalRule({ kind, target }).target };
  return { kind, target: kind === 'run' ? target.toLowerCase() : target };
}
