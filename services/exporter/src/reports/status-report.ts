import { Injectable, Optional } from '@nestjs/common';
import type { ReplyOf, SinkStatus } from '@weir/shared/contracts/api';
import { withTimeout } from '@weir/shared/platform/tasks';
import { asProblem } from '@weir/shared/contracts/problems';
import { SegmentReader } from '@weir/shared/store/tables';
import { Settings } from '@weir/shared/platform/settings';
import { type Caller, mayAccess } from '@weir/shared/tenancy/workspaces';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { RowTopics } from '@weir/shared/platform/topics';
import { Unserved } from '../assignment/unserved';
import { LONGEST_RETRY_AFTER_MS } from '../background/sink-breaker';
import { damagedRows, owedBy } from '../ledger/gaps';
import { Claims, type Waiting } from '../ledger/claims';
import { Ledger } from '../ledger/ledger';
import { countOf, sinkTotalsOf, type Watermark } from '../ledger/pass';
import { sinkHeld } from '../sinks/hold';
import { Drives } from '../sinks/drives';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { explained } from './remedies';

const DRIVE_PATIENCE_MS = 3000;

/** Asks no other service, so it still answers when one of them is the trouble. */
@Injectable()
export class StatusReport {
  constructor(
    private readonly sinks: SinkStore,
    private readonly segments: SegmentReader,
    private readonly ledger: Ledger,
    private readonly claims: Claims,
    private readonly settings: Settings,
    private readonly unserved: Unserved,
    private readonly drives: Drives,
    @Optional() private readonly topics?: RowTopics,
  ) {}

  async of(caller: Caller): Promise<ReplyOf<'status'>> {
    const { workspace } = caller;
    const { live } = await this.sinks.load(workspace);
    const waiting = await this.claims.waiting(workspace);
    const sinks = await Promise.all(live.map((sink) => this.ofSink(workspace, sink, waiting.get(sink.id))));
    return {
      workspace: workspace.name,
      rows: await this.segments.rowsAfter(
        workspace,
        partitionsOf(workspace).map(() => 0),
      ),
      sinks: (await this.withOutage(workspace, sinks)).map((sink) =>
        explained(sink, mayAccess(caller, 'admin')),
      ),
    };
  }

  /** Without Kafka no sink has a partition to try, so none would record why it is behind. */
  private async withOutage(workspace: Workspace, sinks: SinkStatus[]): Promise<SinkStatus[]> {
    const isHeldUp = ({ state }: SinkStatus): boolean => state === 'behind' || state === 'waiting';
    const outage = sinks.some(isHeldUp) && (await this.topics?.outage());
    if (!outage) return this.unserved.explain(workspace, sinks);
    const waiting = { code: 'kafka-unavailable', ...outage, nextTryAt: null };
    return sinks.map((sink) => (isHeldUp(sink) ? { ...sink, state: 'waiting', waiting } : sink));
  }

  /** A time that has passed, or that a server noted before it stopped or by another clock, is no next try. */
  private nextTryOf({ paused }: Sink, { nextTryAt }: Waiting): string | null {
    const inMs = Date.parse(nextTryAt ?? '') - Date.now();
    const isPlanned =
      this.settings.deliversInBackground && !paused && inMs > 0 && inMs <= LONGEST_RETRY_AFTER_MS;
    return isPlanned ? nextTryAt : null;
  }

  /** What its last try noted, unless its drive has gone or come back since. */
  private async waitOf(workspace: Workspace, sink: Sink, noted?: Waiting): Promise<Waiting | undefined> {
    try {
      if (!sink.paused) await withTimeout(DRIVE_PATIENCE_MS, this.drives.check(workspace, sink));
      return noted?.code === 'target-away' ? undefined : noted;
    } catch (error) {
      const { code, message } = asProblem(error);
      const reason = code === 'timed-out' ? `${sink.target} does not answer.` : message;
      return { since: new Date().toISOString(), nextTryAt: null, ...noted, code, reason };
    }
  }

  /** Segments that have vanished, or were given up, are in no backlog. */
  private async hasAbsentTail(workspace: Workspace, watermarks: Watermark[]): Promise<boolean> {
    for (const [partition, through] of (await this.segments.heads(workspace)).entries()) {
      const after = watermarks[partition]!.seq;
      if (
        after < through &&
        (await this.segments.absent(workspace.id, { partition, after, through })).length > 0
      )
        return true;
    }
    return false;
  }

  /** Once no damage is known, the sink is only behind. */
  private async waitForRepair(
    workspace: Workspace,
    owed: { segment: string }[],
  ): Promise<Waiting | undefined> {
    const since = owed.length > 0 && (await this.segments.damagedSince(workspace));
    if (!since) return undefined;
    const { code, message } = damagedRows(owed.map(({ segment }) => segment));
    return { code, reason: message, since: since.toISOString(), nextTryAt: null };
  }

  private async ofSink(workspace: Workspace, sink: Sink, noted: Waiting | undefined): Promise<SinkStatus> {
    const watermarks = await this.ledger.watermarks(workspace, sink);
    const backlog = await this.segments.rowsAfter(
      workspace,
      watermarks.map(({ seq }) => seq),
    );
    const owed = owedBy(watermarks);
    const isBehind = backlog > 0 || owed.length > 0 || (await this.hasAbsentTail(workspace, watermarks));
    const waiting =
      (await this.waitOf(workspace, sink, isBehind ? noted : undefined)) ??
      (await this.waitForRepair(workspace, owed));
    const { rows, bytes, withheldBy, lastDeliveredAt } = sinkTotalsOf(watermarks);
    return {
      name: sink.name,
      target: sink.target,
      state: sink.paused ? 'paused' : waiting ? 'waiting' : isBehind ? 'behind' : 'caught-up',
      waiting: holdOf(sink) ?? (waiting ? { ...waiting, nextTryAt: this.nextTryOf(sink, waiting) } : null),
      damagedSegments: owed.length || undefined,
      backlog: owed.reduce((sum, { rows }) => sum + rows, backlog),
      rows,
      bytes,
      withheld: countOf(withheldBy),
      withheldBy,
      lastDeliveredAt,
    };
  }
}

function holdOf(sink: Sink): Waiting | undefined {
  if (!sink.heldSince) return undefined;
  const { code, message } = sinkHeld(sink);
  return { code, reason: message, since: sink.heldSince, nextTryAt: null };
}
