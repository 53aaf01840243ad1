import type { EpisodeClosing, EpisodeOpening, KeyedStep, RunClosing, RunOpening } from './commands';

/** The few short texts that rows repeat. They are stored sealed. */
export interface RunLabels {
  actor: string;
  cwd: string | null;
  machine: string | null;
  name: string | null;
  agent: string | null;
  model: string | null;
}

export interface EpisodeLabels {
  task: string | null;
  agent: string | null;
  model: string | null;
}

export interface Run {
  id: string;
  incarnation: string;
  manifest: string | null;
  labels: RunLabels;
  episodes: number;
  pinned: boolean;
  startedAt: string;
  endedAt: string | null;
}

export interface Episode {
  id: string;
  run: string;
  number: number;
  labels: EpisodeLabels;
  steps: number;
  /** The sum so far. */
  reward: number | null;
  authorityHash: string | null;
  expiresAt: string | null;
  endedAt: string | null;
  /** Steps by execution key. */
  executions: Map<string, number>;
}

/** As much of a workspace's runs as some commands name, so a long run costs no more to load than a short one. */
export interface RunState {
  runs: Map<string, Run>;
  episodes: Map<string, Episode>;
  manifests: Set<string>;
  /** Imported episodes that retention has removed. */
  expiredEpisodes: Set<string>;
}

/** A decision. It is stored in three parts: rows, an event, and the sealed details that events leave out. */
export type RunChange = { run: Run; time: string } & (
  | { type: 'run-started'; opening: RunOpening }
  | { type: 'episode-started'; episode: Episode; opening: EpisodeOpening }
  | { type: 'steps-recorded'; episode: Episode; firstStep: number; steps: KeyedStep[] }
  /** Without `closing` an end leaves no row and no text. */
  | { type: 'episode-ended'; episode: Episode; closing?: EpisodeClosing }
  | { type: 'run-ended'; closing?: RunClosing }
  | { type: 'run-pinned'; pinned: boolean }
);

/** Changes the state in place, which is loaded for one transaction and dropped with it. */
export function evolve(state: RunState, change: RunChange): void {
  switch (change.type) {
    case 'run-started':
      state.runs.set(change.run.id, change.run);
      return;
    case 'episode-started':
      state.episodes.set(change.episode.id, change.episode);
      change.run.episodes = change.episode.number;
      return;
    case 'steps-recorded':
      for (const { executionKey, reward } of change.steps) {
        change.episode.steps++;
        if (executionKey) change.episode.executions.set(executionKey, change.episode.steps);
        addReward(change.episode, reward);
      }
      return;
    case 'episode-ended':
      addReward(change.episode, change.closing?.reward);
      change.episode.endedAt = change.time;
      return;
    case 'run-ended':
      change.run.endedAt = change.time;
      return;
    case 'run-pinned':
      change.run.pinned = change.pinned;
  }
}

function addReward(episode: Episode, reward: Buffer | undefined): void {
  if (reward) episode.reward = (episode.reward ?? 0) + Number(reward.toString());
}
