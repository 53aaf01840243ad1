import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { ErasurePreview, ErasureRecord, ErasureResult, ErasureTarget } from '@weir/shared/api';
import { Database, NO_WORKSPACE } from '@weir/shared/database';
import { asProblem, Problem } from '@weir/shared/problems';
import { type Caller, findWorkspace, noSuchWorkspace, type Workspace } from '@weir/shared/tenancy';
import { canonical } from '../rules/policy';
import { ErasureRunner } from './erasure-runner';
import { ErasureStore } from './erasure-store';
import { type KeptRecord, NOTHING_ERASED } from './record';
import { RowsErasure } from './rows-erasure';
import { WorkspaceErasure } from './workspace-erasure';

const POLL_MS = 200;

/** An erasure returns only when every service has confirmed it. Asked for again, it is waited for again. */
@Injectable()
export class Eraser {
  constructor(
    private readonly database: Database,
    private readonly erasures: ErasureStore,
    private readonly rows: RowsErasure,
    private readonly workspaces: WorkspaceErasure,
    private readonly runner: ErasureRunner,
  ) {}

  preview({ workspace }: Caller, request: ErasureTarget): Promise<ErasurePreview> {
    return this.rows.preview(workspace, spelt(request));
  }

  async erase(caller: Caller, request: ErasureTarget): Promise<ErasureResult> {
    const target = spelt(request);
    const fingerprint = this.erasures.fingerprint(caller.workspace.id, target.kind, target.target);
    await this.rows.begin(caller, target, fingerprint);
    return this.rows.withNames(caller.workspace, await this.finish(caller.workspace.id, fingerprint));
  }

  async previewWorkspace(name: string): Promise<ErasureRecord> {
    const { workspace } = await this.workspaceNamed(name);
    return workspace ? this.workspaces.survey(workspace) : NOTHING_ERASED;
  }

  async eraseWorkspace(name: string): Promise<ErasureRecord> {
    const { workspace, fingerprint } = await this.workspaceNamed(name);
    if (workspace) await this.workspaces.begin(workspace, fingerprint);
    return this.finish(NO_WORKSPACE, fingerprint);
  }

  /** There is no workspace if its erasure has begun. A name that never had one is a mistake. */
  private async workspaceNamed(name: string): Promise<{ workspace?: Workspace; fingerprint: string }> {
    const fingerprint = this.erasures.fingerprint(NO_WORKSPACE, 'workspace', name);
    const workspace = await findWorkspace(this.database, name);
    if (!workspace && (await this.erasures.haveEnded(NO_WORKSPACE, fingerprint)) === undefined)
      throw noSuchWorkspace();
    return { workspace, fingerprint };
  }

  private async finish(keeperId: string, fingerprint: string): Promise<KeptRecord> {
    try {
      await this.runner.run(keeperId);
      // Another replica may have the lead.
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

function spelt({ kind, target }: ErasureTarget): ErasureTarget {
  if (kind === 'directory') return { kind, target: canonical({ kind, target }).target };
  return { kind, target: kind === 'run' ? target.toLowerCase() : target };
}
