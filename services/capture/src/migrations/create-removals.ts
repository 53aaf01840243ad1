import { inEachWorkspace, tenantTable } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Of earlier removals, only this is known: a segment has fewer rows than were appended. */
const NOTE_EARLIER_REMOVALS = `
  INSERT INTO capture.removals (partition, seq)
  SELECT appended.partition, appended.seq FROM (
    SELECT substr(stream, 6)::smallint AS partition, seq, (event ->> 'rows')::integer AS rows
    FROM capture.events WHERE workspace_id = workspace AND stream ~ '^rows-[0-9]+$' OFFSET 0
  ) AS appended LEFT JOIN capture.segments AS stored
    ON stored.workspace_id = workspace AND stored.partition = appended.partition AND stored.seq = appended.seq
  WHERE coalesce(stored.rows, 0) < appended.rows ORDER BY 1, 2`;

export class CreateRemovals implements MigrationInterface {
  readonly name = 'CreateRemovals1799090701000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${tenantTable(
        'capture.removals',
        `id bigint GENERATED ALWAYS AS IDENTITY,
         partition smallint NOT NULL,
         seq bigint NOT NULL,
         removed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
         places json,
         session_key text COLLATE "C",
         session_mark text COLLATE "C",
         actor_mark text COLLATE "C",
         is_run boolean,
         has_summary boolean`,
        'id',
      )}
      CREATE INDEX removals_in_order ON capture.removals (workspace_id, partition, id);
      GRANT SELECT, INSERT ON capture.removals TO weir_capture;
      ${inEachWorkspace(NOTE_EARLIER_REMOVALS)}`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE capture.removals');
  }
}
