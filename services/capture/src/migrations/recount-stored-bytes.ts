import { inEachWorkspace } from '@weir/shared/platform/database';
import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Runs that had been erased or had expired were still counted against the size quota. */
export class RecountStoredBytes implements MigrationInterface {
  readonly name = 'RecountStoredBytes1799090700000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- An append that committed during the count would be missing from it.
      LOCK TABLE capture.usage IN EXCLUSIVE MODE;
      ${inEachWorkspace(`
        UPDATE capture.usage SET bytes = (
          SELECT coalesce(sum(bytes), 0) FROM capture.segments WHERE workspace_id = workspace AND partition = usage.partition
        ) WHERE workspace_id = workspace`)}`);
  }

  /** The right counts suit the earlier version too. */
  async down(): Promise<void> {}
}
