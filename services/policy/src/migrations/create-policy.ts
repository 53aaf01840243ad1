import { serviceSchema, tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreatePolicy implements MigrationInterface {
  readonly name = 'CreatePolicy1798880002000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${serviceSchema('policy')}
      ${tenantTable('policy.leases', 'id text NOT NULL, version bigint NOT NULL, expires_at timestamptz NOT NULL', 'id')}
      ${tenantTable('policy.sightings', 'path_key text COLLATE "C" NOT NULL, sealed_sighting bytea NOT NULL', 'path_key')}
      GRANT SELECT, INSERT, UPDATE, DELETE ON policy.leases, policy.sightings TO weir_policy;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP SCHEMA policy CASCADE');
  }
}
