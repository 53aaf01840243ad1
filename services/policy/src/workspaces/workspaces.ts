import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Database, NO_WORKSPACE, type Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { Notices } from '@weir/shared/platform/notices';
import { Problem } from '@weir/shared/contracts/problems';
import { limitsOf } from '@weir/shared/tenancy/quotas';
import { Settings } from '@weir/shared/platform/settings';
import {
  assignExporter,
  findWorkspace,
  noSuchWorkspace,
  listWorkspaces,
} from '@weir/shared/tenancy/workspaces';
import { HOME_WORKSPACE, type Workspace } from '@weir/shared/contracts/workspace';
import { SafeguardKeeper } from '../safeguards/safeguard-keeper';
import { AccessTokens } from '../tokens/tokens';

@Injectable()
export class Workspaces {
  private readonly events = new EventStore<{ type: 'workspace-created'; name: string }>('policy');

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly tokens: AccessTokens,
    private readonly notices: Notices,
    private readonly keeper: SafeguardKeeper,
  ) {}

  /** Does nothing if the home workspace exists. */
  async createHome(): Promise<void> {
    if (await this.database.transaction(randomUUID(), (tx) => this.insert(tx, HOME_WORKSPACE)))
      this.announce();
  }

  async create(name: string, actor: string): Promise<ReplyOf<'createWorkspace'>> {
    const created = await this.database.transaction(randomUUID(), async (tx) => {
      if (!(await this.insert(tx, name))) {
        throw new Problem(
          409,
          'workspace-exists',
          `There is a workspace called ${name} already. Choose another name.`,
        );
      }
      const { token } = await this.tokens.issue(tx, { role: 'admin' }, actor);
      return { workspace: name, token };
    });
    await this.keeper.keepWorkspaces();
    this.announce();
    return created;
  }

  async assignExporter(
    { name, exporter }: InputOf<'assignExporter'>,
    actor: string,
  ): Promise<ReplyOf<'assignExporter'>> {
    const workspace = await findWorkspace(this.database, name);
    if (!workspace) throw noSuchWorkspace();
    if (this.settings.mode === 'embedded' && exporter === 'dedicated')
      throw new Problem(
        400,
        'cluster-only',
        'This Weir is one process. Only a cluster has dedicated exporters.',
      );
    await this.database.transaction(workspace.id, (tx) => assignExporter(tx, 'policy', exporter, actor));
    this.announce();
    return { workspace: name, exporter };
  }

  /** Call it after a change to the list of workspaces is committed. */
  announce(): void {
    this.notices.announce({ about: 'workspaces' });
  }

  async list(): Promise<ReplyOf<'listWorkspaces'>> {
    return (await listWorkspaces(this.database)).map((workspace) => ({
      id: workspace.id,
      name: workspace.name,
      partitions: workspace.partitions,
      exporter: workspace.dedicatedAt ? 'dedicated' : 'shared',
      quotas: limitsOf(workspace, this.settings.quotas),
      createdAt: workspace.createdAt.toISOString(),
    }));
  }

  /** Waits for the workspace's writers, and lets in no more. False if it was closed already. */
  async close(tx: Transaction, { id }: Workspace): Promise<boolean> {
    await tx.query("SELECT pg_advisory_xact_lock(hashtextextended('open ' || $1::uuid, 0))", [id]);
    const sql =
      'UPDATE tenancy.workspaces SET erased_at = now() WHERE id = $1 AND erased_at IS NULL RETURNING id';
    return (await tx.query(sql, [id])).length > 0;
  }

  async holdsName({ id }: Workspace): Promise<boolean> {
    const sql = 'SELECT FROM tenancy.workspaces WHERE id = $1 AND name IS NOT NULL';
    return (await this.database.query(NO_WORKSPACE, sql, [id])).length > 0;
  }

  /** Frees an erased workspace's name, or passes it to a successor. */
  retire({ id, name }: Workspace, successorId: string | undefined): Promise<void> {
    return this.database.transaction(successorId ?? NO_WORKSPACE, async (tx) => {
      await tx.query('UPDATE tenancy.workspaces SET name = NULL WHERE id = $1', [id]);
      if (successorId) await this.insert(tx, name);
    });
  }

  /** The transaction's own workspace id becomes the new one's. False if the name is taken. */
  private async insert(tx: Transaction, name: string): Promise<boolean> {
    const inserted = await tx.query(
      'INSERT INTO tenancy.workspaces (id, name, partitions) VALUES (tenancy.tenant(), $1, $2) ON CONFLICT DO NOTHING RETURNING id',
      [name, this.settings.partitions],
    );
    if (inserted.length > 0) await this.events.append(tx, 'workspace', [{ type: 'workspace-created', name }]);
    return inserted.length > 0;
  }
}
