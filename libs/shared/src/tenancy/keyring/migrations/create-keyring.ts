import type { MigrationInterface, QueryRunner } from 'typeorm';
import { NO_WORKSPACE, tenantTable } from '../../../platform/database';

/** Whatever is sealed so far has a value in one of these. */
const SAMPLES = [
  'wrapped_key FROM capture.segments',
  'sealed_facts FROM capture.sessions',
  'sealed_keys FROM capture.row_keys',
  'sealed_cursor FROM capture.files',
  'sealed_wait FROM capture.files',
  'sealed_import FROM capture.open_imports',
  'sealed_reply FROM capture.agentenv_protocol_idempotency',
  'sealed_content FROM capture.agentenv_packs',
  'sealed_content FROM capture.agentenv_manifests',
  'sealed_sighting FROM policy.sightings',
  'sealed_progress FROM policy.erasures',
].map((column) => `SELECT ${column}`);

export class CreateKeyring implements MigrationInterface {
  readonly name = 'CreateKeyring1798894000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${tenantTable(
        'tenancy.data_keys',
        'id text COLLATE "C" NOT NULL, sealed_root bytea, used_at timestamptz',
        'id',
      )}
      GRANT SELECT, INSERT, UPDATE ON tenancy.data_keys TO weir_capture, weir_policy, weir_exporter;

      -- Stored data begins with its key's id. Noting it here keeps a wrong key from being the first to enrol.
      DO $$ DECLARE workspace uuid; key_id text; BEGIN
        FOR workspace IN SELECT id FROM tenancy.workspaces UNION SELECT '${NO_WORKSPACE}' LOOP
          PERFORM set_config('weir.workspace', workspace::text, true);
          SELECT encode(substring(sealed FOR 4), 'hex') INTO key_id
          FROM (${SAMPLES.join(' UNION ALL ')}) AS samples (sealed) WHERE length(sealed) >= 32 LIMIT 1;
          EXIT WHEN key_id IS NOT NULL;
        END LOOP;
        PERFORM set_config('weir.workspace', '${NO_WORKSPACE}', true);
        INSERT INTO tenancy.data_keys (id) SELECT key_id WHERE key_id IS NOT NULL;
        PERFORM set_config('weir.workspace', '', true), set_config('weir.is_open', '', true);
      END $$;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE tenancy.data_keys');
  }
}
