import { Injectable } from '@nestjs/common';
import type { TakenBack } from '@weir/shared/contracts/api';
import { asProblem, Problem } from '@weir/shared/contracts/problems';
import { RETURN_ROWS } from '@weir/shared/contracts/questions';
import { Settings } from '@weir/shared/platform/settings';
import { Questions } from '@weir/shared/platform/questions';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { Passes } from '../ledger/passes';
import { type Destination, sizeAndHashOf } from '../sinks/destination';
import { Destinations } from '../sinks/destinations';
import { lineOf } from '../sinks/formats/delivered-row';
import { rowsIn } from '../sinks/formats/formats';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { Reconciler } from './reconciler';

/** Gives capture the rows that sinks got from a database that was lost, or after a backup. It can be run again. */
@Injectable()
export class RowReturn {
  constructor(
    private readonly sinks: SinkStore,
    private readonly destinations: Destinations,
    private readonly reconciler: Reconciler,
    private readonly passes: Passes,
    private readonly questions: Questions<typeof RETURN_ROWS>,
    private readonly settings: Settings,
  ) {}

  async takeBack(workspace: Workspace, name: string | undefined): Promise<TakenBack[]> {
    if (this.settings.mode === 'cluster') {
      const advice = 'Post the JSON Lines objects that "weir restore review" finds to /v1/rows.';
      throw new Problem(409, 'not-this-machine', `A cluster's exporter hands no rows to capture. ${advice}`);
    }
    const all: TakenBack[] = [];
    for (const sink of await this.sinks.namedOrAll(workspace, name)) {
      const { objects } = this.destinations.open(workspace, sink);
      if (!objects) continue;
      const taken: TakenBack = { sink: sink.name, rows: 0, duplicates: 0, ignored: 0, problem: null };
      await this.readInto(taken, workspace, sink, objects).catch((error: unknown) => {
        taken.problem = asProblem(error).message;
      });
      all.push(taken);
    }
    return all;
  }

  private async readInto(
    taken: TakenBack,
    workspace: Workspace,
    sink: Sink,
    objects: NonNullable<Destination['objects']>,
  ): Promise<void> {
    // It notes which rows the sink has, so that none is sent back to it.
    if (sink.heldSince) await this.reconciler.reconcile(workspace, sink);
    for (const partition of partitionsOf(workspace)) {
      for (const { from, through, receipt } of await this.passes.ofLane({ workspace, sink, partition })) {
        if (!receipt?.rows || through >= from) continue;
        const content = await objects.read(receipt.location);
        const isIntact = content && sizeAndHashOf([content]).contentHash === receipt.contentHash;
        const rows = isIntact && (await rowsIn(sink.format, content));
        if (!rows) {
          taken.problem ??= `${receipt.location} is missing or has changed, so its rows were left out.`;
          continue;
        }
        const lines = rows.map((row) => ({ actor: row.actor, line: lineOf(row) }));
        const counts = await this.questions.ask(RETURN_ROWS, { workspace, lines });
        for (const count of ['rows', 'duplicates', 'ignored'] as const) taken[count] += counts[count];
      }
    }
  }
}
