import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { BackgroundTask } from '@weir/shared/platform/tasks';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { RowLog } from '@weir/shared/platform/row-log';
import { Notices, ROWS_NOTICE_MS, SAFETY_POLL_MS } from '@weir/shared/platform/notices';
import { Settings } from '@weir/shared/platform/settings';
import { countInEach, listWorkspaces } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Pacer } from '../pacer';
import { markPublished, nextUnpublished, UNPUBLISHED } from '@weir/shared/store/tables';

/** Each holds a database connection while it waits for Kafka. A workspace takes one at most. */
const PUBLISHERS = 3;
const GATHER_MS = 50;

/** Publishes to the log what the store has committed, in order and at least once. */
@Injectable()
export class Relay implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly due = new Map<string, Workspace>();
  private readonly underWay = new Set<string>();
  private readonly announcedAt = new Map<string, number>();
  private readonly publishers = Array.from(
    { length: PUBLISHERS },
    () => new BackgroundTask('relay', () => this.publishDue()),
  );
  private readonly sweeping = new BackgroundTask('relay', () => this.sweep(), SAFETY_POLL_MS);

  constructor(
    private readonly database: Database,
    private readonly log: RowLog,
    private readonly settings: Settings,
    private readonly notices: Notices,
    private readonly pacer: Pacer,
  ) {}

  onApplicationBootstrap(): void {
    if (this.settings.deliversInBackground) this.sweeping.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all([this.sweeping, ...this.publishers].map((task) => task.stop()));
  }

  wake(workspace: Workspace): void {
    if (!this.settings.deliversInBackground) return;
    this.due.set(workspace.id, workspace);
    // The embedded log carries no rows. It only wakes the sinks, and need not do that for every small commit.
    if (this.settings.mode === 'embedded') this.publishers[0]!.wakeIn(GATHER_MS);
    else for (const publisher of this.publishers) publisher.wake();
  }

  /** Finds what a crashed replica committed and did not publish. */
  private async sweep(): Promise<void> {
    const workspaces = await listWorkspaces(this.database);
    const unpublished = await countInEach(this.database, workspaces, UNPUBLISHED);
    for (const workspace of workspaces) if (unpublished.get(workspace.id)! > 0) this.wake(workspace);
    for (const [id, at] of this.announcedAt) if (!isRecent(at)) this.announcedAt.delete(id);
  }

  /** A page for each workspace in turn, so that one backlog or one broken topic delays no other. */
  private async publishDue(): Promise<void> {
    const failures: unknown[] = [];
    for (const workspace of this.due.values()) {
      if (this.sweeping.isStopped) return;
      if (this.underWay.has(workspace.id)) continue;
      const pausedMs = this.pacer.pausedMs(workspace.id);
      if (pausedMs > 0) {
        // Do not wait here, which would keep this publisher from serving the quiet workspace.
        this.publishers[0]!.wakeIn(pausedMs);
        continue;
      }
      this.due.delete(workspace.id);
      this.underWay.add(workspace.id);
      let hasMore = false;
      try {
        hasMore = await this.database.transaction(workspace.id, (tx) => this.publishPage(tx, workspace));
      } catch (error) {
        // The next sweep tries this workspace again.
        failures[0] ??= error;
      }
      this.underWay.delete(workspace.id);
      // To the back of the queue if it has more, or was woken meanwhile and the other publishers skipped it.
      if (this.due.delete(workspace.id) || hasMore) this.due.set(workspace.id, workspace);
    }
    if (failures.length > 0) throw failures[0];
  }

  /** Wakes exporters whose sinks are idle, since those do not read the log. */
  private announce({ id }: Workspace): void {
    if (isRecent(this.announcedAt.get(id) ?? -Infinity)) return;
    this.announcedAt.set(id, performance.now());
    this.notices.announce({ about: 'rows', workspaceId: id });
  }

  private async publishPage(tx: Transaction, workspace: Workspace): Promise<boolean> {
    // Replicas take turns, which keeps the log in order. Losing this commit would only repeat entries.
    await tx.query(
      "SELECT pg_advisory_xact_lock(hashtextextended('relay ' || tenancy.tenant(), 0)), set_config('synchronous_commit', 'off', true)",
    );
    const { entries, hasMore } = await nextUnpublished(tx, workspace, this.log.maxBodyBytes);
    if (entries.length === 0) return false;

    this.announce(workspace);
    await this.log.publish(workspace, entries);
    await markPublished(tx, entries);
    return hasMore;
  }
}

function isRecent(at: number): boolean {
  return performance.now() - at < ROWS_NOTICE_MS;
}
