import { Injectable } from '@nestjs/common';
import type { Receipt } from '@weir/shared/contracts/api';
import type { WithholdingReason } from '@weir/shared/contracts/privacy';
import { asProblem } from '@weir/shared/contracts/problems';
import { exportIdOf } from '../delivery/pass-of';
import { addReasons } from '../ledger/pass';
import type { ReadRun } from '../runs/read-run';
import { noSuchRun } from '../runs/refusals';
import { RunExports } from '../runs/run-exports';
import { RunLedger } from '../runs/run-ledger';
import { RunReader } from '../runs/run-reader';
import { sizeAndHashOf } from '../sinks/destination';
import { ObjectWriter, type SinkRepair } from './object-writer';

/** A run's object is named by its hash, so it is either written exactly as it was, or its receipt is ended. */
@Injectable()
export class RunRepair {
  constructor(
    private readonly ledger: RunLedger,
    private readonly reader: RunReader,
    private readonly exports: RunExports,
    private readonly writer: ObjectWriter,
  ) {}

  async rewrite(repair: SinkRepair, receipt: Receipt): Promise<Receipt> {
    const { workspace, sink, result } = repair;
    const { rows } = receipt;
    let read: ReadRun;
    try {
      read = await this.read(repair, receipt);
    } catch (error) {
      const { code, details } = asProblem(error);
      if (code !== 'run-withheld' && code !== 'run-not-found') throw error;
      const withheld = code === 'run-withheld' ? rows : 0;
      const ended = await this.end(repair, receipt, { withheld, gone: rows - withheld });
      if (withheld)
        result.withheldBy = addReasons(result.withheldBy, { [details.reason as WithholdingReason]: rows });
      else result.gone += rows;
      return ended;
    }
    if (read.contentHash === receipt.contentHash) {
      await this.writer.write(repair, receipt, read);
      return receipt;
    }
    // It has been redacted again, or has grown since it was found after a restore.
    const anew = await this.exports.export(workspace, { id: receipt.run!, sink: sink.name });
    await this.end(repair, receipt, { withheld: 0, gone: 0 });
    return anew;
  }

  private async read({ workspace, sink }: SinkRepair, receipt: Receipt): Promise<ReadRun> {
    const { end } = await this.ledger.state(workspace, sink, receipt.run!);
    if (!end) throw noSuchRun();
    const through = (await this.ledger.throughOf(workspace, sink, receipt)) || end.through;
    return this.reader.read({ workspace, sink, partition: end.partition }, receipt.run!, through, null);
  }

  private async end(
    repair: SinkRepair,
    before: Receipt,
    left: { withheld: number; gone: number },
  ): Promise<Receipt> {
    await this.writer.remove(repair, before);
    const { sink, location, run } = before;
    const digest = sizeAndHashOf([]);
    const exportId = exportIdOf(location, digest.contentHash);
    const repaired = { replaces: before.exportId, ...left };
    const receipt = {
      exportId,
      sink,
      run: run!,
      location,
      ...digest,
      rows: 0,
      withheld: left.withheld,
      repaired,
    };
    // It covers no segment, so it lets no run expire as delivered.
    return this.ledger.replace(repair.workspace, {
      sinkId: repair.sink.id,
      partition: 0,
      through: 0,
      receipt,
    });
  }
}
