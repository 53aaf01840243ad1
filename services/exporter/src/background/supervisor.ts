import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { BackgroundTask } from '@weir/shared/platform/tasks';
import { Database } from '@weir/shared/platform/database';
import { RowLog } from '@weir/shared/platform/row-log';
import { type Notice, Notices, ROWS_NOTICE_MS, SAFETY_POLL_MS } from '@weir/shared/platform/notices';
import { SegmentReader } from '@weir/shared/store/tables';
import { Settings } from '@weir/shared/platform/settings';
import { countInEach } from '@weir/shared/tenancy/workspaces';
import { type Workspace } from '@weir/shared/contracts/workspace';
import { Assignments } from '../assignment/assignments';
import { Drainer, type LaneFailure } from '../delivery/drainer';
import { Heads } from '../delivery/heads';
import { Claims } from '../ledger/claims';
import { Ledger } from '../ledger/ledger';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { groupOf } from '../sinks/group-of';
import { type RunnerParts, SinkRunner } from './sink-runner';

const SWEEP_MS = 2500;
/** The embedded log is the store itself, and a laptop should idle. */
const EMBEDDED_SWEEP_MS = 10_000;
const ALERT_MS = 6 * ROWS_NOTICE_MS;

/** Grows with each change to a workspace's sinks, and with each of its segments. */
const CHANGES = `
  SELECT coalesce(sum(seq), 0) FROM (
    SELECT seq FROM exporter.streams WHERE workspace_id = tenancy.tenant() AND stream = 'sinks' UNION ALL
    SELECT seq FROM capture.streams WHERE workspace_id = tenancy.tenant() AND starts_with(stream, 'rows-')
  ) AS streams`;

interface Served {
  /** By sink id. */
  runners: Map<string, SinkRunner>;
  /** The value of `CHANGES` when the runners were last updated. */
  changes?: number;
}

/** Runs one `SinkRunner` for each sink that is not paused, in the workspaces that this process serves. */
@Injectable()
export class Supervisor implements OnApplicationBootstrap, BeforeApplicationShutdown {
  /** By workspace id. */
  private readonly served = new Map<string, Served>();
  private readonly stopping = new Set<Promise<void>>();
  private readonly task = new BackgroundTask('exporter', () => this.reconcile(), SAFETY_POLL_MS);
  private readonly parts: RunnerParts;
  /** The workspaces whose sinks were announced to have changed. */
  private readonly announced = new Set<string>();
  private checkedAllAt = -Infinity;

  constructor(
    private readonly database: Database,
    private readonly sinks: SinkStore,
    private readonly settings: Settings,
    private readonly assignments: Assignments,
    private readonly notices: Notices,
    log: RowLog,
    drainer: Drainer,
    ledger: Ledger,
    claims: Claims,
    heads: Heads,
    segments: SegmentReader,
  ) {
    const sweepMs = settings.mode === 'embedded' ? EMBEDDED_SWEEP_MS : SWEEP_MS;
    this.parts = { sweepMs, alertMs: ALERT_MS, log, drainer, ledger, claims, heads, segments };
  }

  onApplicationBootstrap(): void {
    if (!this.settings.deliversInBackground) return;
    this.notices.listen((notice) => this.hear(notice));
    this.task.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.task.stop();
    for (const workspaceId of this.served.keys()) this.letGo(workspaceId);
    await Promise.all(this.stopping);
  }

  /** Tells the sink's runner how a requested export has ended. */
  async tell(workspace: Workspace, sink: Sink, failure: LaneFailure | undefined): Promise<void> {
    await this.served.get(workspace.id)?.runners.get(sink.id)?.tell(failure);
  }

  private hear(notice: Notice): void {
    if (notice.about === 'workspaces') {
      this.checkedAllAt = -Infinity;
      return this.task.wake();
    }
    const served = this.served.get(notice.workspaceId);
    if (notice.about === 'rows') return served?.runners.forEach((runner) => runner.rouse());
    // The shared pool may hear of a sink before it has heard of its workspace.
    if (!served && this.settings.exporterWorkspaces) return;
    this.announced.add(notice.workspaceId);
    this.task.wake();
  }

  /** Two statements when nothing has changed, however many workspaces there are. */
  private async reconcile(): Promise<void> {
    const checksAll = this.announced.size === 0 || performance.now() - this.checkedAllAt >= SAFETY_POLL_MS;
    if (checksAll) this.checkedAllAt = performance.now();
    const all = await this.assignments.served();
    const ids = new Set(all.map(({ id }) => id));
    for (const workspaceId of this.served.keys()) if (!ids.has(workspaceId)) this.letGo(workspaceId);
    const workspaces = all.filter(({ id }) => checksAll || this.announced.has(id));
    this.announced.clear();
    const changes = await countInEach(this.database, workspaces, CHANGES);
    for (const workspace of workspaces) {
      const served = this.served.get(workspace.id) ?? { runners: new Map<string, SinkRunner>() };
      this.served.set(workspace.id, served);
      if (served.changes === changes.get(workspace.id)) continue;
      await this.align(workspace, served);
      served.changes = changes.get(workspace.id);
    }
  }

  private async align(workspace: Workspace, { runners, changes }: Served): Promise<void> {
    const { live } = await this.sinks.load(workspace);
    const active = live.filter(({ paused }) => !paused);
    for (const [id, runner] of runners) {
      // Replace a runner whose sink has a new era or folder, as after a hold, because it can deliver nothing.
      const now = active.find((sink) => sink.id === id);
      if (now && now.era === runner.sink.era && now.mark === runner.sink.mark) continue;
      runners.delete(id);
      this.retire(runner, !live.some(({ name }) => name === runner.sink.name));
    }
    for (const sink of active) {
      const group = groupOf(this.settings, workspace, sink);
      const runner = runners.get(sink.id) ?? new SinkRunner(workspace, sink, group, this.parts);
      runners.set(sink.id, runner);
      // At start-up most sinks have nothing to do, so do not make them all join their groups.
      if (changes === undefined) runner.look();
      else runner.rouse();
    }
  }

  /** Keeps the workspace's consumer groups: other exporters take them over, or its erasure deletes them. */
  private letGo(workspaceId: string): void {
    this.served.get(workspaceId)?.runners.forEach((runner) => this.retire(runner, false));
    this.served.delete(workspaceId);
  }

  /** In the background, because a slow sink must not keep another from starting. */
  private retire(runner: SinkRunner, forgetsGroup: boolean): void {
    const stopped = runner
      .stop()
      .then(() => (forgetsGroup ? this.parts.log.forget(runner.group) : undefined))
      // Another replica may still be in the group. The last to leave removes it, or Kafka does in time.
      .catch(() => undefined)
      .finally(() => this.stopping.delete(stopped));
    this.stopping.add(stopped);
  }
}
