import { tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateRetention implements MigrationInterface {
  readonly name = 'CreateRetention1798880001600';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${tenantTable('capture.retention_sweeps', 'class text NOT NULL, swept_at timestamptz NOT NULL', 'class')}
      ${tenantTable('capture.expired_episodes', 'id uuid NOT NULL', 'id')}
      GRANT SELECT, INSERT, UPDATE ON capture.retention_sweeps TO weir_capture;
      GRANT SELECT, INSERT ON capture.expired_episodes TO weir_capture;`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE capture.retention_sweeps, capture.expired_episodes');
  }
}
