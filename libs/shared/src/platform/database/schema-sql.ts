import type { ServiceName } from '../../contracts/routes';

// Released migrations are made of these statements: add new helpers, and leave these as they are.

/** The function caches its answer in the setting, so that it runs only once in a transaction. */
const IS_OPEN = "current_setting('weir.is_open', true) = 'true' OR tenancy.is_open()";

/** A table of one workspace's rows, which row-level security hides from every other. */
export function tenantTable(table: string, columns: string, primaryKey: string): string {
  // The workspace leads the key, because uniqueness checks bypass row-level security.
  return `
    CREATE TABLE ${table} (
      workspace_id uuid NOT NULL DEFAULT tenancy.tenant(),
      ${columns},
      PRIMARY KEY (workspace_id, ${primaryKey})
    );
    ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY tenant ON ${table} USING (workspace_id = tenancy.tenant())
      WITH CHECK (workspace_id = tenancy.tenant() AND (${IS_OPEN}));`;
}

/** A service's schema with its event store. The service may append events, but not change them. */
export function serviceSchema(service: ServiceName): string {
  return `
    CREATE SCHEMA ${service};
    GRANT USAGE ON SCHEMA ${service} TO weir_${service};
    ${tenantTable(`${service}.streams`, 'stream text NOT NULL, seq bigint NOT NULL', 'stream')}
    ${tenantTable(
      `${service}.events`,
      // Not jsonb, which refuses the NUL escapes and lone surrogates that users' text can hold.
      'stream text NOT NULL, seq bigint NOT NULL, at timestamptz NOT NULL DEFAULT now(), event json NOT NULL',
      'stream, seq',
    )}
    GRANT SELECT, INSERT, UPDATE ON ${service}.streams TO weir_${service};
    GRANT SELECT, INSERT ON ${service}.events TO weir_${service};`;
}

/** A service's role, which the migrating login may take on. Roles are server-wide, so it may already exist. */
export function serviceRole(service: ServiceName | 'backup'): string {
  return `
    DO $$ BEGIN
      IF to_regrole('weir_${service}') IS NULL THEN CREATE ROLE weir_${service} NOLOGIN; END IF;
    EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
    END $$;
    DO $$ BEGIN
      -- From version 16 a member of a role need not have the right to take it on.
      IF NOT pg_has_role('weir_${service}',
        CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END)
      THEN GRANT weir_${service} TO CURRENT_USER; END IF;
    EXCEPTION WHEN unique_violation THEN NULL;
    END $$;`;
}

/** Row-level security is forced on the migrating login too, so it visits each workspace that is not being erased. */
export function inEachWorkspace(statements: string): string {
  return `
    DO $$ DECLARE workspace uuid; BEGIN
      FOR workspace IN SELECT id FROM tenancy.workspaces WHERE erased_at IS NULL LOOP
        PERFORM set_config('weir.workspace', workspace::text, true);
        ${statements};
      END LOOP;
      PERFORM set_config('weir.workspace', '', true), set_config('weir.is_open', '', true);
    END $$;`;
}
