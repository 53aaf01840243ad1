import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Every judgement reads sessions' facts. Under their new name a service that knows nothing of timelines can judge no
 * row, so it neither delivers nor records one. Capture then upgrades each session whose `version` is behind.
 */
export class AddTimelines implements MigrationInterface {
  readonly name = 'AddTimelines1799080000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE capture.sessions RENAME sealed_facts TO sealed_session;
      ALTER TABLE capture.sessions ADD group_keys text[] COLLATE "C" NOT NULL DEFAULT '{}',
        ADD version smallint NOT NULL DEFAULT 0;
      CREATE INDEX sessions_by_version ON capture.sessions (workspace_id, version, session_key);`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE capture.sessions DROP group_keys, DROP version;
      ALTER TABLE capture.sessions RENAME sealed_session TO sealed_facts;`);
  }
}
