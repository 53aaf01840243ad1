import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { CLAIM_POLL_MS } from '../ledger/lease';
import { exportIdOf } from '../delivery/pass-of';
import { Claims } from '../ledger/claims';
import { Ledger } from '../ledger/ledger';
import { type Lane, lanesOf } from '../ledger/pass';
import { Passes } from '../ledger/passes';
import { RunLedger } from '../runs/run-ledger';
import { type Destination, foreignObject } from '../sinks/destination';
import { Destinations } from '../sinks/destinations';
import { Drives } from '../sinks/drives';
import { FORMATS, rowsIn } from '../sinks/formats/formats';
import { folderOf, type Sink } from '../sinks/sink';
import { ROWS_OBJECT } from '../restore/former-folders';
import { FoundRows } from '../restore/found-rows';

const RUN_OBJECT = /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})-(\d{9})-([0-9a-f]{12})\.jsonl$/;

type Readable = Required<Pick<Destination, 'archive' | 'objects'>> & Pick<Destination, 'mayLandLate'>;

/** Learns from a destination what a restored store has forgotten. It can be cut short, and run again. */
@Injectable()
export class Reconciler {
  private readonly locks = new KeyedSemaphore();

  constructor(
    private readonly destinations: Destinations,
    private readonly passes: Passes,
    private readonly ledger: Ledger,
    private readonly claims: Claims,
    private readonly runs: RunLedger,
    private readonly found: FoundRows,
    private readonly drives: Drives,
  ) {}

  /** Gives a receipt to each of a held sink's objects that has none. False if it cannot be read back. */
  async reconcile(workspace: Workspace, sink: Sink): Promise<boolean> {
    const { archive, objects, mayLandLate } = this.destinations.open(workspace, sink);
    if (!archive || !objects) return false;
    await this.drives.check(workspace, sink);
    await this.locks.run(sink.id, async () => {
      const folder = posix.dirname(`${folderOf(sink)}/${FORMATS[sink.format].fileName('name')}`);
      const names = await objects.list(folder);
      for (const lane of lanesOf(workspace, sink)) {
        const own = names.filter((name) => ROWS_OBJECT.exec(name)?.[1] === String(lane.partition));
        const locations = own.sort().map((name) => `${folder}/${name}`);
        await this.reconcileLane(lane, { archive, objects, mayLandLate }, locations);
      }
      await this.reconcileRuns(workspace, sink);
    });
    return true;
  }

  /** Passes what is stored, as a sink that is added with `--from now` does. */
  async leaveOutUntil(workspace: Workspace, sink: Sink, heads: number[]): Promise<void> {
    for (const lane of lanesOf(workspace, sink)) {
      await this.whileClaimed(lane, async () => {
        const { seq } = await this.ledger.watermark(lane);
        const through = heads[lane.partition]!;
        const pass = { from: seq + 1, through, location: '', withheldBy: {}, withheld: {} };
        if (through > seq) await this.ledger.record(lane, pass, () => Promise.resolve());
      });
    }
  }

  private async whileClaimed(lane: Lane, work: () => Promise<void>): Promise<void> {
    while (!(await this.claims.take(lane))) await sleep(CLAIM_POLL_MS);
    await work().finally(() => this.claims.release(lane, undefined).catch(() => undefined));
  }

  private reconcileLane(lane: Lane, destination: Readable, locations: string[]): Promise<void> {
    return this.whileClaimed(lane, async () => {
      const passes = await this.passes.ofLane(lane);
      const known = new Set(passes.map(({ receipt }) => receipt?.location));
      for (const location of locations)
        if (!known.has(location)) await this.adopt(lane, destination, location);
      // What they wrote has been found, and no later attempt has their names.
      for (const { receipt } of await this.ledger.intents(lane))
        await destination.archive.recover(receipt!.location);
      await this.ledger.dropIntents(lane);
    });
  }

  /** Its range is empty: the segments that it was made from may be gone, and their numbers given to others. */
  private async adopt(
    lane: Lane,
    { archive, objects, mayLandLate }: Readable,
    location: string,
  ): Promise<void> {
    const { workspace, sink } = lane;
    const digest = await archive.digest(location);
    // A table's data file that was never committed.
    if (!digest) return archive.recover(location);
    const rows = await rowsIn(sink.format, await objects.read(location), mayLandLate);
    if (!rows) throw foreignObject(location);

    const marks = this.found.marksOf(workspace, rows);
    const exportId = exportIdOf(location, digest.contentHash);
    const { seq } = await this.ledger.watermark(lane);
    const receipt = { exportId, sink: sink.name, location, ...digest, rows: rows.length, withheld: 0 };
    await this.ledger.record(
      lane,
      { from: seq + 1, through: seq, location, withheldBy: {}, withheld: {}, receipt },
      (tx) => this.found.add(tx, sink, exportId, marks),
    );
  }

  /** A run's object is named by its run, its number of rows and its hash. */
  private async reconcileRuns(workspace: Workspace, sink: Sink): Promise<void> {
    const { archive, objects } = this.destinations.openForRuns(workspace, sink);
    const known = new Set((await this.runs.receiptsTo(workspace, sink)).map(({ location }) => location));
    const folder = folderOf(sink, 'runs');
    for (const name of await objects!.list(folder)) {
      const [, run, rows, hashEnd] = RUN_OBJECT.exec(name) ?? [];
      const location = `${folder}/${name}`;
      const digest = run && !known.has(location) && (await archive!.digest(location));
      if (!digest) continue;
      if (!digest.contentHash.endsWith(hashEnd!)) throw foreignObject(location);
      const exportId = exportIdOf(location, digest.contentHash);
      const receipt = {
        exportId,
        sink: sink.name,
        run,
        location,
        ...digest,
        rows: Number(rows),
        withheld: 0,
      };
      // It covers no segment that is known, so it lets no run expire as delivered.
      await this.runs.record(workspace, { sinkId: sink.id, partition: 0, through: 0, receipt });
    }
  }
}
