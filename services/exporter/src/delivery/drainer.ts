import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { ReasonCounts, Receipt } from '@weir/shared/contracts/api';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import { asProblem } from '@weir/shared/contracts/problems';
import { withDamage } from './with-damage';
import { Gate } from '../gate/gate';
import type { ReadRange } from '../gate/pager';
import { Claims } from '../ledger/claims';
import { Ledger, SinkPaused } from '../ledger/ledger';
import type { Lane } from '../ledger/pass';
import { FoundRows } from '../restore/found-rows';
import type { Permit } from '../sinks/destination';
import { Drives } from '../sinks/drives';
import { FORMATS } from '../sinks/formats/formats';
import { kindOf } from '../sinks/kinds';
import { Deliverer } from './deliverer';
import { CLAIM_POLL_MS, MAX_RESTARTS, Superseded, underLease } from '../ledger/lease';
import { pack, type PackedBatch } from './pack';
import { passOf } from './pass-of';
import { readAhead } from './read-ahead';
import { SharedConcurrency } from './shared-concurrency';

/** Extra concurrent lanes. Each holds two batches in memory, so the limit is for the process, not for each sink. */
const SPARE_LANES = 3;
const FAULTS_OF_A_LANE = [
  'no-verdict',
  'upgrading',
  'import-unfinished',
  'foreign-object',
  'superseded',
  'row-too-large',
];

export interface LaneFailure {
  lane: Lane;
  error: unknown;
}

export interface PassResult {
  receipt: Receipt | null | undefined;
  withheldBy: ReasonCounts;
  /** It retried segments that had been damaged. */
  isLate?: boolean;
}

export interface DrainOptions {
  through: number;
  backfill?: ReadRange['backfill'];
  /** Segment bodies that the log has brought, by sequence number. */
  carried?: ReadonlyMap<number, Buffer | undefined>;
  /** Stops it between two batches. */
  signal?: AbortSignal;
  /** Told the size of each batch's rows, before it is delivered. */
  onBatch?(bytes: number): void;
  onPassed?(passed: PassResult): void;
}

/** Takes a lane from its watermark to a given point, for the background and for `weir export` alike. */
@Injectable()
export class Drainer {
  private readonly locks = new KeyedSemaphore();
  private readonly concurrency = new SharedConcurrency(SPARE_LANES);

  constructor(
    private readonly gate: Gate,
    private readonly deliverer: Deliverer,
    private readonly ledger: Ledger,
    private readonly claims: Claims,
    private readonly found: FoundRows,
    private readonly drives: Drives,
  ) {}

  /**
   * Drains some lanes of one sink. A fault specific to one lane does not stop the others. After any other fault no lane
   * is started, since each would read and encode a batch only to fail too. For the same reason a sink that `hasFailed`
   * last time goes one lane at a time.
   */
  async drainEach(
    lanes: Lane[],
    drainOf: (partition: number) => DrainOptions,
    hasFailed = false,
  ): Promise<LaneFailure | undefined> {
    let failure: LaneFailure | undefined;
    const isStopped = (): boolean => !!failure && !FAULTS_OF_A_LANE.includes(asProblem(failure.error).code);
    const work = async (lane: Lane): Promise<void> => {
      if (isStopped()) return;
      try {
        const drain = drainOf(lane.partition);
        await this.locks.run(nameOf(lane), () => this.drainLocked(lane, drain));
      } catch (error) {
        if (!isStopped()) failure = { lane, error };
      }
    };
    if (hasFailed || !lanes.every(isIndependent)) for (const lane of lanes) await work(lane);
    else await this.concurrency.share(lanes, work);
    return failure;
  }

  /** Keeps deliveries off the lane, in this process and in others, while `work` runs. */
  holding<Result>(lane: Lane, work: (permit: Permit) => Promise<Result>): Promise<Result> {
    return this.locks.run(nameOf(lane), async () => {
      while (!(await this.claims.take(lane))) await sleep(CLAIM_POLL_MS);
      try {
        return await underLease(() => this.claims.renew(lane), work);
      } finally {
        await this.claims.release(lane, undefined).catch(() => undefined);
      }
    });
  }

  private async drainLocked(lane: Lane, drain: DrainOptions): Promise<void> {
    const progress = { restarts: 0, backfilledThrough: 0 };
    while (!drain.signal?.aborted) {
      if (!drain.backfill && (await this.isSettled(lane, drain.through)))
        return this.drives.check(lane.workspace, lane.sink);
      if (!(await this.claims.take(lane))) {
        await sleep(CLAIM_POLL_MS);
        continue;
      }
      try {
        // Renewed throughout, or two exporters with a slow batch would take the lane from each other for ever.
        await underLease(
          () => this.claims.renew(lane),
          () => this.deliverAll(lane, drain, progress),
        );
        return await this.claims.release(lane, undefined);
      } catch (error) {
        if (error instanceof Superseded && ++progress.restarts < MAX_RESTARTS) continue;
        const problem = error instanceof SinkPaused ? undefined : asProblem(error);
        await this.claims.release(lane, problem).catch(() => undefined);
        throw error;
      }
    }
  }

  private async deliverAll(
    lane: Lane,
    drain: DrainOptions,
    progress: { restarts: number; backfilledThrough: number },
  ): Promise<void> {
    await this.drives.check(lane.workspace, lane.sink);
    const open = await this.deliverer.adoptOrphans(lane);
    const watermark = await this.ledger.watermark(lane);
    const { through, backfill } = drain;
    const after = backfill ? progress.backfilledThrough : watermark.seq;

    // A retry takes the range of the attempt before it, so that unchanged rows have the same export id.
    const firstThrough = backfill
      ? undefined
      : open.find((pass) => pass.backfill === undefined && pass.from === after + 1)?.through;
    const span = { after, through: Math.max(through, firstThrough ?? 0), backfill, firstThrough };
    const owed = backfill ? [] : Object.keys(watermark.totals.owed ?? {}).map(Number);
    const spans = owed.length > 0 ? [{ after: owed[0]! - 1, through: owed.at(-1)!, owed }, span] : [span];
    let backfills = watermark.backfills;
    // An open intent means that the last try failed, so do not read ahead until a batch gets through.
    for await (const batch of readAhead(this.batchesOf(lane, spans, drain), open.length > 0)) {
      if (drain.signal?.aborted) return;
      drain.onBatch?.(batch.rowBytes);
      const isLate = batch.retried !== undefined;
      const isBackfill = backfill !== undefined || isLate;
      const pass = withDamage(passOf(lane, batch, isBackfill ? backfills + 1 : undefined), batch);
      const changesNothing = isBackfill && !pass.receipt && !batch.repeats && !pass.owed;
      const receipt = changesNothing ? undefined : await this.deliverer.deliver(lane, pass, batch);
      if (!changesNothing) backfills++;
      progress.restarts = 0;
      progress.backfilledThrough = batch.through;
      drain.onPassed?.({ receipt, withheldBy: pass.withheldBy, isLate });
    }
  }

  private async *batchesOf(
    lane: Lane,
    spans: ReadRange[],
    { carried }: DrainOptions,
  ): AsyncGenerator<PackedBatch> {
    const { batchBytes, wantsOrigins } = kindOf(lane.sink);
    for (const span of spans) {
      const allowed = this.gate.readRowsSince(
        lane,
        { ...span, batchBytes, wantsOrigins, skipsDamage: true },
        carried,
      );
      yield* pack(this.found.without(lane, allowed), lane.sink);
    }
  }

  /** A backfill that a crash cut short lies behind the watermark, and may have left an object with no receipt. */
  private async isSettled(lane: Lane, through: number): Promise<boolean> {
    const { seq, totals } = await this.ledger.watermark(lane);
    if (seq < through || totals.owed) return false;
    return (await this.ledger.intents(lane)).every(({ backfill }) => backfill === undefined);
  }
}

const nameOf = ({ sink, partition }: Lane): string => `${sink.id} ${partition}`;

function isIndependent({ sink }: Lane): boolean {
  return kindOf(sink).hasParallelLanes === true && !FORMATS[sink.format].isTable;
}
