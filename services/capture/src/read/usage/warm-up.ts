import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { BackgroundTask } from '@weir/shared/platform/tasks';
import { Database } from '@weir/shared/platform/database';
import { SegmentCatalog } from '@weir/shared/store/catalog';
import { Settings } from '@weir/shared/platform/settings';
import { type Caller, findWorkspace } from '@weir/shared/tenancy/workspaces';
import { HOME_WORKSPACE } from '@weir/shared/contracts/workspace';
import { UsageQuery } from './usage-query';

/** Counts usage once when a server starts, to fill the caches that the first whole-store query would need. */
@Injectable()
export class WarmUp implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly task = new BackgroundTask('warm-up', () => this.warm());

  constructor(
    private readonly database: Database,
    private readonly catalog: SegmentCatalog,
    private readonly usage: UsageQuery,
    private readonly settings: Settings,
  ) {}

  onApplicationBootstrap(): void {
    if (this.settings.staysWarm) this.task.wakeIn(0);
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.task.stop();
  }

  /** Only the home workspace: warming others would push it out of the cache. */
  private async warm(): Promise<void> {
    const workspace = await findWorkspace(this.database, HOME_WORKSPACE);
    if (!workspace || !(await this.catalog.canKeepAll(workspace.id))) return;
    const caller: Caller = { workspace, role: 'read', actor: this.settings.operatorName, credentials: [] };
    await this.usage.run(caller, { by: 'day', timeZone: 'UTC' });
  }
}
