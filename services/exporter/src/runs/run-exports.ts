import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { InputOf, Receipt } from '@weir/shared/contracts/api';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import { isUuid } from '@weir/shared/platform/database';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { RuleLeases } from '../delivery/rule-leases';
import { CLAIM_POLL_MS, Superseded, withRestarts } from '../ledger/lease';
import { exportIdOf } from '../delivery/pass-of';
import { sinkHeld } from '../sinks/hold';
import { type Archive, type Content, type Destination, foreignObject } from '../sinks/destination';
import { Destinations } from '../sinks/destinations';
import { Drives } from '../sinks/drives';
import { folderOf, type Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import type { ReadRun } from './read-run';
import { awaitsConsent, noSuchRun, runNotWhole } from './refusals';
import type { RunExport } from './run-events';
import { RunLedger } from './run-ledger';
import { RunReader } from './run-reader';
import type { RunSinkState } from './run-statements';

/** Delivers one run as one object: gate, intent, fence, object, receipt. It moves no watermark. */
@Injectable()
export class RunExports {
  private readonly locks = new KeyedSemaphore();

  constructor(
    private readonly sinks: SinkStore,
    private readonly destinations: Destinations,
    private readonly reader: RunReader,
    private readonly ledger: RunLedger,
    private readonly fence: RuleLeases,
    private readonly drives: Drives,
  ) {}

  export(workspace: Workspace, { id, sink }: InputOf<'exportRun'>): Promise<Receipt> {
    return this.locks.run(`${workspace.id} ${sink} ${id}`, () =>
      withRestarts(async () => this.attempt(workspace, await this.sinks.named(workspace, sink), id)),
    );
  }

  private async attempt(workspace: Workspace, sink: Sink, run: string): Promise<Receipt> {
    const destination = this.destinations.openForRuns(workspace, sink);
    // A pause stops only the stream of rows, so that a sink can serve for runs alone.
    if (sink.awaitsConsent) throw awaitsConsent(sink);
    if (sink.heldSince) throw sinkHeld(sink);
    // It becomes part of a file's name.
    if (!isUuid(run)) throw noSuchRun();
    await this.drives.check(workspace, sink);
    const { archive } = destination;
    const { end, seqs, missing, receipts, intents } = await this.whenUnclaimed(workspace, sink, run);
    const adopted = archive ? await this.adoptOrphans(workspace, archive, intents) : [];
    if (missing) throw runNotWhole(missing);
    if (!end) throw noSuchRun();

    const lane = { workspace, sink, partition: end.partition };
    const read = await this.reader.read(lane, run, end.through, seqs);
    const intent: RunExport = { sinkId: sink.id, ...end, receipt: receiptFor(sink, run, read) };
    const known = [...receipts, ...adopted].find(({ exportId }) => exportId === intent.receipt.exportId);
    if (known && (!archive || (await holds(archive, known)))) return known;

    // Reading a long run takes time, in which the sink may have been removed.
    if ((await this.sinks.named(workspace, sink.name)).id !== sink.id) throw new Superseded();
    if (!(await this.ledger.intend(workspace, intent, known !== undefined))) throw new Superseded();
    try {
      await this.deliver(workspace, destination, intent, read);
      return await this.ledger.record(workspace, intent);
    } catch (error) {
      await this.ledger.release(workspace, intent).catch(() => undefined);
      throw error;
    }
  }

  private async deliver(
    workspace: Workspace,
    destination: Destination<Content>,
    intent: RunExport,
    { version, content }: ReadRun,
  ): Promise<void> {
    let asks = 0;
    const isCreated = await this.fence.write(
      { workspace, version },
      // Saving the intent has only just taken the claim.
      async () => asks++ === 0 || this.ledger.renew(workspace, intent),
      (permit) => destination.deliver({ ...intent.receipt, content }, permit),
    );
    // An object that is there already is an earlier attempt's: starting again adopts it.
    if (!isCreated) throw new Superseded();
  }

  private async whenUnclaimed(workspace: Workspace, sink: Sink, run: string): Promise<RunSinkState> {
    for (; ; await sleep(CLAIM_POLL_MS)) {
      const state = await this.ledger.state(workspace, sink, run);
      if (!state.isClaimed) return state;
    }
  }

  /** Gives receipts to the objects that were written just before a crash, whatever has become of the run. */
  private async adoptOrphans(
    workspace: Workspace,
    archive: Archive,
    intents: RunExport[],
  ): Promise<Receipt[]> {
    const adopted: Receipt[] = [];
    for (const intent of intents) {
      // Without the claim, clearing up could remove the file that another exporter has just begun.
      if (!(await this.ledger.claim(workspace, intent))) throw new Superseded();
      try {
        await archive.recover(intent.receipt.location);
        if (await holds(archive, intent.receipt)) adopted.push(await this.ledger.record(workspace, intent));
        else await this.ledger.dropIfOld(workspace, intent);
      } finally {
        await this.ledger.release(workspace, intent);
      }
    }
    return adopted;
  }
}

/** Named by what it holds, with the number of rows first so that a run's latest object sorts last. */
function receiptFor(
  sink: Sink,
  run: string,
  { rows, contentHash, byteCount }: ReadRun,
): RunExport['receipt'] {
  const name = `${run}-${String(rows).padStart(9, '0')}-${contentHash.slice(-12)}`;
  const location = `${folderOf(sink, 'runs')}/${name}.jsonl`;
  const exportId = exportIdOf(location, contentHash);
  return { exportId, sink: sink.name, run, location, contentHash, byteCount, rows, withheld: 0 };
}

async function holds(
  archive: Archive,
  { location, contentHash }: RunExport['receipt'] | Receipt,
): Promise<boolean> {
  const found = await archive.digest(location);
  if (found && found.contentHash !== contentHash) throw foreignObject(location);
  return found !== undefined;
}
