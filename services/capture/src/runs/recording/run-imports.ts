import { Injectable } from '@nestjs/common';
import type { Transaction } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { FinishedRun } from '../model/commands';
import { type Outcome, RunRecorder } from './run-recorder';
import type { Decided } from './store-changes';

export interface ImportedRun {
  rows: number;
  /** Rows of the added episodes that were stored already. */
  duplicates: number;
  redacted: number;
  /** Those that were added. The others were there already, unless the run was refused. */
  episodes: string[];
  refusal?: Problem;
}

/** Takes whole finished runs, by the same decisions and into the same rows as live ones. */
@Injectable()
export class RunImports {
  constructor(private readonly recorder: RunRecorder) {}

  /** One transaction, in which `beforeCommit` also runs. There is a result for each run. */
  async add(
    workspace: Workspace,
    actor: string,
    runs: FinishedRun[],
    beforeCommit?: (tx: Transaction, results: ImportedRun[]) => Promise<void> | void,
  ): Promise<ImportedRun[]> {
    const outcomes = await this.recorder.commit<Decided[]>(
      workspace,
      runs.map(({ id, ...run }) => ({
        workspace,
        actor,
        command: { type: 'import-run', run: id, ...run },
        reply: (_, decided) => decided,
      })),
      (tx, outcomes) => beforeCommit?.(tx, outcomes.map(resultOf)),
    );
    return outcomes.map(resultOf);
  }
}

function tally(decided: Decided[]): ImportedRun {
  const rows = decided.flatMap(({ added = [] }) => added);
  return {
    rows: rows.length,
    duplicates: decided.reduce((sum, one) => sum + one.rows.length, 0) - rows.length,
    redacted: rows.filter(({ isRedacted }) => isRedacted).length,
    episodes: decided.flatMap(({ change }) => (change.type === 'episode-started' ? change.episode.id : [])),
  };
}

function resultOf(outcome: Outcome<Decided[]>): ImportedRun {
  return outcome instanceof Problem ? { ...tally([]), refusal: outcome } : tally(outcome);
}
