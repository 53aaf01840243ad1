import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { report } from '@weir/shared/platform/logging';
import { Notices } from '@weir/shared/platform/notices';
import { Settings } from '@weir/shared/platform/settings';
import { assignExporter, type ListedWorkspace, listWorkspaces } from '@weir/shared/tenancy/workspaces';
import { type Workspace } from '@weir/shared/contracts/workspace';

/**
 * Which workspaces this process delivers in the background. That only spreads the work: while a
 * workspace changes hands, the claims on its lanes keep two exporters from delivering the same rows.
 */
@Injectable()
export class Assignments implements OnModuleInit {
  /** Each is taken once, so that the operator can give it back while this process still runs. */
  private readonly takenIds = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly notices: Notices,
  ) {}

  /** Before the process is ready, because it may be scaled to zero at any time after. */
  async onModuleInit(): Promise<void> {
    const given = this.settings.exporterWorkspaces;
    if (!given) return;
    const served = await this.served();
    if (given.some((one) => !served.some(({ name }) => name === one))) report('workspace-missing');
  }

  async served(): Promise<Workspace[]> {
    const given = this.settings.exporterWorkspaces;
    const all = await listWorkspaces(this.database);
    if (!given) return all.filter(({ dedicatedAt }) => !dedicatedAt);
    const own = all.filter(({ name }) => given.includes(name));
    const untaken = own.filter(({ id }) => !this.takenIds.has(id));
    for (const workspace of untaken) await this.take(workspace);
    return own.filter((workspace) => workspace.dedicatedAt !== null || untaken.includes(workspace));
  }

  private async take({ id }: ListedWorkspace): Promise<void> {
    await this.database.transaction(id, (tx) =>
      assignExporter(tx, 'exporter', 'dedicated', this.settings.operatorName),
    );
    this.takenIds.add(id);
    this.notices.announce({ about: 'workspaces' });
  }
}
