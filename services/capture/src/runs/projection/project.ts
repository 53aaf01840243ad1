import type { Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { rowsStream } from '@weir/shared/store/tables';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { type RunEvent, runsStream } from '../model/events';

const REPLAY_PAGE_EVENTS = 5000;

export const runEvents = new EventStore<RunEvent>('capture');

// Each takes its rows as JSON in $1. An update also takes their ids in $2, which keeps it on the index.
const STATEMENTS = {
  runs: `
    INSERT INTO capture.agentenv_protocol_runs (id, manifest, partition, started_at, recorded_at, start_seq, start_line, last_seq)
    SELECT *, seq FROM json_to_recordset($1)
      AS added (run uuid, manifest text, partition int, time timestamptz, at timestamptz, seq bigint, line int)`,
  episodes: `
    INSERT INTO capture.agentenv_protocol_episodes (id, run_id, number, started_at, expires_at, start_seq, start_line)
    SELECT * FROM json_to_recordset($1)
      AS added (episode uuid, run uuid, number int, time timestamptz, "expiresAt" timestamptz, seq bigint, line int)`,
  observations: `
    INSERT INTO capture.agentenv_protocol_observation_traces (episode_id, seq, line, lines, rows, first_step)
    SELECT * FROM json_to_recordset($1)
      AS added (episode uuid, seq bigint, line int, lines int, observations int, "firstStep" int)`,
  rewards: `
    INSERT INTO capture.agentenv_protocol_reward_traces (episode_id, seq, line, lines, rows)
    SELECT * FROM json_to_recordset($1) AS added (episode uuid, seq bigint, line int, lines int, rewards int)`,
  episodeUpdates: `
    UPDATE capture.agentenv_protocol_episodes AS episode
    SET steps = coalesce(news.steps, episode.steps), ended_at = coalesce("endedAt", ended_at),
      end_seq = coalesce(seq, end_seq), end_line = coalesce(line, end_line)
    FROM json_to_recordset($1) AS news (id uuid, steps int, "endedAt" timestamptz, seq bigint, line int)
    WHERE workspace_id = tenancy.tenant() AND episode.id = ANY($2) AND episode.id = news.id`,
  runUpdates: `
    UPDATE capture.agentenv_protocol_runs AS run
    SET episodes = coalesce(news.episodes, run.episodes), pinned = coalesce(news.pinned, run.pinned),
      ended_at = coalesce("endedAt", ended_at), end_seq = coalesce(seq, end_seq), end_line = coalesce(line, end_line),
      last_seq = greatest("lastSeq", last_seq), recorded_at = coalesce("recordedAt", recorded_at)
    FROM json_to_recordset($1) AS news (id uuid, episodes int, pinned boolean, "endedAt" timestamptz,
      seq bigint, line int, "lastSeq" bigint, "recordedAt" timestamptz)
    WHERE workspace_id = tenancy.tenant() AND run.id = ANY($2) AND run.id = news.id`,
};

/** The only writer of the derived tables, live and in replay. It takes six statements at most. */
export async function project(tx: Transaction, events: RunEvent[]): Promise<void> {
  const added = {
    runs: [] as object[],
    episodes: [] as object[],
    observations: [] as object[],
    rewards: [] as object[],
  };
  const updated = { episodeUpdates: new Map<string, object>(), runUpdates: new Map<string, object>() };
  const update = (table: keyof typeof updated, id: string, news: object): void =>
    void updated[table].set(id, { id, ...updated[table].get(id), ...news });
  const lastSeqs = new Map<string, number>();

  for (const event of events) {
    if (event.type === 'run-pinned') {
      update('runUpdates', event.run, { pinned: event.pinned });
      continue;
    }
    const { run, at, place } = event;
    // Rows that an export brought first lie before those that were stored with the events.
    if (place) lastSeqs.set(run, Math.max(place.seq, lastSeqs.get(run) ?? 0));
    update('runUpdates', run, { recordedAt: at, lastSeq: lastSeqs.get(run) });
    switch (event.type) {
      case 'run-started':
        added.runs.push({ ...event, ...place });
        break;
      case 'episode-started':
        added.episodes.push({ ...event, ...place });
        update('runUpdates', run, { episodes: event.number });
        break;
      case 'traces-appended': {
        const { episode, firstStep, observations, rewards } = event;
        const stretch = { episode, ...place, lines: observations + rewards };
        if (observations > 0) added.observations.push({ ...stretch, observations, firstStep });
        if (rewards > 0) added.rewards.push({ ...stretch, rewards });
        update('episodeUpdates', episode, { steps: firstStep + observations - 1 });
        break;
      }
      case 'episode-ended':
        update('episodeUpdates', event.episode, { endedAt: event.time, ...place });
        break;
      case 'run-ended':
        update('runUpdates', run, { endedAt: event.time, ...place });
    }
  }

  for (const table of ['runs', 'episodes', 'observations', 'rewards'] as const) {
    if (added[table].length > 0) await tx.query(STATEMENTS[table], [JSON.stringify(added[table])]);
  }
  for (const table of ['episodeUpdates', 'runUpdates'] as const) {
    const news = updated[table];
    if (news.size > 0)
      await tx.query(STATEMENTS[table], [JSON.stringify([...news.values()]), [...news.keys()]]);
  }
}

/** Empties a workspace's derived run tables and rebuilds them. A run whose details are gone stays gone. */
export async function replayRuns(tx: Transaction, workspace: Workspace): Promise<void> {
  for (const partition of partitionsOf(workspace)) await runEvents.lock(tx, rowsStream(partition));
  await tx.query('DELETE FROM capture.agentenv_protocol_runs WHERE workspace_id = tenancy.tenant()');
  for (const partition of partitionsOf(workspace)) {
    for (let after: number | undefined = 0; after !== undefined;) {
      const page = await runEvents.read(tx, runsStream(partition), after, REPLAY_PAGE_EVENTS);
      await project(
        tx,
        await ofKeptRuns(
          tx,
          page.map(({ event }) => event),
        ),
      );
      after = page.at(-1)?.seq;
    }
  }
}

async function ofKeptRuns(tx: Transaction, events: RunEvent[]): Promise<RunEvent[]> {
  const kept = await tx.query<{ incarnation: string }>(
    'SELECT incarnation FROM capture.agentenv_run_details WHERE workspace_id = tenancy.tenant() AND id = ANY($1)',
    [[...new Set(events.map(({ run }) => run))]],
  );
  const incarnations = new Set(kept.map(({ incarnation }) => incarnation));
  return events.filter(({ incarnation }) => incarnations.has(incarnation));
}
