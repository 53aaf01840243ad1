import { Injectable, Optional } from '@nestjs/common';
import { Problem, REBUILD } from '@weir/shared/contracts/problems';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import { KEEP_SINKS, RESTORE_SINKS } from '@weir/shared/contracts/questions';
import { Answers } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { evolve, setupOf, type Sink, type SinkEvent } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { holdSinks } from '../sinks/hold';

/** The exporter's part of the safeguards: each sink with its scope, and the name of its folder. */
@Injectable()
export class KeptSinks {
  constructor(
    private readonly store: SinkStore,
    answers: Answers,
    @Optional() private readonly safeguards?: Safeguards,
  ) {
    answers.on(KEEP_SINKS, ({ workspace }) => this.keep(workspace));
    answers.on(RESTORE_SINKS, ({ workspace }) => this.restore(workspace));
  }

  private async keep(workspace: Workspace): Promise<boolean> {
    const { live, removed } = await this.store.load(workspace);
    for (const kept of this.keptOf(workspace)) {
      const stored = [...live, ...removed].find(({ id }) => id === kept.id);
      if (!stored) return false;
      // The database has no checksums, and a sink's setup never changes.
      if (setupOf(stored) === setupOf(kept)) continue;
      const message = `The database is damaged: sink ${kept.name} is not as it was added. Restore a backup of it, or run "${REBUILD}".`;
      throw new Problem(500, 'database-damaged', message, { remedy: REBUILD });
    }
    this.safeguards?.set('sinks', workspace.id, live);
    return true;
  }

  private async restore(workspace: Workspace): Promise<void> {
    await this.store.decide(workspace, (sinks) => {
      const known = [...sinks.live, ...sinks.removed].map(({ id }) => id);
      const events = this.keptOf(workspace)
        .filter(({ id }) => !known.includes(id))
        .flatMap((sink) => addAgain(sink, sinks.live));
      return [...events, ...holdSinks(events.reduce(evolve, sinks), new Date())];
    });
  }

  private keptOf({ id }: Workspace): Sink[] {
    return this.safeguards?.get<Sink[]>('sinks', id) ?? [];
  }
}

function addAgain(kept: Sink, live: readonly Sink[]): SinkEvent[] {
  const actor = 'restore';
  const beganLate = kept.lateStart || kept.start.some((seq) => seq > 0);
  const sink: Sink = {
    ...kept,
    start: kept.start.map(() => 0),
    lateStart: beganLate ? 'pending' : undefined,
  };
  // One that had the name must have been removed since.
  const namesakes = live.filter(({ name }) => name === kept.name);
  return [
    ...namesakes.map(({ id }): SinkEvent => ({ type: 'sink-removed', id, actor })),
    { type: 'sink-added', sink, actor },
  ];
}
