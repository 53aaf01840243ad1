import { BackgroundTask } from '@weir/shared/platform/tasks';
import type { LogSubscription, RowLog } from '@weir/shared/platform/row-log';
import { asProblem, Problem } from '@weir/shared/contracts/problems';
import type { SegmentReader } from '@weir/shared/store/tables';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import type { DrainOptions, Drainer, LaneFailure } from '../delivery/drainer';
import type { Heads } from '../delivery/heads';
import { BATCH_BYTES } from '../gate/pager';
import type { Claims } from '../ledger/claims';
import { type Ledger, SinkPaused } from '../ledger/ledger';
import { RetryLater } from '../sinks/destination';
import type { Sink } from '../sinks/sink';
import { Inbox } from './inbox';
import { SinkBreaker } from './sink-breaker';

/** Between flushes, how often a runner that is receiving entries checks whether a batch is full. */
const LOOK_MS = 200;

export interface RunnerParts {
  /** How often the store is compared with the watermarks, in case the log has lost something. */
  sweepMs: number;
  /** How long a sink that is caught up stays in its group after the last news. */
  alertMs: number;
  log: RowLog;
  drainer: Drainer;
  ledger: Ledger;
  claims: Claims;
  heads: Heads;
  segments: SegmentReader;
}

/**
 * Keeps one sink caught up, as one member of its consumer group. When idle it leaves the group, and then holds no
 * connection and no timer.
 */
export class SinkRunner {
  private readonly inbox = new Inbox();
  private readonly stopping = new AbortController();
  private readonly breaker = new SinkBreaker(() => this.task.wake());
  private readonly task: BackgroundTask;
  /** Undefined while the runner is idle. */
  private subscription: LogSubscription | undefined;
  private leaving: Promise<unknown> = Promise.resolve();
  /** Joining can take seconds. Meanwhile every partition is read from the store, and claims decide who delivers. */
  private isJoining = false;
  private alertUntil = 0;
  /** Partitions that are read from the store without waiting for the log. */
  private silent: number[] = [];
  private sweepAt = 0;
  private flushAt = 0;
  /** The lane of the last failure, and its watermark then. */
  private stuck: { partition: number; watermark: number } | undefined;

  constructor(
    readonly workspace: Workspace,
    readonly sink: Sink,
    readonly group: string,
    private readonly parts: RunnerParts,
  ) {
    this.task = new BackgroundTask(`sink ${workspace.name}/${sink.name}`, () => this.turn(), undefined, {
      workspace: workspace.id,
      sink: sink.id,
    });
  }

  /** Joins the group if the sink is behind. */
  look(): void {
    this.task.wake();
  }

  /** Wakes the runner, and keeps it in its group in case more rows follow. */
  rouse(): void {
    this.stayAlert();
    this.task.wake();
  }

  /** Takes the outcome of a requested export. A success ends the wait, and a destination's Retry-After starts one. */
  async tell(failure: LaneFailure | undefined): Promise<void> {
    if (!failure) this.breaker.close();
    else if (failure.error instanceof RetryLater) {
      await this.breaker.trip(failure.error);
      await this.noteNextTry(failure);
    }
    this.task.wake();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.task.stop();
    this.leave();
    await this.leaving;
  }

  private stayAlert(): void {
    this.alertUntil = performance.now() + this.parts.alertMs;
  }

  private join(): void {
    this.isJoining = true;
    this.inbox.assign(partitionsOf(this.workspace));
    this.subscription = this.parts.log.follow(this.workspace, this.group, {
      onAssigned: (partitions) => {
        this.isJoining = false;
        this.inbox.assign(partitions);
        this.task.wake();
      },
      onEntries: (partition, entries) => {
        const room = this.inbox.add(partition, entries);
        const dueInMs = this.inbox.isFull ? 0 : this.flushAt - performance.now();
        if (dueInMs > 0) this.task.wakeIn(Math.min(dueInMs, LOOK_MS));
        else this.task.wake();
        return room;
      },
    });
  }

  private leave(): void {
    this.breaker.close();
    this.breaker.shutdown();
    this.inbox.assign([]);
    this.leaving = Promise.all([this.leaving, this.subscription?.close()]).then(() => undefined);
    this.subscription = undefined;
  }

  private async turn(): Promise<void> {
    let rests = false;
    try {
      await this.catchUp();
      rests = !this.subscription;
    } finally {
      if (!rests) this.task.wakeIn(this.parts.sweepMs);
    }
  }

  private async catchUp(): Promise<void> {
    if (performance.now() >= this.sweepAt) {
      this.silent = this.inbox.takeSilent();
      this.sweepAt = performance.now() + this.parts.sweepMs;
    }
    const heads = await this.parts.heads.deliverable(this.workspace);
    const watermarks = await this.commitWatermarks();
    if (heads.some((head, partition) => head > watermarks[partition]!)) this.stayAlert();
    if (performance.now() >= this.alertUntil) return this.leave();
    if (!this.subscription) this.join();

    if (this.stuck && watermarks[this.stuck.partition]! > this.stuck.watermark) {
      // An export through another replica got through.
      this.stuck = undefined;
      this.breaker.close();
    }
    const targets = heads.map((head, partition) => this.targetOf(partition, head));
    const behind = this.inbox.partitions.filter((partition) => targets[partition]! > watermarks[partition]!);
    if (behind.length === 0 || this.breaker.isOpen) return;

    if (!(await this.isDue(watermarks))) return this.task.wakeIn(this.flushAt - performance.now());
    this.flushAt = performance.now() + this.sink.flushSeconds * 1000;
    await this.deliver(behind, targets);
  }

  private targetOf(partition: number, head: number): number {
    return this.isJoining || this.silent.includes(partition)
      ? head
      : Math.min(head, this.inbox.announced(partition));
  }

  /** At once after a quiet spell or with a full batch waiting, and otherwise once in each flush interval. */
  private async isDue(watermarks: number[]): Promise<boolean> {
    if (performance.now() >= this.flushAt || this.inbox.isFull) return true;
    return this.parts.segments.holdsAtLeast(this.workspace, watermarks, BATCH_BYTES);
  }

  private async deliver(partitions: number[], targets: number[]): Promise<void> {
    const { workspace, sink } = this;
    // The lane that failed goes last, or a batch that the destination refuses would hold up the other lanes.
    const first = (this.stuck?.partition ?? -1) + 1;
    const turnOf = (partition: number): number => (partition - first + targets.length) % targets.length;
    const lanes = partitions
      .toSorted((one, other) => turnOf(one) - turnOf(other))
      .map((partition) => ({ workspace, sink, partition }));

    const drainOf = (partition: number): DrainOptions => ({
      through: targets[partition]!,
      carried: this.inbox.bodies(partition),
      signal: this.stopping.signal,
      onBatch: (bytes) => (this.breaker.batchBytes = bytes),
    });
    let failure: LaneFailure | undefined;
    const attempt = async (): Promise<void> => {
      failure = await this.parts.drainer.drainEach(lanes, drainOf, this.stuck !== undefined);
      if (failure && !(failure.error instanceof SinkPaused)) throw failure.error;
    };
    const isThrough = await this.breaker.fire(attempt);
    // Undelivered rows are still due, even if the sink is resumed before this runner is stopped.
    if (failure || !isThrough) this.flushAt = 0;
    this.stuck = undefined;
    const watermarks = await this.commitWatermarks();
    if (isThrough || !failure) return;

    const { partition } = failure.lane;
    this.stuck = { partition, watermark: watermarks[partition]! };
    await this.noteNextTry(failure);
    // The reason can name a private path, so it goes to `weir status` and not to the server's log.
    const { status, code } = asProblem(failure.error);
    throw new Problem(status, code, `The sink is waiting (${code}). See "weir status".`);
  }

  private async noteNextTry({ lane }: LaneFailure): Promise<void> {
    const { nextTryAt } = this.breaker;
    if (nextTryAt) await this.parts.claims.noteNextTry(lane, nextTryAt);
  }

  /** Ship first, advance second: the log's offset only ever follows the store's watermark. */
  private async commitWatermarks(): Promise<number[]> {
    const watermarks = (await this.parts.ledger.watermarks(this.workspace, this.sink)).map(({ seq }) => seq);
    for (const partition of this.inbox.partitions) {
      const watermark = watermarks[partition]!;
      this.inbox.drop(partition, (seq) => seq <= watermark);
      // The watermark is safe in the store, and the next turn commits it again.
      await this.subscription?.commit(partition, watermark).catch(() => undefined);
    }
    return watermarks;
  }
}
