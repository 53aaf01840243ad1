import type { MigrationInterface, QueryRunner } from 'typeorm';

const rename = (from: string, to: string): string =>
  ['intents', 'run_intents']
    .map((table) => `ALTER TABLE exporter.${table} RENAME ${from} TO ${to}`)
    .join('; ');

/** Every delivery saves an intent first. So an exporter that knows no timelines cannot send what it has judged already. */
export class ShutOutOldExporters implements MigrationInterface {
  readonly name = 'ShutOutOldExporters1799080001000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(rename('saved_at', 'intended_at'));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(rename('intended_at', 'saved_at'));
  }
}
