import type { MigrationInterface, QueryRunner } from 'typeorm';

/** They hold ids, counts, times and places, and nothing that a tenant wrote. */
const TABLES = `capture.agentenv_protocol_runs, capture.agentenv_protocol_episodes,
  capture.agentenv_protocol_observation_traces`;

/** So that the exporter can tell whether it has all of a run. */
export class LendRunPlaces implements MigrationInterface {
  readonly name = 'LendRunPlaces1799090810000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`GRANT SELECT ON ${TABLES} TO weir_exporter`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`REVOKE SELECT ON ${TABLES} FROM weir_exporter`);
  }
}
