import { Injectable } from '@nestjs/common';
import type { InputOf, Receipt, RepairResult } from '@weir/shared/contracts/api';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import { asProblem, codeOf, Problem } from '@weir/shared/contracts/problems';
import { type Caller } from '@weir/shared/tenancy/workspaces';
import { Supervisor } from '../background/supervisor';
import { Deliverer } from '../delivery/deliverer';
import { Drainer } from '../delivery/drainer';
import { withRestarts } from '../ledger/lease';
import { laneName } from '../delivery/pass-of';
import { countOf, type Lane, lanesOf } from '../ledger/pass';
import { faultIn } from '../sinks/fault-in';
import { Passes } from '../ledger/passes';
import { sinkHeld } from '../sinks/hold';
import { hasNoObject } from '../runs/run-events';
import { RunLedger } from '../runs/run-ledger';
import type { FileList, Permit } from '../sinks/destination';
import { Destinations } from '../sinks/destinations';
import { Drives, isAway } from '../sinks/drives';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import type { SinkRepair } from './object-writer';
import { RowRepair } from './row-repair';
import { RunRepair } from './run-repair';

/** After these a repair goes on to the sink's next object. Any other fault would recur for each of them. */
const FAULTS_OF_AN_OBJECT = [
  'foreign-object',
  'damaged-segment',
  'damaged-rows',
  'row-too-large',
  'run-too-large',
  'sink-paused',
];

/** Finds the objects that are missing or changed, and has them written again. It can be cut short, and run again. */
@Injectable()
export class ObjectRepairs {
  private readonly locks = new KeyedSemaphore();

  constructor(
    private readonly sinks: SinkStore,
    private readonly destinations: Destinations,
    private readonly drives: Drives,
    private readonly drainer: Drainer,
    private readonly deliverer: Deliverer,
    private readonly supervisor: Supervisor,
    private readonly passes: Passes,
    private readonly runLedger: RunLedger,
    private readonly rows: RowRepair,
    private readonly runs: RunRepair,
  ) {}

  async repair(caller: Caller, { sink: name, newFolder }: InputOf<'repairReceipts'>): Promise<RepairResult> {
    if (newFolder && name === undefined)
      throw new Problem(400, 'invalid-request', 'Name the sink whose folder is gone.');
    const result: RepairResult = {
      ...{ rows: 0, withheld: 0, bytes: 0, receipts: [], withheldBy: {}, failed: [], paused: [] },
      ...{ checked: 0, gone: 0, setAside: [], rebuilt: [], unread: [] },
    };
    for (const sink of await this.sinks.namedOrAll(caller.workspace, name)) {
      await this.locks
        .run(sink.id, () => this.repairSink(caller, sink, newFolder, result))
        .catch((error: unknown) => noteFailure(result, sink, error));
    }
    for (const { rows, byteCount } of result.receipts) {
      result.rows += rows;
      result.bytes += byteCount;
    }
    return { ...result, withheld: countOf(result.withheldBy) };
  }

  private async repairSink(
    caller: Caller,
    asked: Sink,
    newFolder: boolean,
    result: RepairResult,
  ): Promise<void> {
    const { workspace } = caller;
    if (!this.destinations.open(workspace, asked).objects) return void result.unread.push(asked.name);
    const sink = await this.drives.check(workspace, asked).then(
      () => asked,
      (error: unknown) => {
        if (!newFolder || !isAway(error)) throw error;
        return this.drives.replace(caller, asked);
      },
    );
    if (sink.heldSince) throw sinkHeld(sink);
    const { objects, fileList } = this.destinations.open(workspace, sink);
    const repair: SinkRepair = { ...caller, sink, objects: objects!, result };
    const lanes = lanesOf(workspace, sink);

    for (const lane of lanes) await this.repairLane(repair, lane);
    const ofRuns = (await this.runLedger.receiptsTo(workspace, sink)).filter((one) => !hasNoObject(one));
    for (const receipt of await this.damaged(repair, ofRuns))
      await this.attempt(repair, () => this.runs.rewrite(repair, receipt));
    if (fileList) await this.repairTable(repair, lanes, fileList);
    await this.supervisor.tell(workspace, sink, undefined);
  }

  private async repairLane(repair: SinkRepair, lane: Lane): Promise<void> {
    const damaged = await this.damaged(repair, await this.receiptsOf([lane]));
    if (damaged.length === 0) return;
    await this.drainer.holding(lane, async () => {
      // A repair takes the next backfill's number, so first adopt any object that a crash left under that number.
      await this.deliverer.adoptOrphans(lane).catch((error: unknown) => {
        // A table that is made again from the receipts leaves that object out.
        if (codeOf(error) !== 'table-damaged') passOver(repair, error);
      });
      for (const pass of await this.rows.passesOf(lane, damaged)) {
        await this.attempt(repair, async () => {
          // As for a delivery: a pause stops rows from leaving.
          const sink = await this.sinks.named(lane.workspace, lane.sink.name);
          if (sink.paused) throw sinkPaused(sink);
          return this.rows.rewrite(repair, lane, pass);
        });
      }
    });
  }

  private async repairTable({ sink, result }: SinkRepair, lanes: Lane[], fileList: FileList): Promise<void> {
    try {
      return await fileList.check(await this.receiptsOf(lanes));
    } catch (error) {
      if (codeOf(error) !== 'table-damaged') throw error;
    }
    // A table's metadata is rebuilt from its data files, so those must all have been repaired.
    if (result.failed.some((failure) => failure.sink === sink.name)) return;
    const names = lanes.map(({ partition }) => laneName(partition));
    await this.holdingAll(lanes, async (permit) =>
      fileList.rebuild(await this.receiptsOf(lanes), names, permit),
    );
    result.rebuilt.push(sink.name);
  }

  private holdingAll([lane, ...others]: Lane[], work: (permit: Permit) => Promise<void>): Promise<void> {
    return this.drainer.holding(lane!, (permit) =>
      others.length > 0 ? this.holdingAll(others, work) : work(permit),
    );
  }

  private async receiptsOf(lanes: Lane[]): Promise<Receipt[]> {
    const passes = await Promise.all(lanes.map((lane) => this.passes.ofLane(lane)));
    return passes.flat().flatMap(({ receipt }) => receipt ?? []);
  }

  private async damaged(repair: SinkRepair, receipts: Receipt[]): Promise<Receipt[]> {
    const damaged: Receipt[] = [];
    for (const receipt of receipts) {
      const fault = await faultIn(repair.objects, receipt).catch((error: unknown) => passOver(repair, error));
      if (fault) damaged.push(receipt);
      repair.result.checked++;
    }
    return damaged;
  }

  private async attempt(repair: SinkRepair, work: () => Promise<Receipt>): Promise<void> {
    await withRestarts(work).then(
      (receipt) => repair.result.receipts.push(receipt),
      (error: unknown) => passOver(repair, error),
    );
  }
}

function sinkPaused(sink: Sink): Problem {
  if (sink.heldSince) return sinkHeld(sink);
  const advice = `Run "weir sink resume ${sink.name}", and then "weir receipts repair ${sink.name}".`;
  return new Problem(409, 'sink-paused', `The sink is paused. ${advice}`);
}

function passOver({ sink, result }: SinkRepair, error: unknown): void {
  if (!FAULTS_OF_AN_OBJECT.includes(asProblem(error).code)) throw error;
  noteFailure(result, sink, error);
}

function noteFailure({ failed }: RepairResult, { name }: Sink, error: unknown): void {
  const { code, message: reason } = asProblem(error);
  if (!failed.some((one) => one.sink === name && one.reason === reason))
    failed.push({ sink: name, code, reason });
}
