import { tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateRestore implements MigrationInterface {
  readonly name = 'CreateRestore1798894100000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${tenantTable(
        'exporter.store_stamp',
        'id smallint NOT NULL, place text NOT NULL, written_by text NOT NULL, file json',
        'id',
      )}
      ${tenantTable(
        'exporter.found_rows',
        'sink_id uuid NOT NULL, session_mark text COLLATE "C" NOT NULL, export_id text NOT NULL, row_marks bytea NOT NULL',
        'sink_id, session_mark, export_id',
      )}
      ALTER TABLE exporter.found_rows ALTER row_marks SET STORAGE EXTERNAL;
      GRANT SELECT, INSERT, UPDATE ON exporter.store_stamp TO weir_exporter;
      GRANT SELECT, INSERT ON exporter.found_rows TO weir_exporter;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE exporter.store_stamp, exporter.found_rows');
  }
}
