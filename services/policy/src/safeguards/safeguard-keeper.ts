import { Injectable, Optional } from '@nestjs/common';
import { Database, NO_WORKSPACE } from '@weir/shared/platform/database';
import { type Kept, SAFEGUARD_PARTS, Safeguards } from '@weir/shared/contracts/safeguards';
import { KEEP_SINKS, KEEP_TOMBSTONES } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { PolicyStore } from '../rules/policy-store';
import { SightingStore } from '../verdicts/sighting-store';
import { KeptErasures } from './kept-erasures';

/** An erased workspace stays listed, with no name. */
export interface KeptWorkspace {
  name: string | null;
  partitions: number;
  createdAt: string;
  /** Its erasure has begun. */
  isClosed: boolean;
}

export function openAmong(listed: Kept<KeptWorkspace>): Workspace[] {
  return Object.entries(listed).flatMap(([id, { name, partitions, isClosed }]) =>
    isClosed ? [] : { id, name: name!, partitions },
  );
}

/** Writes the safeguards from the database. In a cluster it does nothing. */
@Injectable()
export class SafeguardKeeper {
  constructor(
    private readonly database: Database,
    private readonly policies: PolicyStore,
    private readonly erasures: KeptErasures,
    private readonly sightings: SightingStore,
    private readonly questions: Questions<typeof KEEP_SINKS | typeof KEEP_TOMBSTONES>,
    @Optional() private readonly safeguards?: Safeguards,
  ) {}

  /** From the database, not from the safeguards. */
  async listWorkspaces(): Promise<Kept<KeptWorkspace>> {
    const listed = await this.database.query<KeptWorkspace & { id: string }>(
      NO_WORKSPACE,
      `SELECT id, name, partitions, to_json(created_at) AS "createdAt", erased_at IS NOT NULL AS "isClosed"
       FROM tenancy.workspaces ORDER BY created_at, id`,
    );
    return Object.fromEntries(listed.map(({ id, ...kept }) => [id, kept]));
  }

  async keepWorkspaces(): Promise<void> {
    this.safeguards?.write('workspaces', await this.listWorkspaces());
  }

  /** Every part, of one workspace or of all. Also drops what was kept of erased workspaces. */
  async keepAll(onlyId = NO_WORKSPACE): Promise<void> {
    const { safeguards } = this;
    if (!safeguards || safeguards.isRestoring) return;
    const listed = await this.listWorkspaces();
    const workspaces = openAmong(listed).filter(({ id }) => onlyId === NO_WORKSPACE || id === onlyId);
    // Tombstones first: until they are kept, only the unfinished erasure records what was erased.
    await this.questions.ask(KEEP_TOMBSTONES, { workspaces });
    for (const workspace of workspaces) {
      await this.policies.keep(workspace.id);
      await this.erasures.keep(workspace.id);
      await this.sightings.keep(workspace.id);
      await this.questions.ask(KEEP_SINKS, { workspace });
    }
    await this.keepWorkspaces();
    for (const part of SAFEGUARD_PARTS.filter((one) => one !== 'workspaces')) {
      const left = Object.entries(safeguards.read(part)).filter(([id]) => listed[id]?.name !== null);
      safeguards.write(part, Object.fromEntries(left));
    }
  }
}
