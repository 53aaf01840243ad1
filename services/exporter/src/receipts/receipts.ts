import { Injectable } from '@nestjs/common';
import type { Receipt, ReplyOf, VerificationFault } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { asProblem } from '@weir/shared/contracts/problems';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { readGaps } from '../ledger/gaps';
import { Ledger } from '../ledger/ledger';
import { hasNoObject } from '../runs/run-events';
import { RunLedger } from '../runs/run-ledger';
import { Destinations } from '../sinks/destinations';
import { Drives, isAway } from '../sinks/drives';
import { folderOf, noSuchSink, type Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { faultIn } from '../sinks/fault-in';
import { Passes, type RecordedPass } from '../ledger/passes';

type Verification = Required<Omit<ReplyOf<'verifyReceipts'>, 'gaps'>>;
type Fault = Pick<VerificationFault, 'location' | 'reason'>;

const reasonOf = (error: unknown): string => asProblem(error).message;

@Injectable()
export class Receipts {
  constructor(
    private readonly sinks: SinkStore,
    private readonly passes: Passes,
    private readonly ledger: Ledger,
    private readonly runs: RunLedger,
    private readonly destinations: Destinations,
    private readonly drives: Drives,
    private readonly database: Database,
  ) {}

  /**
   * Reads back every object that can be read, and checks that each lane's ranges join up from its start to its
   * watermark. A removed sink's objects may have been deleted on purpose, so they are read only if it is named.
   */
  async verify(workspace: Workspace, name: string | undefined): Promise<ReplyOf<'verifyReceipts'>> {
    const { live, removed } = await this.sinks.load(workspace);
    const sinks = [...live, ...removed].filter(
      (sink) => name === undefined || [sink.name, sink.id].includes(name),
    );
    if (name !== undefined && sinks.length === 0) throw noSuchSink();
    const readsRemoved = name !== undefined && !sinks.some((sink) => live.includes(sink));
    const result: Verification = { checked: 0, failed: [], unread: [], skipped: [] };
    for (const sink of sinks) {
      const { receipts, gaps } = await this.recordOf(workspace, sink);
      const isRemoved = removed.includes(sink) || undefined;
      const skip = (because: 'removed' | 'away'): void => {
        if (receipts.length > 0)
          result.skipped.push({ sink: sink.name, id: sink.id, receipts: receipts.length, because });
      };
      const fail = (faults: Fault[]): void => {
        for (const fault of faults) result.failed.push({ sink: sink.name, ...fault, isRemoved });
      };
      if (isRemoved && !readsRemoved) {
        skip('removed');
        continue;
      }
      fail(gaps.map((reason) => ({ location: null, reason })));
      if (!this.destinations.open(workspace, sink).objects) {
        result.unread.push({ sink: sink.name, receipts: receipts.length });
        continue;
      }
      // A directory that cannot be marked can still be read.
      const trouble = await this.drives.check(workspace, sink).catch((error: unknown) => error);
      if (isAway(trouble)) {
        fail([
          { location: null, reason: isRemoved ? `Its folder is not at ${sink.target}.` : reasonOf(trouble) },
        ]);
        skip('away');
        continue;
      }
      fail(await this.faultsIn(workspace, sink, receipts));
      result.checked += receipts.length;
    }
    const { unread, skipped, ...always } = result;
    const all = await this.database.transaction(workspace.id, (tx) => readGaps(tx, undefined));
    const gaps = all.filter((gap) => sinks.some((sink) => sink.name === gap.sink));
    return {
      ...always,
      ...(unread.length > 0 && { unread }),
      ...(skipped.length > 0 && { skipped }),
      ...(gaps.length > 0 && { gaps }),
    };
  }

  private async recordOf(workspace: Workspace, sink: Sink): Promise<{ receipts: Receipt[]; gaps: string[] }> {
    // The watermarks first: passes recorded meanwhile only reach further.
    const watermarks = await this.ledger.watermarks(workspace, sink);
    const gaps: string[] = [];
    const receipts: Receipt[][] = [];
    for (const partition of partitionsOf(workspace)) {
      const passes = await this.passes.ofLane({ workspace, sink, partition });
      gaps.push(...gapsIn(passes, sink, partition, watermarks[partition]!.seq));
      receipts.push(passes.flatMap(({ receipt }) => receipt ?? []));
    }
    receipts.push((await this.runs.receiptsTo(workspace, sink)).filter((receipt) => !hasNoObject(receipt)));
    return { receipts: receipts.flat(), gaps };
  }

  private async faultsIn(workspace: Workspace, sink: Sink, receipts: Receipt[]): Promise<Fault[]> {
    const { objects, fileList } = this.destinations.open(workspace, sink);
    const faults: Fault[] = [];
    for (const receipt of receipts) {
      const reason = await faultIn(objects!, receipt).catch(reasonOf);
      if (reason) faults.push({ location: receipt.location, reason });
    }
    // A run's object lies outside a table.
    const reason = await fileList?.check(receipts.filter(({ run }) => !run)).catch(reasonOf);
    if (reason) faults.push({ location: `${folderOf(sink)}/metadata`, reason });
    return faults;
  }
}

function gapsIn(passes: RecordedPass[], sink: Sink, partition: number, watermark: number): string[] {
  const ranges = passes
    .filter((pass) => !pass.isBackfill && pass.from <= pass.through)
    .sort((one, other) => one.from - other.from);
  const gaps: string[] = [];
  let reached = sink.start[partition]!;
  for (const { from, through } of ranges) {
    if (from > reached + 1)
      gaps.push(`Nothing accounts for segments ${reached + 1} to ${from - 1} of partition ${partition}.`);
    if (from <= reached) gaps.push(`Segment ${from} of partition ${partition} was passed twice.`);
    reached = through;
  }
  if (reached < watermark)
    gaps.push(`Nothing accounts for segments ${reached + 1} to ${watermark} of partition ${partition}.`);
  return gaps;
}
