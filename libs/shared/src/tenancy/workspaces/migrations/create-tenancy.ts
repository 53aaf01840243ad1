import type { MigrationInterface, QueryRunner } from 'typeorm';
import { MIGRATIONS_TABLE, serviceRole, tenantTable } from '../../../platform/database';
import { ERASED_ACTOR } from '../token';

const ROLES = 'weir_capture, weir_policy, weir_exporter, weir_vault';

/**
 * Writers share a lock that closing a workspace takes alone, so nothing is written after its erasure has
 * begun. The services may not delete or change events, but for what the last two functions allow.
 */
const ERASURE_FUNCTIONS = `
  CREATE FUNCTION tenancy.is_open() RETURNS boolean LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock_shared(hashtextextended('open ' || tenancy.tenant(), 0));
    SELECT set_config('weir.is_open', (NOT EXISTS (
      SELECT FROM tenancy.workspaces WHERE id = tenancy.tenant() AND erased_at IS NOT NULL))::text, true)::boolean
  $$;
  CREATE FUNCTION tenancy.erase_rows(target regclass, most integer) RETURNS integer
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    DECLARE erased integer;
    BEGIN
      IF tenancy.is_open() THEN RAISE insufficient_privilege USING MESSAGE = 'The workspace is not being erased'; END IF;
      EXECUTE format('DELETE FROM %1$s WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM %1$s WHERE workspace_id = tenancy.tenant() LIMIT $1))', target) USING most;
      GET DIAGNOSTICS erased = ROW_COUNT;
      RETURN erased;
    END $$;
  CREATE FUNCTION tenancy.erase_actor(events regclass, streams text[], actor json) RETURNS void
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    BEGIN
      -- As text, because a quote inside any string is escaped, and jsonb would refuse some events.
      EXECUTE format('UPDATE %s SET event = replace(event::text, $1, $2)::json
        WHERE workspace_id = tenancy.tenant() AND stream = ANY($3) AND strpos(event::text, $1) > 0', events)
      USING '"actor":' || actor, '"actor":"${ERASED_ACTOR}"', streams;
    END $$;`;

export class CreateTenancy implements MigrationInterface {
  readonly name = 'CreateTenancy1798880000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${serviceRole('capture')}
      ${serviceRole('policy')}
      ${serviceRole('exporter')}
      ${serviceRole('vault')}
      CREATE SCHEMA tenancy;
      CREATE FUNCTION tenancy.tenant() RETURNS uuid LANGUAGE sql STABLE
        AS $$ SELECT nullif(current_setting('weir.workspace', true), '')::uuid $$;

      CREATE TABLE tenancy.workspaces (
        id uuid PRIMARY KEY,
        name text UNIQUE,
        partitions smallint NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        erasures integer NOT NULL DEFAULT 0,
        erased_at timestamptz
      );
      ${ERASURE_FUNCTIONS}
      ${tenantTable(
        'tenancy.tokens',
        `id text NOT NULL,
         hash bytea NOT NULL,
         role text NOT NULL,
         actor text NOT NULL,
         sealed_actor bytea,
         credentials json NOT NULL DEFAULT '[]',
         created_at timestamptz NOT NULL DEFAULT now(),
         expires_at timestamptz,
         last_used_at timestamptz,
         revoked_at timestamptz,
         UNIQUE (workspace_id, hash)`,
        'id',
      )}

      ALTER TABLE tenancy.tokens ALTER actor SET STATISTICS 0;
      GRANT USAGE ON SCHEMA tenancy TO ${ROLES};
      GRANT SELECT ON tenancy.workspaces, tenancy.tokens, ${MIGRATIONS_TABLE} TO ${ROLES};
      GRANT UPDATE (last_used_at) ON tenancy.tokens TO ${ROLES};
      GRANT INSERT, UPDATE ON tenancy.workspaces, tenancy.tokens TO weir_policy;
    `);
  }

  /** The roles stay, because other databases of the server may use them. */
  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP SCHEMA tenancy CASCADE; REVOKE SELECT ON ${MIGRATIONS_TABLE} FROM ${ROLES}`);
  }
}
