export interface Pack {
  name: string;
  version: string | number;
  content: unknown;
}

export interface Manifest {
  name: string;
  version: string | number;
  /** Digests. */
  packs: string[];
  spec?: unknown;
}

export interface RunOptions {
  /** A digest. */
  manifest: string;
  /** An absolute path. The run takes its privacy class, or with none the workspace's default. */
  cwd?: string;
  name?: string;
  agent?: string;
  model?: string;
  metadata?: unknown;
}

/** Its agent and model are the run's, unless it names its own. */
export interface EpisodeOptions {
  /** A name, or any JSON, whose `id` or `name` is then the name. */
  task?: unknown;
  seed?: number | string;
  agent?: string;
  model?: string;
  metadata?: unknown;
  /** For how long steps are accepted. By default a day. */
  authoritySeconds?: number;
}

export interface TokenCounts {
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface Step {
  /** A step with an id that its episode has had is not recorded again. By default, a new UUID. */
  executionId?: string | number;
  observation: unknown;
  action?: unknown;
  reward?: number;
  tokens?: TokenCounts;
  model?: string;
  metadata?: unknown;
}

export interface EpisodeEnd {
  outcome?: unknown;
  /** For the episode as a whole. It is added to the rewards of its steps. */
  reward?: number;
  tokens?: TokenCounts;
}

export interface Ended {
  id: string;
  endedAt: string;
  /** The run's class has become `ignore`, so no outcome was stored. */
  ignored?: true;
}

interface Summary {
  id: string;
  agent: string | null;
  model: string | null;
  steps: number;
  startedAt: string;
  endedAt: string | null;
  metadata: unknown;
  outcome: unknown;
}

export interface EpisodeSummary extends Summary {
  number: number;
  state: 'running' | 'ended' | 'abandoned';
  task: string | null;
  seed: unknown;
  reward: number | null;
  expiresAt: string | null;
}

export interface RunSummary extends Summary {
  state: 'running' | 'ended';
  name: string | null;
  manifest: string | null;
  actor: string;
  cwd: string | null;
  pinned: boolean;
  /** No sink gets it. */
  localOnly?: true;
  episodeCount: number;
  /** Over the scored episodes and the errored ones, which count as 0. */
  meanReward: number | null;
  /** Episodes that have a reward. */
  scored: number;
  /** Episodes that ended or were abandoned with none. */
  errored: number;
}

export interface RunFilter {
  state?: RunSummary['state'];
  since?: string;
  until?: string;
  actor?: string;
  manifest?: string;
  agent?: string;
  model?: string;
  task?: string;
  pinned?: boolean;
  limit?: number;
  /** Needs an admin token. */
  includeLocalOnly?: boolean;
}

export interface Receipt {
  exportId: string;
  sink: string;
  /** Relative to the sink's target. */
  location: string;
  contentHash: string;
  byteCount: number;
  rows: number;
  withheld: number;
  deliveredAt: string;
}
