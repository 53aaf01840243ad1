import { Injectable } from '@nestjs/common';
import type { Preview, ReasonCounts } from '@weir/shared/contracts/api';
import { HeldSessions } from '@weir/shared/store/judge';
import { INDEX_PAGE_BYTES } from '@weir/shared/store/tables';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Heads } from '../delivery/heads';
import { type Decision, Gate } from '../gate/gate';
import type { ReadRange } from '../gate/pager';
import { Ledger } from '../ledger/ledger';
import { countOf, lanesOf } from '../ledger/pass';
import { SinkStore } from '../sinks/sink-store';

type Directory = Preview['directories'][number];
type Tally = Omit<Directory, 'because'> & { because: Map<string, Directory['because'][number]> };

/** Adds up the gate's own decisions, so a preview cannot differ from the export that follows it. */
@Injectable()
export class Previews {
  constructor(
    private readonly sinks: SinkStore,
    private readonly gate: Gate,
    private readonly ledger: Ledger,
    private readonly heads: Heads,
  ) {}

  async preview(workspace: Workspace, name: string, backfill?: ReadRange['backfill']): Promise<Preview> {
    const sink = await this.sinks.named(workspace, name);
    const heads = await this.heads.deliverable(workspace);
    const watermarks = await this.ledger.watermarks(workspace, sink);
    const tallies = new Map<string | null, Tally>();
    const sessions = new HeldSessions();
    for (const lane of lanesOf(workspace, sink)) {
      const { seq } = watermarks[lane.partition]!;
      const span = backfill
        ? { after: 0, through: seq, backfill }
        : { after: seq, through: heads[lane.partition]! };
      for await (const decisions of this.gate.preview(lane, { ...span, batchBytes: INDEX_PAGE_BYTES })) {
        for (const decision of decisions) {
          count(tallies, decision);
          if (decision.held) sessions.add(decision.held.session, decision.held.holds);
        }
      }
    }
    const held = sessions.count();
    return { ...previewOf(name, [...tallies.values()]), held: held.sessions > 0 ? held : undefined };
  }
}

function count(tallies: Map<string | null, Tally>, { cwd, rows, withheld }: Decision): void {
  const tally: Tally = tallies.get(cwd) ?? { directory: cwd, rows: 0, withheld: 0, because: new Map() };
  tallies.set(cwd, tally);
  tally[withheld ? 'withheld' : 'rows'] += rows;
  if (!withheld) return;
  const { reason, path = null } = withheld;
  const name = `${reason} ${path}`;
  tally.because.set(name, { reason, path, rows: rows + (tally.because.get(name)?.rows ?? 0) });
}

function previewOf(sink: string, tallies: Tally[]): Preview {
  const directories = tallies
    .map((tally) => ({
      ...tally,
      because: [...tally.because.values()].sort((one, other) => other.rows - one.rows),
    }))
    .sort((one, other) => ((one.directory ?? '') < (other.directory ?? '') ? -1 : 1));
  const withheldBy: ReasonCounts = {};
  for (const { reason, rows } of directories.flatMap(({ because }) => because)) {
    withheldBy[reason] = (withheldBy[reason] ?? 0) + rows;
  }
  const rows = directories.reduce((sum, directory) => sum + directory.rows, 0);
  return { sink, rows, withheld: countOf(withheldBy), withheldBy, directories };
}
