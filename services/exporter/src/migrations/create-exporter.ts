import { serviceSchema, tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const LANE = 'sink_id uuid NOT NULL, partition smallint NOT NULL';
const RUN_EXPORT = 'sink_id uuid NOT NULL, export_id text NOT NULL, session_key text COLLATE "C" NOT NULL';

export class CreateExporter implements MigrationInterface {
  readonly name = 'CreateExporter1798880003000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${serviceSchema('exporter')}

      -- Derived from the events.
      ${tenantTable(
        'exporter.watermarks',
        `${LANE}, seq bigint NOT NULL, backfills integer NOT NULL, totals json NOT NULL`,
        'sink_id, partition',
      )}
      ${tenantTable(
        'exporter.passes',
        `${LANE},
         event_seq bigint NOT NULL,
         at timestamptz NOT NULL,
         is_backfill boolean NOT NULL,
         from_seq bigint NOT NULL,
         through_seq bigint NOT NULL,
         withheld_by json NOT NULL,
         receipt json`,
        'sink_id, partition, event_seq',
      )}
      CREATE INDEX passes_by_time ON exporter.passes (workspace_id, sink_id, at);
      ${tenantTable('exporter.withheld', `${LANE}, seq bigint NOT NULL, scopes json NOT NULL`, 'sink_id, partition, seq')}
      ${tenantTable(
        'exporter.run_receipts',
        `${RUN_EXPORT},
         run_id uuid NOT NULL,
         partition smallint NOT NULL,
         through_seq bigint NOT NULL,
         event_seq bigint NOT NULL,
         at timestamptz NOT NULL,
         receipt json NOT NULL`,
        'sink_id, export_id',
      )}
      CREATE INDEX run_receipts_by_run ON exporter.run_receipts (workspace_id, session_key, sink_id);

      -- Plain tables: who delivers, what is in flight, and what is in the way.
      ${tenantTable('exporter.claims', `${LANE}, owner text NOT NULL, expires_at timestamptz NOT NULL, waiting json`, 'sink_id, partition')}
      ${tenantTable(
        'exporter.intents',
        `${LANE}, location text NOT NULL, content_hash text NOT NULL, saved_at timestamptz NOT NULL, pass json NOT NULL`,
        'sink_id, partition, location, content_hash',
      )}
      ${tenantTable(
        'exporter.run_intents',
        `${RUN_EXPORT}, owner text NOT NULL, expires_at timestamptz NOT NULL, saved_at timestamptz NOT NULL, export json NOT NULL`,
        'sink_id, export_id',
      )}

      GRANT SELECT, INSERT, DELETE ON exporter.run_receipts TO weir_exporter;
      GRANT SELECT, INSERT, UPDATE, DELETE ON exporter.run_intents TO weir_exporter;
      GRANT SELECT, INSERT, DELETE ON exporter.passes TO weir_exporter;
      GRANT SELECT, INSERT, UPDATE, DELETE
        ON exporter.watermarks, exporter.withheld, exporter.claims, exporter.intents TO weir_exporter;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP SCHEMA exporter CASCADE');
  }
}
