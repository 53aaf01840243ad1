import { Injectable } from '@nestjs/common';
import type { EpisodeSummary, RunSummary } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { readable } from '@weir/shared/store/damage';
import { membersOf } from '../../rows/lines/member-bytes';
import { RunDetails } from '../projection/details';
import type { Json } from '../model/commands';
import type { EpisodeLabels, RunLabels } from '../model/state';
import { byId } from '../recording/state-loader';
import { errorsAmong, type ImportedErrors } from './imported-errors';

const SEALED = ['sealed_labels', 'sealed_opening', 'sealed_outcome'].map(
  (column) => `${readable(column)} AS ${column}`,
);
const SHARED = `started_at, ended_at, ${SEALED.join()}`;
/** An episode that is over with no reward counts as 0, or a run would gain by its failures. */
const RUNS = `
  SELECT run.id, manifest, pinned, episodes AS "episodeCount", steps, rewards::float8, scored, errored,
    (rewards / nullif(scored + errored, 0))::float8 AS "meanReward", ${SHARED}
  FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (run_id, place),
  ${byId('protocol_runs', 'wanted.run_id')} AS run, ${byId('run_details', 'wanted.run_id')} AS details,
  LATERAL (SELECT coalesce(sum(steps), 0) AS steps, coalesce(sum(reward::text::numeric), 0) AS rewards,
             count(reward) AS scored,
             count(*) FILTER (WHERE reward IS NULL AND (
               episode.ended_at IS NOT NULL OR run.ended_at IS NOT NULL OR expires_at <= $2)) AS errored
           FROM capture.agentenv_protocol_episodes AS episode, ${byId('episode_details', 'episode.id')} AS played
           WHERE episode.workspace_id = tenancy.tenant() AND episode.run_id = run.id) AS played
  ORDER BY place`;
/** Those with no reward. One that has no outcome either may have been continued by any of the others. */
const UNREWARDED = `
  SELECT episode.id, reward IS NOT NULL AS "hasReward", ${readable('sealed_opening')} AS sealed_opening,
    CASE WHEN reward IS NULL THEN ${readable('sealed_outcome')} END AS sealed_outcome
  FROM capture.agentenv_protocol_episodes AS episode, ${byId('episode_details', 'episode.id')} AS details
  WHERE episode.workspace_id = tenancy.tenant() AND episode.run_id = $1 AND (reward IS NULL OR EXISTS (
    SELECT FROM capture.agentenv_episode_details
    WHERE workspace_id = tenancy.tenant() AND run_id = $1 AND reward IS NULL AND sealed_outcome IS NULL))
  ORDER BY number`;
const EPISODES = `
  SELECT episode.id, number, steps, reward, expires_at, ${SHARED}
  FROM capture.agentenv_protocol_episodes AS episode, ${byId('episode_details', 'episode.id')} AS details
  WHERE episode.workspace_id = tenancy.tenant() AND episode.run_id = $1 ORDER BY number`;

interface Stored {
  started_at: Date;
  ended_at: Date | null;
  sealed_labels: Buffer;
  sealed_opening: Buffer;
  sealed_outcome: Buffer | null;
}

type StoredRun = Stored &
  Pick<RunSummary, 'id' | 'manifest' | 'pinned' | 'episodeCount' | 'steps'> &
  Score & { rewards: number };
type Unrewarded = Pick<Stored, 'sealed_opening' | 'sealed_outcome'> & { id: string; hasReward: boolean };
type Score = Pick<RunSummary, 'meanReward' | 'scored' | 'errored'>;
type StoredEpisode = Stored &
  Pick<EpisodeSummary, 'id' | 'number' | 'steps' | 'reward'> & { expires_at: Date | null };

/** Describes runs and episodes without opening a segment. It does not ask who may see them. */
@Injectable()
export class RunSummaries {
  constructor(
    private readonly database: Database,
    private readonly details: RunDetails,
  ) {}

  async ofRuns(workspaceId: string, ids: string[]): Promise<RunSummary[]> {
    if (ids.length === 0) return [];
    const runs = await this.undamaged<StoredRun>(workspaceId, RUNS, [ids, new Date().toISOString()]);
    const scores: Score[] = [];
    for (const run of runs) scores.push(await this.scoreOf(workspaceId, run));
    return runs.map((stored, at) => {
      const { id, manifest, pinned, episodeCount, steps } = stored;
      const { name, actor, cwd, agent, model } = this.details.labels<RunLabels>(
        workspaceId,
        stored.sealed_labels,
      );
      const { seed: _, ...told } = this.toldOf(workspaceId, stored);
      const state = stored.ended_at ? 'ended' : 'running';
      return {
        id,
        state,
        name,
        manifest,
        actor,
        cwd,
        agent,
        model,
        pinned,
        episodeCount,
        steps,
        ...scores[at]!,
        ...told,
      };
    });
  }

  async ofEpisodes(workspaceId: string, run: RunSummary): Promise<EpisodeSummary[]> {
    const now = new Date();
    return (await this.undamaged<StoredEpisode>(workspaceId, EPISODES, [run.id], run.id)).map((stored) => {
      const { id, number, steps, reward, expires_at } = stored;
      const isOver = run.state === 'ended' || (expires_at !== null && expires_at <= now);
      return {
        id,
        number,
        state: stored.ended_at ? 'ended' : isOver ? 'abandoned' : 'running',
        ...this.details.labels<EpisodeLabels>(workspaceId, stored.sealed_labels),
        steps,
        reward,
        expiresAt: expires_at?.toISOString() ?? null,
        ...this.toldOf(workspaceId, stored),
      };
    });
  }

  private undamaged<Found extends { id: string }>(
    workspaceId: string,
    sql: string,
    parameters: unknown[],
    run?: string,
  ): Promise<Found[]> {
    return this.database.transaction(workspaceId, async (tx) =>
      this.details.undamaged(tx, await tx.query<Found>(sql, parameters), run),
    );
  }

  /** Not every imported episode that lacks a reward has errored. */
  private async scoreOf(workspaceId: string, run: StoredRun): Promise<Score> {
    const { rewards, meanReward, scored } = run;
    if (run.manifest !== null || run.errored === 0) return { meanReward, scored, errored: run.errored };
    const { errored, hasUnchosen } = await this.importedErrors(workspaceId, run.id);
    const hasMean = scored > 0 || (errored > 0 && !hasUnchosen);
    return { meanReward: hasMean ? rewards / (scored + errored) : null, scored, errored };
  }

  private async importedErrors(workspaceId: string, run: string): Promise<ImportedErrors> {
    const episodes = await this.undamaged<Unrewarded>(workspaceId, UNREWARDED, [run], run);
    return errorsAmong(
      episodes.map(({ id, hasReward, sealed_opening, sealed_outcome }) => ({
        id,
        hasReward,
        opening: this.details.open(workspaceId, sealed_opening),
        outcome: sealed_outcome && this.details.open(workspaceId, sealed_outcome),
      })),
    );
  }

  private toldOf(
    workspaceId: string,
    stored: Stored,
  ): Pick<EpisodeSummary, 'startedAt' | 'endedAt' | 'seed' | 'metadata' | 'outcome'> {
    const opening = membersOf(this.details.open(workspaceId, stored.sealed_opening));
    return {
      startedAt: stored.started_at.toISOString(),
      endedAt: stored.ended_at?.toISOString() ?? null,
      seed: valueOf(opening.get('seed')),
      metadata: valueOf(opening.get('metadata')),
      outcome: stored.sealed_outcome && valueOf(this.details.open(workspaceId, stored.sealed_outcome)),
    };
  }
}

/** A 64-bit seed would be rounded as a number, so it is shown as its digits. */
function valueOf(json: Json | undefined): unknown {
  const text = json?.toString() ?? 'null';
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? text : JSON.parse(text);
}
