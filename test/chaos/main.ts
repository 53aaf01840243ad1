import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { messageOf } from '@weir/shared/contracts/problems';
import { wholeNumber } from '../../apps/cli/src/arguments/values';
import { Random } from '../../bench/corpus/random';
import { missingClusterTools, startKafka, startPostgres } from '../../tools/cluster';
import { cache, root } from '../../tools/run/paths';
import { FAULTS } from './faults';
import { Patience } from './patience';
import { planRounds } from './plan';
import { recoveryTable, seconds } from './recovery-table';
import { type Outcome, runChaos } from './run';

const MOST_FAULTS = 2000;
const KEPT_LOGS = join(cache, 'chaos');

interface Flags {
  faults: number;
  seed: number;
  minutes: number;
  only?: string[];
}

async function main({ faults, seed, minutes, only = [''] }: Flags): Promise<void> {
  const kinds = FAULTS.filter(({ name }) => only.some((text) => name.includes(text)));
  if (kinds.length === 0)
    throw new Error(`No fault has such a name. They are:\n${FAULTS.map(({ name }) => name).join('\n')}`);
  const missing = missingClusterTools();
  if (missing.length > 0) throw new Error(`This needs ${missing.join(', ')}. Install, and run again.`);
  process.chdir(root);

  const patience = new Patience();
  let isInterrupted = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      isInterrupted = true;
      patience.end(new Error('Interrupted.'));
    });
  }
  // A reader that has gone, such as `head`, must not end the run before it has cleaned up.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', (error) => patience.end(error));

  const load = loadavg()[0]?.toFixed(2);
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.version}, load ${load}`);
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'weir-chaos-')));
  const stops: (() => Promise<void>)[] = [];
  try {
    console.error('Starting PostgreSQL, Kafka and the services…');
    const postgres = await startPostgres(dir);
    stops.push(() => postgres.stop());
    patience.throwIfEnded();
    const kafka = await startKafka(dir);
    stops.push(() => kafka.stop('SIGKILL'));
    patience.throwIfEnded();
    const rounds = planRounds(kinds, faults, new Random(seed));
    const servers = { kafka, postgres };
    const outcome = await runChaos({ servers, dir, rounds, seed, minutes, patience, tell: console.error });
    if (isInterrupted) throw new Error('Interrupted.');
    report(outcome, seed);
    if (outcome.findings.length > 0) keepLogs(dir);
  } finally {
    await Promise.allSettled(stops.map((stop) => stop()));
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

function report({ faults, ms, recoveries, tested, findings }: Outcome, seed: number): void {
  console.log(`\nSeed ${seed}: ${faults} faults in ${seconds(ms)} s.`);
  console.log(`Meanwhile: ${tested.rules} changes to the rules, and ${tested.erasures} erasures.`);
  console.log(
    `Rows, for each sink: ${tested.owed} owed, ${tested.arrived} arrived, ${tested.withheld} withheld, ${tested.exposed} of them for an exposure.`,
  );
  console.log(`\nSeconds to recover, median / worst:\n\n${recoveryTable(recoveries)}\n`);
  console.log(findings.length === 0 ? 'No findings.' : `Findings:\n${findings.join('\n')}`);
  if (findings.length > 0) process.exitCode = 1;
}

function keepLogs(dir: string): void {
  rmSync(KEPT_LOGS, { recursive: true, force: true });
  cpSync(dir, KEPT_LOGS, { recursive: true, filter: (path) => path === dir || path.endsWith('.log') });
  console.log(`The logs are in ${KEPT_LOGS}.`);
}

void new Command('npm run chaos --')
  .option('--faults <n>', 'how many faults to inject', wholeNumber({ least: 1, most: MOST_FAULTS }), 100)
  .option('--seed <n>', 'seed of the faults and the load', wholeNumber({ most: 2 ** 32 }), 1)
  .option(
    '--minutes <n>',
    'inject no more after this long, and check',
    wholeNumber({ least: 1, most: 240 }),
    30,
  )
  .option('--only <text...>', 'only faults with one of these in their name')
  .action(main)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  })
  // Requests and restarts that an early end left behind would keep the process.
  .finally(() => process.exit());
