import { tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const KEY = 'text COLLATE "C"';
const CONTENT = `digest ${KEY} PRIMARY KEY, sealed_content bytea NOT NULL, published_at timestamptz NOT NULL`;
/** Where the rows that opened and closed a run or an episode are: a segment, and a line of it from 0. */
const ENDS = 'start_seq bigint NOT NULL, start_line integer NOT NULL, end_seq bigint, end_line integer';
/** Consecutive lines of one segment, all of one episode. `rows` of them belong to this trace. */
const STRETCH =
  'episode_id uuid NOT NULL, seq bigint NOT NULL, line integer NOT NULL, lines integer NOT NULL, rows integer NOT NULL';

function goesWith(column: string, table: string): string {
  return `FOREIGN KEY (workspace_id, ${column}) REFERENCES capture.${table} ON DELETE CASCADE`;
}

/** Foreign keys see past row-level security, so content that any workspace refers to cannot be deleted. */
const GLOBAL_CONTENT = `
  CREATE TABLE capture.agentenv_packs (${CONTENT});
  CREATE TABLE capture.agentenv_manifests (${CONTENT});
  CREATE TABLE capture.agentenv_manifest_packs (
    manifest ${KEY} REFERENCES capture.agentenv_manifests ON DELETE CASCADE,
    pack ${KEY} REFERENCES capture.agentenv_packs,
    PRIMARY KEY (manifest, pack)
  );
  CREATE INDEX agentenv_manifests_by_pack ON capture.agentenv_manifest_packs (pack);
  GRANT SELECT, INSERT, DELETE, UPDATE (published_at)
    ON capture.agentenv_packs, capture.agentenv_manifests TO weir_capture;
  GRANT SELECT, INSERT ON capture.agentenv_manifest_packs TO weir_capture;`;

/** What events leave out because it must be erasable. Every table of a run goes with its row here. */
const DETAILS = `
  ${tenantTable(
    'capture.agentenv_run_details',
    `id uuid NOT NULL,
     incarnation uuid NOT NULL,
     session_key ${KEY} NOT NULL,
     actor_key ${KEY} NOT NULL,
     agent_key ${KEY},
     model_key ${KEY},
     sealed_labels bytea NOT NULL,
     sealed_opening bytea NOT NULL,
     sealed_outcome bytea,
     UNIQUE (workspace_id, session_key)`,
    'id',
  )}
  ${tenantTable(
    'capture.agentenv_episode_details',
    `id uuid NOT NULL,
     run_id uuid NOT NULL,
     agent_key ${KEY},
     model_key ${KEY},
     task_key ${KEY},
     reward double precision,
     sealed_labels bytea NOT NULL,
     sealed_opening bytea NOT NULL,
     sealed_outcome bytea,
     ${goesWith('run_id', 'agentenv_run_details')}`,
    'id',
  )}
  CREATE INDEX agentenv_episode_details_by_run ON capture.agentenv_episode_details (workspace_id, run_id);
  ${tenantTable(
    'capture.agentenv_protocol_action_authority_bindings',
    `episode_id uuid NOT NULL, hash ${KEY} NOT NULL, expires_at timestamptz NOT NULL,
     ${goesWith('episode_id', 'agentenv_episode_details')}`,
    'episode_id',
  )}
  ${tenantTable(
    'capture.agentenv_protocol_execution_idempotency',
    `episode_id uuid NOT NULL, execution_key ${KEY} NOT NULL, step integer NOT NULL,
     ${goesWith('episode_id', 'agentenv_episode_details')}`,
    'episode_id, execution_key',
  )}
  GRANT SELECT, INSERT, UPDATE, DELETE ON capture.agentenv_run_details, capture.agentenv_episode_details TO weir_capture;
  GRANT SELECT, INSERT, DELETE ON capture.agentenv_protocol_action_authority_bindings,
    capture.agentenv_protocol_execution_idempotency TO weir_capture;`;

/** Replay can empty and rebuild these. */
const DERIVED = `
  ${tenantTable(
    'capture.agentenv_protocol_runs',
    `id uuid NOT NULL,
     manifest ${KEY} REFERENCES capture.agentenv_manifests,
     partition smallint NOT NULL,
     episodes integer NOT NULL DEFAULT 0,
     pinned boolean NOT NULL DEFAULT false,
     started_at timestamptz NOT NULL,
     ended_at timestamptz,
     recorded_at timestamptz NOT NULL,
     last_seq bigint NOT NULL,
     ${ENDS},
     ${goesWith('id', 'agentenv_run_details')}`,
    'id',
  )}
  CREATE INDEX agentenv_runs_by_manifest ON capture.agentenv_protocol_runs (manifest);
  CREATE INDEX agentenv_runs_by_start ON capture.agentenv_protocol_runs (workspace_id, started_at, id);
  ${tenantTable(
    'capture.agentenv_protocol_episodes',
    `id uuid NOT NULL,
     run_id uuid NOT NULL,
     number integer NOT NULL,
     steps integer NOT NULL DEFAULT 0,
     started_at timestamptz NOT NULL,
     expires_at timestamptz,
     ended_at timestamptz,
     ${ENDS},
     UNIQUE (workspace_id, run_id, number),
     ${goesWith('run_id', 'agentenv_protocol_runs')}`,
    'id',
  )}
  ${tenantTable(
    'capture.agentenv_protocol_observation_traces',
    `${STRETCH}, first_step integer NOT NULL, ${goesWith('episode_id', 'agentenv_protocol_episodes')}`,
    'episode_id, seq, line',
  )}
  ${tenantTable(
    'capture.agentenv_protocol_reward_traces',
    `${STRETCH}, ${goesWith('episode_id', 'agentenv_protocol_episodes')}`,
    'episode_id, seq, line',
  )}
  GRANT SELECT, INSERT, UPDATE, DELETE ON capture.agentenv_protocol_runs, capture.agentenv_protocol_episodes TO weir_capture;
  GRANT SELECT, INSERT
    ON capture.agentenv_protocol_observation_traces, capture.agentenv_protocol_reward_traces TO weir_capture;`;

/** One table for all services, because a key that one has seen must be refused by another. */
const IDEMPOTENCY = `
  ${tenantTable(
    'capture.agentenv_protocol_idempotency',
    `actor_key ${KEY} NOT NULL,
     key ${KEY} NOT NULL,
     request ${KEY} NOT NULL,
     claim uuid,
     sealed_reply bytea,
     may_hold_text boolean NOT NULL,
     expires_at timestamptz NOT NULL`,
    'actor_key, key',
  )}
  CREATE INDEX agentenv_idempotency_by_expiry ON capture.agentenv_protocol_idempotency (workspace_id, expires_at);
  GRANT USAGE ON SCHEMA capture TO weir_policy;
  GRANT SELECT, INSERT, UPDATE, DELETE
    ON capture.agentenv_protocol_idempotency TO weir_capture, weir_policy, weir_exporter;`;

/** Dormant: no role may write to them. */
const HUMAN_BASELINES = `
  ${tenantTable(
    'capture.agentenv_human_baseline_sessions',
    `id uuid NOT NULL,
     run_id uuid,
     actor_key ${KEY} NOT NULL,
     sealed_recording bytea NOT NULL,
     started_at timestamptz NOT NULL DEFAULT now(),
     ${goesWith('run_id', 'agentenv_run_details')}`,
    'id',
  )}
  ${tenantTable(
    'capture.agentenv_human_baseline_consent_events',
    `session_id uuid NOT NULL,
     seq integer NOT NULL,
     consents boolean NOT NULL,
     at timestamptz NOT NULL DEFAULT now(),
     ${goesWith('session_id', 'agentenv_human_baseline_sessions')}`,
    'session_id, seq',
  )}
  GRANT SELECT, DELETE ON capture.agentenv_human_baseline_sessions TO weir_capture;
  GRANT SELECT ON capture.agentenv_human_baseline_consent_events TO weir_capture;`;

const TABLES = [GLOBAL_CONTENT, DETAILS, DERIVED, IDEMPOTENCY, HUMAN_BASELINES].join('\n');

export class CreateAgentenv implements MigrationInterface {
  readonly name = 'CreateAgentenv1798880001500';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(TABLES);
  }

  async down(runner: QueryRunner): Promise<void> {
    const tables = TABLES.match(/(?<=CREATE TABLE )\S+/g)!;
    await runner.query(`DROP TABLE ${tables.join(', ')}; REVOKE USAGE ON SCHEMA capture FROM weir_policy`);
  }
}
