import { rmSync } from 'node:fs';
import { scratchDirectory } from '../support';
import { FAULTS } from './faults';
import { Patience } from './patience';
import { runChaos } from './run';

// The test run's servers are shared, so these faults leave them running.
const ROUNDS = [
  ['kill -9 capture', 'kill -9 exporter', 'webhook loses its replies'],
  ['kill -9 policy', 'cut database connections'],
  ['delete a rows topic', 'kill -9 vault'],
];

it('keeps every promise, and recovers by itself, when faults overlap under load', async () => {
  const dir = scratchDirectory();
  const outcome = await runChaos({
    servers: {
      kafka: { brokers: process.env.WEIR_TEST_KAFKA_BROKERS.split(',') },
      postgres: { url: process.env.WEIR_TEST_DATABASE_URL },
    },
    dir,
    rounds: ROUNDS.map((names) => names.map((name) => FAULTS.find((fault) => fault.name === name))),
    seed: 1,
    minutes: 8,
    patience: new Patience(),
    tell: () => undefined,
  }).finally(() => rmSync(dir, { recursive: true }));

  expect(outcome).toMatchObject({ faults: 7, findings: [] });
  expect(Math.min(...Object.values(outcome.tested))).toBeGreaterThan(0);
}, 600_000);
