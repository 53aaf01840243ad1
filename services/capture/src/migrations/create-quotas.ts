import { tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Row-level security is forced on the migrating login too, so it visits each workspace. */
const COUNT_WHAT_IS_STORED = `
  DO $$ DECLARE workspace uuid; BEGIN
    FOR workspace IN SELECT id FROM tenancy.workspaces WHERE erased_at IS NULL LOOP
      PERFORM set_config('weir.workspace', workspace::text, true);
      INSERT INTO capture.usage (partition, bytes)
        SELECT partition, sum(bytes) FROM capture.segments WHERE workspace_id = workspace GROUP BY partition;
    END LOOP;
    PERFORM set_config('weir.workspace', '', true), set_config('weir.is_open', '', true);
  END $$;`;

export class CreateQuotas implements MigrationInterface {
  readonly name = 'CreateQuotas1798893950000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE tenancy.workspaces ADD quotas jsonb NOT NULL DEFAULT '{}';
      ${tenantTable('capture.usage', 'partition smallint NOT NULL, bytes bigint NOT NULL', 'partition')}
      ${tenantTable('capture.buckets', 'name text NOT NULL, level float8 NOT NULL, at timestamptz NOT NULL', 'name')}
      GRANT SELECT, INSERT, UPDATE ON capture.usage, capture.buckets TO weir_capture;
      ${COUNT_WHAT_IS_STORED}`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE capture.usage, capture.buckets; ALTER TABLE tenancy.workspaces DROP quotas',
    );
  }
}
