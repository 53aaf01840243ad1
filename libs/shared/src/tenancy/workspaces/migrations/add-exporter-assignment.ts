import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddExporterAssignment implements MigrationInterface {
  readonly name = 'AddExporterAssignment1798893800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE tenancy.workspaces ADD dedicated_at timestamptz;
      GRANT UPDATE (dedicated_at) ON tenancy.workspaces TO weir_exporter;

      -- With the caller's own rights, and row-level security in force. It only saves round trips.
      CREATE FUNCTION tenancy.count_in_each(ids uuid[], query text) RETURNS TABLE (id uuid, count bigint)
      LANGUAGE plpgsql AS $$
        DECLARE callers text := current_setting('weir.workspace');
        BEGIN
          FOREACH id IN ARRAY ids LOOP
            PERFORM set_config('weir.workspace', id::text, true);
            EXECUTE query INTO count;
            RETURN NEXT;
          END LOOP;
          PERFORM set_config('weir.workspace', callers, true);
        END $$;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP FUNCTION tenancy.count_in_each; ALTER TABLE tenancy.workspaces DROP dedicated_at',
    );
  }
}
