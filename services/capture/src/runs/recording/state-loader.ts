import { Injectable } from '@nestjs/common';
import { Database, isUuid, type Transaction } from '@weir/shared/platform/database';
import type { SegmentIndex } from '@weir/shared/store/segments';
import { holdContent } from '../content/global-content';
import { RunDetails } from '../projection/details';
import type { RunCommand } from '../model/commands';
import { indexOfRun } from '../model/run-rows';
import type { Episode, Run, RunLabels, RunState } from '../model/state';

/** `LIMIT` keeps it a look-up by key, however stale the planner's statistics are. */
export function byId(table: string, id: string, column = 'id'): string {
  return `LATERAL (SELECT * FROM capture.agentenv_${table} WHERE workspace_id = tenancy.tenant() AND ${column} = ${id} LIMIT 1)`;
}

const HOMES = `
  SELECT wanted, run.id, run.sealed_labels FROM unnest($1::uuid[]) AS wanted
  LEFT JOIN ${byId('episode_details', 'wanted')} AS episode ON true,
  ${byId('run_details', 'coalesce(episode.run_id, wanted)')} AS run`;
const RUNS = `
  SELECT run.id, incarnation, manifest, episodes, pinned, started_at AS "startedAt", ended_at AS "endedAt", sealed_labels
  FROM unnest($1::uuid[]) AS wanted, ${byId('protocol_runs', 'wanted')} AS run, ${byId('run_details', 'wanted')} AS details`;
const EPISODES = `
  SELECT episode.id, episode.run_id AS run, number, steps, reward, hash AS "authorityHash",
    episode.expires_at AS "expiresAt", ended_at AS "endedAt", sealed_labels
  FROM unnest($1::uuid[]) AS wanted CROSS JOIN ${byId('protocol_episodes', 'wanted')} AS episode
  CROSS JOIN ${byId('episode_details', 'wanted')} AS details
  LEFT JOIN ${byId('protocol_action_authority_bindings', 'wanted', 'episode_id')} AS binding ON true`;
const EXPIRED =
  'SELECT id FROM capture.expired_episodes WHERE workspace_id = tenancy.tenant() AND id = ANY($1)';
const EXECUTIONS = `
  SELECT id, key, step FROM unnest($1::uuid[], $2::text[]) AS wanted (id, key),
  LATERAL (SELECT step FROM capture.agentenv_protocol_execution_idempotency
           WHERE workspace_id = tenancy.tenant() AND episode_id = id AND execution_key = key LIMIT 1) AS known`;

type Stored<Kept> = Omit<Kept, 'labels' | `${string}At`> & { sealed_labels: Buffer } & Record<
    'startedAt' | 'expiresAt' | 'endedAt',
    Date | null
  >;

const iso = (time: Date | null): string | null => time?.toISOString() ?? null;

export function emptyState(): RunState {
  return { runs: new Map(), episodes: new Map(), manifests: new Set(), expiredEpisodes: new Set() };
}

/** Reads what some commands need to be decided, in a fixed number of statements. */
@Injectable()
export class StateLoader {
  constructor(
    private readonly database: Database,
    private readonly details: RunDetails,
  ) {}

  /** The stored runs that the commands name, by the id that names them. A run's place never changes. */
  async homesOf(workspaceId: string, commands: RunCommand[]): Promise<Map<string, SegmentIndex>> {
    const ids = commands.flatMap((command) => (opensRun(command) ? [] : targetOf(command))).filter(isUuid);
    if (ids.length === 0) return new Map();
    type Home = { wanted: string; id: string; sealed_labels: Buffer };
    const homes = await this.database.query<Home>(workspaceId, HOMES, [[...new Set(ids)]]);
    return new Map(
      homes.map(({ wanted, id, sealed_labels }) => [
        wanted,
        indexOfRun(id, this.details.labels<RunLabels>(workspaceId, sealed_labels)),
      ]),
    );
  }

  /** Call it with the runs' partitions locked. */
  async load(tx: Transaction, runIds: string[], commands: RunCommand[]): Promise<RunState> {
    const state = emptyState();
    const manifests = commands.flatMap((command) =>
      command.type === 'start-run' ? command.opening.manifest! : [],
    );
    state.manifests = await holdContent(tx, 'manifests', manifests);

    for (const { sealed_labels, ...run } of await tx.query<Stored<Run>>(RUNS, [[...new Set(runIds)]])) {
      const labels = this.details.labels<RunLabels>(tx.workspaceId, sealed_labels);
      state.runs.set(run.id, { ...run, labels, startedAt: iso(run.startedAt)!, endedAt: iso(run.endedAt) });
    }

    const episodeIds = [...new Set(commands.flatMap(episodesOf))];
    if (episodeIds.length === 0) return state;
    for (const { sealed_labels, ...episode } of await tx.query<Stored<Episode>>(EPISODES, [episodeIds])) {
      state.episodes.set(episode.id, {
        ...episode,
        labels: this.details.labels(tx.workspaceId, sealed_labels),
        expiresAt: iso(episode.expiresAt),
        endedAt: iso(episode.endedAt),
        executions: new Map(),
      });
    }

    if (commands.some(({ type }) => type === 'import-run')) {
      for (const { id } of await tx.query<{ id: string }>(EXPIRED, [episodeIds]))
        state.expiredEpisodes.add(id);
    }

    const sent = commands.flatMap((command) => (command.type === 'record-steps' ? command : []));
    if (sent.length === 0) return state;
    const known = await tx.query<{ id: string; key: string; step: number }>(EXECUTIONS, [
      sent.flatMap(({ episode, steps }) => steps.map(() => episode)),
      sent.flatMap(({ steps }) => steps.map(({ executionKey }) => executionKey)),
    ]);
    for (const { id, key, step } of known) state.episodes.get(id)?.executions.set(key, step);
    return state;
  }
}

export function opensRun(
  command: RunCommand,
): command is Extract<RunCommand, { type: 'start-run' | 'import-run' }> {
  return command.type === 'start-run' || command.type === 'import-run';
}

export function targetOf(command: RunCommand): string {
  return 'run' in command ? command.run : command.episode;
}

function episodesOf(command: RunCommand): string[] {
  if (command.type === 'import-run') return command.episodes.map(({ id }) => id);
  return 'run' in command ? [] : [command.episode];
}
