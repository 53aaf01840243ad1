import type { MigrationInterface, QueryRunner } from 'typeorm';

/** One number, which policy needs inside the transaction that closes a workspace, where it can ask no other service. */
export class CountAppendedSegments implements MigrationInterface {
  readonly name = 'CountAppendedSegments1799090703000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE FUNCTION tenancy.appended_segments() RETURNS bigint
      LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
        SELECT coalesce(sum(seq), 0)::bigint FROM capture.streams
        WHERE workspace_id = tenancy.tenant() AND stream ~ '^rows-[0-9]+$'
      $$`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION tenancy.appended_segments');
  }
}
