import type { ErasureTarget } from '@weir/shared/contracts/api';
import type { LastSeqs, Matches, SearchCursor } from '@weir/shared/contracts/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { KeptRecord } from './record';

/** What the preview showed, if the request confirmed one. */
export interface Confirmed {
  rows: number;
  through: LastSeqs;
}

/** The stages of erasing a session, directory, run or actor. */
export type RowsStage = { workspace: Workspace; target: ErasureTarget; confirmed?: Confirmed } & (
  | { stage: 'fence'; version: number }
  | { stage: 'recall'; after: number }
  | { stage: 'find'; after?: SearchCursor }
  | { stage: 'remove'; matches: Matches; after: SearchCursor }
  | { stage: 'scrub'; after: string }
  | { stage: 'release' | 'forget' }
);

/** `successorId` is for the home workspace, which starts again under a new id. */
export type WorkspaceStage = { workspace: Workspace; successorId?: string } & (
  | { stage: 'survey' | 'stop' | 'retire' }
  | { stage: 'hand-over'; after: string }
  | { stage: 'empty'; service: number }
);

/** These stages do not name the target, so the purge also removes its last mention from the progress. */
export type LastStage = { stage: 'purge' | 'done' };

/** What is to be done next, and what has been found so far. It is saved after each step, sealed. */
export interface Progress<Stage = RowsStage | WorkspaceStage | LastStage> {
  next: Stage;
  record: KeptRecord;
}

export interface Erasure {
  /** The id of the workspace that stores this erasure. `NO_WORKSPACE` stores the erasures of workspaces. */
  keeperId: string;
  id: string;
  /** As PostgreSQL spells it, to the microsecond. */
  begunAt: string;
  steps: number;
  progress: Progress;
}
