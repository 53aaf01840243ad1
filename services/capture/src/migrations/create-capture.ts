import { serviceSchema, tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateCapture implements MigrationInterface {
  readonly name = 'CreateCapture1798880001000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${serviceSchema('capture')}
      ${tenantTable(
        'capture.segments',
        `partition smallint NOT NULL,
         seq bigint NOT NULL,
         session_key text COLLATE "C" NOT NULL,
         rows integer NOT NULL,
         bytes integer NOT NULL,
         appended_at timestamptz NOT NULL DEFAULT now(),
         wrapped_key bytea NOT NULL,
         sealed_index bytea NOT NULL,
         body bytea NOT NULL`,
        'partition, seq',
      )}
      CREATE INDEX segments_by_session ON capture.segments (workspace_id, session_key, seq);
      ${tenantTable('capture.sessions', 'session_key text COLLATE "C" NOT NULL, sealed_facts bytea NOT NULL', 'session_key')}
      ${tenantTable(
        'capture.row_keys',
        'session_key text COLLATE "C" NOT NULL, id bigint GENERATED ALWAYS AS IDENTITY, sealed_keys bytea NOT NULL',
        'session_key, id',
      )}
      ${tenantTable(
        'capture.message_lists',
        'id bigint GENERATED ALWAYS AS IDENTITY, session_key text COLLATE "C" NOT NULL, hashes bytea NOT NULL',
        'id',
      )}
      ${tenantTable(
        'capture.files',
        'path_key text COLLATE "C" NOT NULL, stamp text, sealed_cursor bytea, sealed_wait bytea',
        'path_key',
      )}
      ${tenantTable('capture.open_imports', 'key text NOT NULL, sealed_import bytea NOT NULL', 'key')}
      ${tenantTable('capture.relay_positions', 'partition smallint NOT NULL, seq bigint NOT NULL', 'partition')}
      ${tenantTable(
        'capture.dead_letters',
        `id text COLLATE "C" NOT NULL,
         topic text NOT NULL,
         partition integer NOT NULL,
         message_offset bigint NOT NULL,
         bytes integer NOT NULL,
         reason text NOT NULL,
         at timestamptz NOT NULL DEFAULT now()`,
        'id',
      )}

      -- Sealed bytes do not compress, so PostgreSQL need not try.
      ALTER TABLE capture.segments ALTER body SET STORAGE EXTERNAL, ALTER sealed_index SET STORAGE EXTERNAL;
      ALTER TABLE capture.sessions ALTER sealed_facts SET STORAGE EXTERNAL;
      ALTER TABLE capture.row_keys ALTER sealed_keys SET STORAGE EXTERNAL;
      ALTER TABLE capture.message_lists ALTER hashes SET STORAGE EXTERNAL;
      ALTER TABLE capture.files ALTER sealed_cursor SET STORAGE EXTERNAL;

      GRANT SELECT, INSERT ON capture.segments, capture.row_keys, capture.message_lists TO weir_capture;
      GRANT SELECT, INSERT, UPDATE, DELETE
        ON capture.sessions, capture.files, capture.open_imports, capture.relay_positions TO weir_capture;
      GRANT SELECT, INSERT, DELETE ON capture.dead_letters TO weir_capture;

      GRANT USAGE ON SCHEMA capture TO weir_exporter;
      GRANT SELECT ON capture.streams, capture.segments, capture.sessions, capture.message_lists,
        capture.open_imports TO weir_exporter;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP SCHEMA capture CASCADE');
  }
}
