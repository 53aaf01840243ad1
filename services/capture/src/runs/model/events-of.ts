import type { RowPosition, RunEvent, RunFact } from './events';
import type { RunRow } from './run-rows';
import type { RunChange } from './state';

export interface PlacedRow {
  type: RunRow['type'];
  place: RowPosition;
}

/** The events of a change whose rows have been stored. Members are picked one by one, to keep text out. */
export function eventsOf(change: RunChange, rows: PlacedRow[], partition: number, at: string): RunEvent[] {
  const { id: run, incarnation } = change.run;
  return factsOf(change, rows, partition).map((fact) => ({ ...fact, run, incarnation, at }));
}

function factsOf(change: RunChange, rows: PlacedRow[], partition: number): RunFact[] {
  const { type, time } = change;
  const place = rows.at(-1)?.place;
  switch (type) {
    case 'run-started':
      return [{ type, manifest: change.run.manifest, partition, time, place: place! }];
    case 'episode-started': {
      const { id: episode, number, expiresAt } = change.episode;
      return [{ type, episode, number, expiresAt, time, place: place! }];
    }
    case 'steps-recorded':
      return tracesOf(change.episode.id, change.firstStep, rows);
    case 'episode-ended': {
      const { id: episode, steps } = change.episode;
      return [...tracesOf(episode, steps + 1, rows.slice(0, -1)), { type, episode, time, place }];
    }
    case 'run-ended':
      return [{ type, time, place }];
    case 'run-pinned':
      return [{ type, pinned: change.pinned }];
  }
}

/** One for each segment that the rows fell into. */
function tracesOf(episode: string, firstStep: number, rows: PlacedRow[]): RunFact[] {
  const facts: Extract<RunFact, { type: 'traces-appended' }>[] = [];
  let step = firstStep;
  for (const { type, place } of rows) {
    const last = facts.at(-1);
    if (last?.place.seq !== place.seq || last.place.line + last.observations + last.rewards !== place.line)
      facts.push({ type: 'traces-appended', episode, firstStep: step, observations: 0, rewards: 0, place });
    facts.at(-1)![type === 'reward' ? 'rewards' : 'observations']++;
    if (type !== 'reward') step++;
  }
  return facts;
}
