import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import { Database } from '@weir/shared/platform/database';
import { report } from '@weir/shared/platform/logging';
import { VERDICTS } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import { messageOf } from '@weir/shared/contracts/problems';
import { isDamage } from '@weir/shared/store/damage';
import {
  ANY_OUTDATED,
  hasStuckPart,
  outdatedParts,
  readSessionFacts,
  setVersion,
  STUCK_VERSION,
} from '@weir/shared/store/sessions';
import { DataKey } from '@weir/shared/platform/sealing';
import { Settings } from '@weir/shared/platform/settings';
import { countInEach, listWorkspaces } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { noteDamageIn, partitionOf } from '@weir/shared/store/tables';
import { SessionUpgrader } from './session-upgrader';

/** Each upgrade holds a connection and a page of rows. Workspaces take turns, a transaction at a time. */
const AT_ONCE = 2;
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [1000, 60_000];
const QUIET_MS = 1000;

const NOTICE =
  'Upgrading the rows that an older Weir stored. This happens once, and can be interrupted safely.';

/** Upgrades every outdated session: on a laptop before anything else runs, and in a cluster in the background. */
@Injectable()
export class Upgrades implements OnModuleInit, BeforeApplicationShutdown {
  private readonly semaphore = new KeyedSemaphore(AT_ONCE);
  private readonly stopping = new AbortController();
  private running: Promise<void> | undefined;
  private noticeAt = Infinity;

  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly sessions: SessionUpgrader,
    private readonly questions: Questions<typeof VERDICTS>,
    private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    this.noticeAt = performance.now() + QUIET_MS;
    this.running = this.persist(undefined, async () => {
      const behind = await this.workspacesBehind();
      await Promise.all(behind.map((one) => this.persist(one.id, () => this.upgradeWorkspace(one))));
    });
    if (this.settings.mode === 'embedded') await this.running;
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  /** Call it when damage may have gone. Sinks skip a stuck session until this upgrades it. */
  async resume(workspace: Workspace): Promise<void> {
    if (!(await this.database.transaction(workspace.id, hasStuckPart))) return;
    // A session that still fails was already reported at start-up.
    await this.upgradeWorkspace(workspace).catch(() => undefined);
  }

  /** Retries in a cluster. A laptop goes on with its command, and tries again in `resume` or at its next start. */
  private async persist(workspace: string | undefined, work: () => Promise<void>): Promise<void> {
    const { signal } = this.stopping;
    for (let delayMs = FIRST_RETRY_MS; !signal.aborted; delayMs = Math.min(2 * delayMs, LAST_RETRY_MS)) {
      try {
        return await work();
      } catch (error) {
        const words = `Some stored rows could not be upgraded, so they wait: ${messageOf(error)}`;
        report('task-failed', { task: 'upgrade', workspace, error }, words);
        if (this.settings.mode === 'embedded') return;
        await sleep(delayMs, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  private async workspacesBehind(): Promise<Workspace[]> {
    const all = await listWorkspaces(this.database);
    const counts = await countInEach(this.database, all, ANY_OUTDATED);
    return all.filter(({ id }) => counts.get(id)! > 0);
  }

  private async upgradeWorkspace(workspace: Workspace): Promise<void> {
    // Replicas start at different sessions, so that they seldom wait for each other.
    const start = randomBytes(16).toString('hex');
    const faults: unknown[] = [];
    for (const pages of [this.pages(workspace, start, 'g'), this.pages(workspace, '', start)]) {
      for await (const keys of pages) {
        const { redact } = await this.questions.ask(VERDICTS, { workspaceId: workspace.id, subjects: [] });
        for (const partition of new Set(keys.map((key) => partitionOf(key, workspace)))) {
          const own = keys.filter((key) => partitionOf(key, workspace) === partition);
          faults.push(...(await this.upgradeEach(workspace, own, redact)));
        }
      }
    }
    if (faults.length > 0) throw faults[0];
    if (!this.stopping.signal.aborted) report('upgraded', { workspace: workspace.id });
  }

  private async *pages({ id }: Workspace, after: string, through: string): AsyncGenerator<string[]> {
    while (!this.stopping.signal.aborted) {
      const page = await this.database.transaction(id, (tx) => outdatedParts(tx, after, through));
      if (page.length === 0) return;
      after = page.at(-1)!;
      yield page;
    }
  }

  /** Returns the errors. After the first it takes the sessions singly, so that a damaged one blocks no other. */
  private async upgradeEach(workspace: Workspace, keys: string[], redacts: boolean): Promise<unknown[]> {
    const faults: unknown[] = [];
    const onProgress = (): void => this.noticeIfLong();
    for (let most = keys.length; keys.length > 0 && !this.stopping.signal.aborted;) {
      try {
        const done = await this.semaphore.run('', () =>
          this.database.transaction(workspace.id, (tx) =>
            this.sessions.upgrade({ tx, workspace, redacts, onProgress }, keys.slice(0, most)),
          ),
        );
        keys.splice(0, done.length);
      } catch (error) {
        if (most === 1) {
          faults.push(error);
          const key = keys.shift()!;
          // Record the damage, so that sinks skip the session rather than wait for its upgrade.
          await this.database.transaction(workspace.id, async (tx) => {
            if (await isDamage(tx, error)) await setVersion(tx, [key], STUCK_VERSION);
            await readSessionFacts(tx, this.dataKey, [key]);
            await noteDamageIn(tx, this.dataKey, key);
          });
        }
        most = 1;
      }
    }
    return faults;
  }

  /** Not a timer, which would not fire while the in-process database is busy. */
  private noticeIfLong(): void {
    if (performance.now() < this.noticeAt) return;
    this.noticeAt = Infinity;
    report('upgrading', {}, NOTICE);
  }
}
