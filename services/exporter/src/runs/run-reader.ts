import { Injectable } from '@nestjs/common';
import { Batcher } from '@weir/shared/platform/tasks';
import { lookupKey } from '@weir/shared/platform/sealing';
import { Gate } from '../gate/gate';
import type { Lane } from '../ledger/pass';
import { type ReadRun, readRun, type RunBatch } from './read-run';

const READ_BYTES = 2 * 1024 * 1024;
const GROUP_RUNS = 32;

interface SmallRun {
  lane: Lane;
  seqs: number[];
}

/** Takes runs through the gate. Small ones that wait together share a reading, which costs more than their bytes. */
@Injectable()
export class RunReader {
  private readonly groups = new Batcher((runs: SmallRun[]) => this.readTogether(runs), GROUP_RUNS);

  constructor(private readonly gate: Gate) {}

  /** `seqs` are all of the run's segments, if it is small. */
  async read(lane: Lane, run: string, through: number, seqs: number[] | null): Promise<ReadRun> {
    const queue = `${lane.workspace.id} ${lane.sink.id} ${lane.partition}`;
    // Its group's failure may be another run's, such as a missing verdict, so it is then read alone.
    const shared = seqs && (await this.groups.submit(queue, { lane, seqs }, 1).catch(() => null));
    const span = { runs: { sessionKey: lookupKey(run) }, after: 0, through, batchBytes: READ_BYTES };
    return readRun(() => shared ?? this.gate.readRowsSince(lane, span));
  }

  private async readTogether(runs: SmallRun[]): Promise<RunBatch[][]> {
    const all = runs.flatMap(({ seqs }) => seqs);
    const span = { runs: { seqs: all }, after: Math.min(...all) - 1, through: Math.max(...all) };
    const shares = runs.map((): RunBatch[] => []);
    for await (const { version, decisions, contentBySeq } of this.gate.readRowsSince(runs[0]!.lane, span)) {
      runs.forEach(({ seqs }, at) =>
        shares[at]!.push({
          version,
          decisions: decisions.filter(({ seq }) => seqs.includes(seq)),
          content: seqs.flatMap((seq) => contentBySeq.get(seq) ?? []),
        }),
      );
    }
    return shares;
  }
}
