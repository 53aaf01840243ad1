import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A sign-in is a token. Until it is redeemed its role is `sign-in`, and its hash is the code's. */
export class AddSignIns implements MigrationInterface {
  readonly name = 'AddSignIns1798895600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE tenancy.tokens ADD sign_in_role text, ADD sign_in_until timestamptz, ADD parent_id text;
      GRANT DELETE ON tenancy.tokens TO weir_policy;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      REVOKE DELETE ON tenancy.tokens FROM weir_policy;
      ALTER TABLE tenancy.tokens DROP sign_in_role, DROP sign_in_until, DROP parent_id;
    `);
  }
}
