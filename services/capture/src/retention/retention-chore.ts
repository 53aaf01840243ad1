import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Chore } from '@weir/shared/chores';
import { Database } from '@weir/shared/database';
import { report } from '@weir/shared/logging';
import { messageOf } from '@weir/shared/problems';
import { Settings } from '@weir/shared/settings';
import { listWorkspaces } from '@weir/shared/tenancy';
import { Retention } from './retention';

const LOOK_EVERY_MS = 60_000;

/** Sweeps what is due, for as long as a server or a watch runs. */
@Injectable()
export class RetentionChore implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly chore = new Chore('retention', () => this.sweepAll(), LOOK_EVERY_MS);

  constructor(
    private readonly database: Database,
    private readonly retention: Retention,
    private readonly settings: Settings,
  ) {}

  /** Not at once: after a long stop the sinks get a start on what a firm limit is about to take. */
  onApplicationBootstrap(): void {
    if (this.settings.deliversInBackground) this.chore.wakeIn(LOOK_EVERY_MS);
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.chore.stop();
  }

  private async sweepAll(): Promise<void> {
    for (const workspace of await listWorkspaces(this.database)) {
      if (this.chore.isStopped) return;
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
