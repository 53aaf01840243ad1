import { RUN_SOURCE, type Scope, type SegmentIndex } from '@weir/shared/store/segments';
import type { Row } from '../../rows/drafts/row';
import type { Json } from './commands';
import type { RunChange, Episode, RunLabels } from './state';

export type RunRow = Row & { type: 'run' | 'episode' | 'observation' | 'reward' };

type Members = Record<string, Json | undefined>;

const CLOSING_BRACE = Buffer.from('}');

/** What every row of a run is about. */
export function indexOfRun(id: string, { actor, cwd }: Pick<RunLabels, 'actor' | 'cwd'>): SegmentIndex {
  return { source: RUN_SOURCE, session: id, actor, scopes: [{ cwd }], runs: [] };
}

/** `plain` as JSON, followed by those of `spelt` that are there, byte for byte. */
export function objectOf(plain: object, spelt: Members): Json {
  const parts: Buffer[] = [Buffer.from(JSON.stringify(plain).slice(0, -1))];
  for (const name in spelt) {
    const value = spelt[name];
    const comma = parts.length > 1 || parts[0]!.length > 1 ? ',' : '';
    if (value) parts.push(Buffer.from(`${comma}"${name}":`), value);
  }
  return Buffer.concat([...parts, CLOSING_BRACE]);
}

/** The rows of a change that has just been applied. `redacted` holds the parts of it that had a secret. */
export function runRowsOf(change: RunChange, redacted: WeakSet<object>): RunRow[] {
  const { id: run, labels, manifest } = change.run;
  const paths = (change.type === 'episode-started' && change.opening.folders) || [];
  // A run is withheld, exported and erased whole, so a rule on one trial's folder covers all its rows.
  const scope: Scope = { cwd: labels.cwd, retells: manifest === null || undefined };
  if (paths.length > 0) scope.paths = paths.map((path) => `touched:${path}` as const);
  const row = (type: RunRow['type'], id: string, from: { time?: string }, data: Json): RunRow => ({
    id,
    key: id,
    isNew: true,
    source: RUN_SOURCE,
    machine: labels.machine,
    session: run,
    time: from.time ?? change.time,
    type,
    paths,
    data,
    scope,
    isRedacted: type !== 'reward' && redacted.has(from),
  });
  const ofRun = { run, name: labels.name, manifest, agent: labels.agent, model: labels.model };
  const ofEpisode = ({ id, number, labels }: Episode): object => ({ run, episode: id, number, ...labels });

  switch (change.type) {
    case 'run-started': {
      const { opening } = change;
      const data = objectOf({ event: 'started', ...ofRun }, { metadata: opening.metadata });
      return [row('run', `${run}:started`, opening, data)];
    }
    case 'episode-started': {
      const { episode, opening } = change;
      const { seed, taskDetail, metadata } = opening;
      const data = objectOf({ event: 'started', ...ofEpisode(episode) }, { seed, taskDetail, metadata });
      return [row('episode', `${episode.id}:started`, opening, data)];
    }
    case 'steps-recorded': {
      const { episode, firstStep } = change;
      const shared = ofEpisode(episode);
      return change.steps.flatMap((sent, at) => {
        const { executionId, tokens, action, observation, reward, metadata } = sent;
        const step = firstStep + at;
        const about = { ...shared, model: sent.model ?? episode.labels.model, step };
        const data = objectOf(
          { ...about, executionId, tokens: tokens ?? undefined },
          { action, observation, metadata },
        );
        const observed = row('observation', `${episode.id}:${step}`, sent, data);
        if (!reward) return [observed];
        return [observed, row('reward', `${episode.id}:${step}:reward`, sent, objectOf(about, { reward }))];
      });
    }
    case 'episode-ended': {
      const { episode, closing } = change;
      if (!closing) return [];
      const { reward, outcome, tokens } = closing;
      const totals = { steps: episode.steps, totalReward: episode.reward, totalTokens: tokens ?? undefined };
      const data = objectOf({ event: 'ended', ...ofEpisode(episode), ...totals }, { outcome });
      const ended = row('episode', `${episode.id}:ended`, closing, data);
      if (!reward) return [ended];
      const verdict = objectOf({ ...ofEpisode(episode), step: null }, { reward });
      return [row('reward', `${episode.id}:reward`, closing, verdict), ended];
    }
    case 'run-ended': {
      const { closing } = change;
      if (!closing) return [];
      const data = objectOf({ event: 'ended', ...ofRun }, { outcome: closing.outcome });
      return [row('run', `${run}:ended`, closing, data)];
    }
    case 'run-pinned':
      return [];
  }
}
