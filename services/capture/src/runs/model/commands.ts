import type { TokenCounts } from '@weir/shared/contracts/api';

/** One valid JSON value, as its sender spelt it. Parsing would lose big integers and key order. */
export type Json = Buffer;

export function jsonOf(value: unknown): Json {
  return Buffer.from(JSON.stringify(value));
}

interface Timed {
  /** In UTC, as `toISOString` writes it. By default, now. */
  time?: string;
}

interface Player {
  agent?: string | null;
  model?: string | null;
}

export interface RunOpening extends Timed, Player {
  manifest: string | null;
  cwd: string | null;
  machine?: string | null;
  name?: string | null;
  metadata?: Json;
}

/** Its agent and model are the run's, unless it names its own. */
export interface EpisodeOpening extends Timed, Player {
  /** The task's name. */
  task?: string | null;
  taskDetail?: Json;
  seed?: Json;
  /** Where an imported episode's files are, if not in its run's folder. */
  folders?: string[];
  metadata?: Json;
}

export interface StepInput extends Timed {
  executionId?: string;
  observation: Json;
  action?: Json;
  /** A number. */
  reward?: Json;
  tokens?: TokenCounts | null;
  model?: string | null;
  metadata?: Json;
}

/** `executionKey` stands in for the execution id, which is the tenant's text. */
export type KeyedStep = StepInput & { executionKey?: string };

export interface RunClosing extends Timed {
  outcome?: Json;
}

export interface EpisodeClosing extends RunClosing {
  /** A number, for the episode as a whole, such as a verifier gives. */
  reward?: Json;
  tokens?: TokenCounts | null;
}

export interface FinishedEpisode {
  id: string;
  opening: EpisodeOpening;
  steps: StepInput[];
  closing: EpisodeClosing;
}

export interface FinishedRun {
  id: string;
  opening: Omit<RunOpening, 'manifest'>;
  episodes: FinishedEpisode[];
  closing: RunClosing;
}

export type RunCommand =
  | { type: 'start-run'; run: string; opening: RunOpening }
  | {
      type: 'start-episode';
      run: string;
      episode: string;
      opening: EpisodeOpening;
      authority: { hash: string; seconds: number };
    }
  | { type: 'record-steps'; episode: string; authorityHash: string; steps: KeyedStep[] }
  | { type: 'end-episode'; episode: string; closing: EpisodeClosing }
  | { type: 'end-run'; run: string; closing: RunClosing }
  | { type: 'pin-run'; run: string; pinned: boolean }
  | ({ type: 'import-run'; run: string } & Omit<FinishedRun, 'id'>);
