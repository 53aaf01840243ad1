import { tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateRetentionClock implements MigrationInterface {
  readonly name = 'CreateRetentionClock1799090301000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${tenantTable('capture.retention_clock', 'id smallint NOT NULL, readings json NOT NULL', 'id')}
      GRANT SELECT, INSERT, UPDATE ON capture.retention_clock TO weir_capture;
      GRANT UPDATE (appended_at) ON capture.segments TO weir_capture;`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      REVOKE UPDATE (appended_at) ON capture.segments FROM weir_capture;
      DROP TABLE capture.retention_clock`);
  }
}
