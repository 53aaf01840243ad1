import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A repair takes the place of a receipt, and of what was found in its object. */
export class AllowRepairs implements MigrationInterface {
  readonly name = 'AllowRepairs1799090300000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      GRANT UPDATE (receipt) ON exporter.passes TO weir_exporter;
      GRANT DELETE ON exporter.found_rows TO weir_exporter;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      REVOKE UPDATE (receipt) ON exporter.passes FROM weir_exporter;
      REVOKE DELETE ON exporter.found_rows FROM weir_exporter;
    `);
  }
}
