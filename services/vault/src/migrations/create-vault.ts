import { serviceSchema, tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateVault implements MigrationInterface {
  readonly name = 'CreateVault1798880004000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${serviceSchema('vault')}
      ${tenantTable(
        'vault.agentenv_credential_vault',
        `id text NOT NULL,
         name text NOT NULL,
         kind text NOT NULL,
         origin text NOT NULL,
         header text,
         key_version text,
         wrapped_key bytea,
         sealed_secret bytea,
         created_at timestamptz NOT NULL DEFAULT now(),
         rotated_at timestamptz,
         revoked_at timestamptz`,
        'id',
      )}
      CREATE UNIQUE INDEX live_credential_names ON vault.agentenv_credential_vault (workspace_id, name)
        WHERE revoked_at IS NULL;
      GRANT SELECT, INSERT, UPDATE, DELETE ON vault.agentenv_credential_vault TO weir_vault;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP SCHEMA vault CASCADE');
  }
}
