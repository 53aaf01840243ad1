import { inEachWorkspace, tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const FILL = `
  UPDATE capture.message_lists SET checksum = left(encode(sha256(capture.readable(hashes)), 'hex'), 16)
  WHERE workspace_id = workspace AND capture.readable(hashes) <> '';
  UPDATE capture.removals SET has_survivors = true WHERE workspace_id = workspace AND EXISTS (
    SELECT FROM capture.segments
    WHERE workspace_id = workspace AND partition = removals.partition AND seq = removals.seq)`;

export class CreateDamage implements MigrationInterface {
  readonly name = 'CreateDamage1799090800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${tenantTable(
        'capture.damage',
        `part text NOT NULL,
         place text COLLATE "C" NOT NULL,
         session_key text COLLATE "C",
         rows integer,
         found_at timestamptz NOT NULL DEFAULT now(),
         is_seen boolean NOT NULL DEFAULT true,
         is_beyond_mending boolean NOT NULL DEFAULT false,
         is_beyond_repair boolean NOT NULL DEFAULT false`,
        'part, place',
      )}
      ALTER TABLE capture.message_lists ADD checksum text;
      ALTER TABLE capture.removals ADD has_survivors boolean NOT NULL DEFAULT false, ADD lost_rows integer;
      CREATE INDEX removals_by_segment ON capture.removals (workspace_id, partition, seq);

      -- A large value is fetched only when it is used, which is here.
      CREATE FUNCTION capture.readable(value bytea) RETURNS bytea LANGUAGE plpgsql STABLE STRICT AS $$
        BEGIN
          RETURN substring(value FROM 1);
        EXCEPTION WHEN data_corrupted OR index_corrupted OR undefined_file OR io_error THEN
          RETURN '';
        END $$;

      GRANT SELECT, INSERT, UPDATE, DELETE ON capture.damage TO weir_capture;
      GRANT UPDATE (session_key) ON capture.segments TO weir_capture;
      GRANT UPDATE (sealed_keys) ON capture.row_keys TO weir_capture;
      GRANT DELETE ON capture.message_lists TO weir_capture;
      GRANT SELECT, INSERT, UPDATE (is_seen) ON capture.damage TO weir_exporter;
      GRANT SELECT (workspace_id, id, partition, seq, has_survivors, lost_rows) ON capture.removals TO weir_exporter;
      ${inEachWorkspace(FILL)}`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE capture.damage;
      DROP FUNCTION capture.readable;
      DROP INDEX capture.removals_by_segment;
      REVOKE UPDATE (session_key) ON capture.segments FROM weir_capture;
      REVOKE UPDATE (sealed_keys) ON capture.row_keys FROM weir_capture;
      REVOKE DELETE ON capture.message_lists FROM weir_capture;
      REVOKE SELECT ON capture.removals FROM weir_exporter;
      ALTER TABLE capture.message_lists DROP checksum;
      ALTER TABLE capture.removals DROP has_survivors, DROP lost_rows;`);
  }
}
