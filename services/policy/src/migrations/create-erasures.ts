import { tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateErasures implements MigrationInterface {
  readonly name = 'CreateErasures1798880005100';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${tenantTable(
        'policy.erasures',
        `id uuid NOT NULL,
         kind text NOT NULL,
         fingerprint text COLLATE "C" NOT NULL,
         begun_at timestamptz NOT NULL DEFAULT clock_timestamp(),
         ended_at timestamptz,
         is_reported boolean NOT NULL DEFAULT false,
         steps integer NOT NULL DEFAULT 0,
         leader text,
         led_until timestamptz,
         sealed_progress bytea NOT NULL`,
        'id',
      )}
      ALTER TABLE policy.erasures ALTER sealed_progress SET STATISTICS 0;
      GRANT SELECT, INSERT, UPDATE ON policy.erasures TO weir_policy;`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE policy.erasures');
  }
}
