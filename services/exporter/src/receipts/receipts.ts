import { Injectable } from '@nestjs/common';
import type { Receipt, ReplyOf, VerificationFault } from '@weir/shared/api';
import { asProblem } from '@weir/shared/problems';
import { partitionsOf, type Workspace } from '@weir/shared/tenancy';
import { Ledger } from '../ledger/ledger';
import { RunLedger } from '../runs/run-ledger';
import type { Archive } from '../sinks/destination';
import { Destinations } from '../sinks/destinations';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { Passes, type RecordedPass } from './passes';

@Injectable()
export class Receipts {
  constructor(
    private readonly sinks: SinkStore,
    private readonly passes: Passes,
    private readonly ledger: Ledger,
    private readonly runs: RunLedger,
    private readonly destinations: Destinations,
  ) {}

  /** Reads back every object that can be, and checks that each lane's ranges join up from its start to its watermark. */
  async verify(workspace: Workspace, name: string | undefined): Promise<ReplyOf<'verifyReceipts'>> {
    const failed: VerificationFault[] = [];
    const unread: { sink: string; receipts: number }[] = [];
    let checked = 0;
    for (const sink of await this.sinks.namedOrAll(workspace, name)) {
      // The watermarks first: passes recorded meanwhile only reach further.
      const watermarks = await this.ledger.watermarks(workspace, sink);
      const ofRows: Receipt[][] = [];
      for (const partition of partitionsOf(workspace)) {
        const passes = await this.passes.ofLane({ workspace, sink, partition });
        const gaps = gapsIn(passes, sink, partition, watermarks[partition]!.seq);
        failed.push(...gaps.map((reason) => ({ sink: sink.name, location: null, reason })));
        ofRows.push(passes.flatMap(({ receipt }) => receipt ?? []));
      }
      const { archive } = this.destinations.open(workspace, sink);
      const receipts = [...ofRows.flat(), ...(await this.runs.receiptsTo(workspace, sink))];
      if (!archive) {
        unread.push({ sink: sink.name, receipts: receipts.length });
        continue;
      }
      for (const receipt of receipts) {
        // A run's object lies outside a table, and is plain in any format.
        const holder = receipt.run ? this.destinations.openForRuns(workspace, sink).archive! : archive;
        const reason = await faultIn(holder, receipt);
        if (reason) failed.push({ sink: sink.name, location: receipt.location, reason });
        checked++;
      }
    }
    return { checked, failed, unread: unread.length > 0 ? unread : undefined };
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

async function faultIn(
  archive: Archive,
  { location, contentHash, byteCount }: Receipt,
): Promise<string | undefined> {
  try {
    const found = await archive.digest(location);
    if (!found) return 'The object is missing.';
    if (found.byteCount !== byteCount)
      return `The object has ${found.byteCount} bytes, and its receipt says ${byteCount}.`;
    return found.contentHash === contentHash ? undefined : "The object's hash is not the one on its receipt.";
  } catch (error) {
    return asProblem(error).message;
  }
}
