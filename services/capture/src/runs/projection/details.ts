import { Injectable } from '@nestjs/common';
import { byteaArray, type Transaction } from '@weir/shared/platform/database';
import { unlessDamaged } from '@weir/shared/store/damage';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import type { Json } from '../model/commands';
import { objectOf } from '../model/run-rows';
import type { RunChange, Episode, EpisodeLabels, RunLabels } from '../model/state';

const DETAILS = 'run details';

type Changes<Type> = Extract<RunChange, { type: Type }>[];

const keyOf = (label: string | null): string | null => (label === null ? null : lookupKey(label));

/** What events leave out, in tables that can be erased. Text is sealed, and has a hash where it is looked up. */
@Injectable()
export class RunDetails {
  constructor(private readonly dataKey: DataKey) {}

  labels<Labels extends RunLabels | EpisodeLabels>(workspaceId: string, sealed: Buffer): Labels {
    return this.dataKey.unsealJson(workspaceId, DETAILS, sealed);
  }

  /** An opening, which is an object with `metadata` and `seed` if they were given, or an outcome. */
  open(workspaceId: string, sealed: Buffer): Json {
    return this.dataKey.unseal(workspaceId, DETAILS, sealed);
  }

  /** Those of some runs or episodes whose sealed columns all open. `run` is needed for an episode. */
  async undamaged<Stored extends { id: string }>(
    tx: Transaction,
    found: Stored[],
    run?: string,
  ): Promise<Stored[]> {
    const whole: Stored[] = [];
    for (const stored of found) {
      const damage = { part: 'run', place: stored.id, sessionKey: lookupKey(run ?? stored.id) } as const;
      const sealed = Object.values<unknown>(stored).filter((value) => Buffer.isBuffer(value));
      if (await unlessDamaged(tx, damage, () => sealed.map((value) => this.open(tx.workspaceId, value))))
        whole.push(stored);
    }
    return whole;
  }

  async save(tx: Transaction, changes: RunChange[]): Promise<void> {
    const of = <Type extends RunChange['type']>(type: Type): Changes<Type> =>
      changes.filter((change) => change.type === type) as Changes<Type>;
    await this.addRuns(tx, of('run-started'));
    await this.addEpisodes(tx, of('episode-started'));
    await this.addExecutions(tx, of('steps-recorded'));
    await this.saveRewards(
      tx,
      [
        ...of('steps-recorded').filter(({ steps }) => steps.some(({ reward }) => reward)),
        ...of('episode-ended').filter(({ closing }) => closing?.reward),
      ].map(({ episode }) => episode),
    );

    const endedEpisodes = of('episode-ended').map(({ episode, closing }) => ({ id: episode.id, ...closing }));
    const endedRuns = of('run-ended').map(({ run, closing }) => ({ id: run.id, ...closing }));
    await this.saveOutcomes(tx, 'episode', endedEpisodes);
    await this.saveOutcomes(tx, 'run', endedRuns);
    if (endedEpisodes.length + endedRuns.length === 0) return;
    await tx.query(
      `DELETE FROM capture.agentenv_protocol_action_authority_bindings WHERE workspace_id = tenancy.tenant()
       AND episode_id = ANY($1::uuid[] || ARRAY(
         SELECT id FROM capture.agentenv_episode_details WHERE workspace_id = tenancy.tenant() AND run_id = ANY($2)))`,
      [endedEpisodes, endedRuns].map((ended) => ended.map(({ id }) => id)),
    );
  }

  private async addRuns(tx: Transaction, started: Changes<'run-started'>): Promise<void> {
    if (started.length === 0) return;
    const runs = started.map(({ run }) => run);
    await tx.query(
      `INSERT INTO capture.agentenv_run_details
         (id, incarnation, session_key, actor_key, agent_key, model_key, sealed_labels, sealed_opening)
       SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[], $5::text[], $6::text[], $7::bytea[], $8::bytea[])`,
      [
        runs.map(({ id }) => id),
        runs.map(({ incarnation }) => incarnation),
        runs.map(({ id }) => lookupKey(id)),
        ...(['actor', 'agent', 'model'] as const).map((name) =>
          runs.map(({ labels }) => keyOf(labels[name])),
        ),
        this.sealed(
          tx,
          runs.map(({ labels }) => objectOf(labels, {})),
        ),
        this.sealed(
          tx,
          started.map(({ opening: { metadata } }) => objectOf({}, { metadata })),
        ),
      ],
    );
  }

  private async addEpisodes(tx: Transaction, started: Changes<'episode-started'>): Promise<void> {
    if (started.length === 0) return;
    const episodes = started.map(({ episode }) => episode);
    await tx.query(
      `WITH details AS (
         INSERT INTO capture.agentenv_episode_details (id, run_id, agent_key, model_key, task_key, sealed_labels, sealed_opening)
         SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[], $5::text[], $6::bytea[], $7::bytea[])
       )
       INSERT INTO capture.agentenv_protocol_action_authority_bindings (episode_id, hash, expires_at)
       SELECT * FROM unnest($1::uuid[], $8::text[], $9::timestamptz[]) AS bound (id, hash, expires_at) WHERE hash IS NOT NULL`,
      [
        episodes.map(({ id }) => id),
        episodes.map(({ run }) => run),
        ...(['agent', 'model', 'task'] as const).map((name) =>
          episodes.map(({ labels }) => keyOf(labels[name])),
        ),
        this.sealed(
          tx,
          episodes.map(({ labels }) => objectOf(labels, {})),
        ),
        this.sealed(
          tx,
          started.map(({ opening: { metadata, seed } }) => objectOf({}, { metadata, seed })),
        ),
        episodes.map(({ authorityHash }) => authorityHash),
        episodes.map(({ expiresAt }) => expiresAt),
      ],
    );
  }

  private async addExecutions(tx: Transaction, recorded: Changes<'steps-recorded'>): Promise<void> {
    const executions = recorded.flatMap(({ episode: { id }, firstStep, steps }) =>
      steps.flatMap(({ executionKey: key }, at) => (key ? { id, key, step: firstStep + at } : [])),
    );
    if (executions.length === 0) return;
    await tx.query(
      `INSERT INTO capture.agentenv_protocol_execution_idempotency (episode_id, execution_key, step)
       SELECT * FROM unnest($1::uuid[], $2::text[], $3::int[])`,
      (['id', 'key', 'step'] as const).map((column) => executions.map((execution) => execution[column])),
    );
  }

  private async saveRewards(tx: Transaction, rewarded: Episode[]): Promise<void> {
    if (rewarded.length === 0) return;
    await tx.query(
      `UPDATE capture.agentenv_episode_details AS details SET reward = news.reward
       FROM unnest($1::uuid[], $2::float8[]) AS news (id, reward)
       WHERE workspace_id = tenancy.tenant() AND details.id = ANY($1) AND details.id = news.id`,
      [rewarded.map(({ id }) => id), rewarded.map(({ reward }) => reward)],
    );
  }

  private async saveOutcomes(
    tx: Transaction,
    of: 'run' | 'episode',
    ended: { id: string; outcome?: Json }[],
  ): Promise<void> {
    const told = ended.filter(({ outcome }) => outcome);
    if (told.length === 0) return;
    await tx.query(
      `UPDATE capture.agentenv_${of}_details AS details SET sealed_outcome = outcome
       FROM unnest($1::uuid[], $2::bytea[]) AS news (id, outcome)
       WHERE workspace_id = tenancy.tenant() AND details.id = ANY($1) AND details.id = news.id`,
      [
        told.map(({ id }) => id),
        this.sealed(
          tx,
          told.map(({ outcome }) => outcome!),
        ),
      ],
    );
  }

  private sealed(tx: Transaction, values: Json[]): Buffer {
    return byteaArray(values.map((value) => this.dataKey.seal(tx.workspaceId, DETAILS, value)));
  }
}
