import { randomBytes } from 'node:crypto';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { Chore, Turns } from '@weir/shared/chores';
import { Database } from '@weir/shared/database';
import { report } from '@weir/shared/logging';
import { PolicyQuestions } from '@weir/shared/privacy';
import { messageOf } from '@weir/shared/problems';
import { ROWS_VERSION } from '@weir/shared/segments';
import { Settings } from '@weir/shared/settings';
import { countInEach, listWorkspaces, type Workspace } from '@weir/shared/tenancy';
import { partitionOf } from '../append/appender';
import { SessionUpgrader } from './session-upgrader';

const PAGE_SESSIONS = 200;
/** Each holds a connection and a page of rows. Workspaces take turns at them, a transaction at a time. */
const AT_ONCE = 2;
const RETRY_MS = 5000;
const QUIET_MS = 1000;

const OUTDATED = `FROM capture.sessions WHERE workspace_id = tenancy.tenant() AND version < ${ROWS_VERSION}`;
const NOTICE =
  'Upgrading the rows that an older Weir stored. This happens once, and can be interrupted safely.';

/** Upgrades every outdated session: on a laptop before anything else runs, and in a cluster in the background. */
@Injectable()
export class Upgrades implements OnModuleInit, BeforeApplicationShutdown {
  private readonly chore = new Chore('upgrade', () => this.upgradeAll());
  private readonly turns = new Turns(AT_ONCE);

  constructor(
    private readonly database: Database,
    private readonly sessions: SessionUpgrader,
    private readonly policy: PolicyQuestions,
    private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    if (this.settings.machine) await this.upgradeAll();
    else this.chore.wakeIn(0);
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.chore.stop();
  }

  private async upgradeAll(): Promise<void> {
    const behind = await this.workspacesBehind().catch((error: unknown) => {
      this.chore.wakeIn(RETRY_MS);
      throw error;
    });
    if (behind.length === 0) return;
    // The work leaves no turn to a timer where the database is in this process.
    let noticeAt = performance.now() + QUIET_MS;
    const onProgress = (): void => {
      if (performance.now() < noticeAt) return;
      noticeAt = Infinity;
      report('upgrading', {}, NOTICE);
    };
    await Promise.all(behind.map((workspace) => this.upgradeUntilDone(workspace, onProgress)));
  }

  private async workspacesBehind(): Promise<Workspace[]> {
    const all = await listWorkspaces(this.database);
    const counts = await countInEach(
      this.database,
      all,
      `SELECT count(*) FROM (SELECT ${OUTDATED} LIMIT 1) AS one`,
    );
    return all.filter(({ id }) => counts.get(id)! > 0);
  }

  private async upgradeUntilDone(workspace: Workspace, onProgress: () => void): Promise<void> {
    try {
      // Replicas start at different sessions, so that they seldom wait for each other.
      const start = randomBytes(16).toString('hex');
      const faults = [
        ...(await this.upgradeRange(workspace, [start, 'g'], onProgress)),
        ...(await this.upgradeRange(workspace, ['', start], onProgress)),
      ];
      if (faults.length > 0) throw faults[0];
      if (!this.chore.isStopped) report('upgraded', { workspace: workspace.id });
    } catch (error) {
      const facts = { task: 'upgrade', workspace: workspace.id, error };
      report('task-failed', facts, `Some stored rows could not be upgraded, and wait: ${messageOf(error)}`);
      if (this.settings.deliversInBackground) this.chore.wakeIn(RETRY_MS);
    }
  }

  /** Gives the faults of the sessions that it had to pass over. */
  private async upgradeRange(
    workspace: Workspace,
    [after, through]: [string, string],
    onProgress: () => void,
  ): Promise<unknown[]> {
    const faults: unknown[] = [];
    while (!this.chore.isStopped) {
      const page = await this.database.query<{ session_key: string }>(
        workspace.id,
        `SELECT session_key ${OUTDATED} AND session_key > $1 AND session_key <= $2 ORDER BY 1 LIMIT ${PAGE_SESSIONS}`,
        [after, through],
      );
      if (page.length === 0) break;
      after = page.at(-1)!.session_key;
      const { redact } = await this.policy.verdicts({ workspaceId: workspace.id, subjects: [] });
      const keys = page.map(({ session_key }) => session_key);
      for (const partition of new Set(keys.map((key) => partitionOf(key, workspace)))) {
        const own = keys.filter((key) => partitionOf(key, workspace) === partition);
        faults.push(...(await this.upgradeEach(workspace, own, { redacts: redact, onProgress })));
      }
    }
    return faults;
  }

  /** After a fault it takes them one at a time, so that a damaged session holds up no other. */
  private async upgradeEach(
    workspace: Workspace,
    keys: string[],
    options: { redacts: boolean; onProgress: () => void },
  ): Promise<unknown[]> {
    const faults: unknown[] = [];
    for (let most = keys.length; keys.length > 0 && !this.chore.isStopped;) {
      try {
        const done = await this.turns.take('', () =>
          this.database.transaction(workspace.id, (tx) =>
            this.sessions.upgrade({ tx, workspace, ...options }, keys.slice(0, most)),
          ),
        );
        keys.splice(0, done.length);
      } catch (error) {
        if (most === 1) faults.push(error);
        keys.splice(0, most === 1 ? 1 : 0);
        most = 1;
      }
    }
    return faults;
  }
}
