import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { BackgroundTask } from '@weir/shared/platform/tasks';
import { Database } from '@weir/shared/platform/database';
import { report } from '@weir/shared/platform/logging';
import { messageOf } from '@weir/shared/contracts/problems';
import { Settings } from '@weir/shared/platform/settings';
import { listWorkspaces } from '@weir/shared/tenancy/workspaces';
import { Retention } from './retention';

const LOOK_EVERY_MS = 60_000;

/** Sweeps what is due, for as long as a server or a watch runs. */
@Injectable()
export class RetentionTask implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly task = new BackgroundTask('retention', () => this.sweepAll(), LOOK_EVERY_MS);

  constructor(
    private readonly database: Database,
    private readonly retention: Retention,
    private readonly settings: Settings,
  ) {}

  /** Not at once: after a long stop, give the sinks time to deliver what a firm limit is about to delete. */
  onApplicationBootstrap(): void {
    if (this.settings.deliversInBackground) this.task.wakeIn(LOOK_EVERY_MS);
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.task.stop();
  }

  private async sweepAll(): Promise<void> {
    for (const workspace of await listWorkspaces(this.database)) {
      if (this.task.isStopped) return;
      await this.retention
        .sweep(workspace, new Date(), { ifDue: true, trustClock: false })
        .catch((error: unknown) =>
          report(
            'task-failed',
            { task: 'retention', workspace: workspace.id, error },
            `retention ${workspace.name}: ${messageOf(error)}`,
          ),
        );
    }
  }
}
