import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, Option } from 'commander';
import { wholeNumber } from '../apps/cli/src/arguments/values';
import { SHAPES } from './corpus';
import { FLOOD_ARGUMENT, runFlooder } from './flood';
import { FLOOR_ARGUMENT, runFloor } from './floor';
import type { Options } from './scenario';
import { commands } from './scenarios/commands';
import { connect } from './scenarios/connect';
import { consolePages } from './scenarios/console';
import { deadSink } from './scenarios/dead-sink';
import { doctor } from './scenarios/doctor';
import { floor } from './scenarios/floor';
import { longRun } from './scenarios/long-run';
import { noisyNeighbour } from './scenarios/noisy-neighbour';
import { pipeline } from './scenarios/pipeline';
import { proxy } from './scenarios/proxy';
import { query } from './scenarios/query';
import { routes } from './scenarios/routes';
import { scale } from './scenarios/scale';
import { sinks } from './scenarios/sinks';
import { startup } from './scenarios/startup';
import { steps } from './scenarios/steps';
import { sync } from './scenarios/sync';
import { tenants } from './scenarios/tenants';
import { trajectories } from './scenarios/trajectories';
import { usage } from './scenarios/usage';
import { watch } from './scenarios/watch';

const SCENARIOS = {
  sync,
  sinks,
  connect,
  pipeline,
  'dead-sink': deadSink,
  'long-run': longRun,
  steps,
  trajectories,
  proxy,
  query,
  doctor,
  scale,
  tenants,
  'noisy-neighbour': noisyNeighbour,
  usage,
  console: consolePages,
  startup,
  commands,
  routes,
  watch,
  floor,
};

type Name = keyof typeof SCENARIOS;
type Flags = Omit<Options, 'megabytes'> & { mb: number };

async function run(names: Name[], { mb, ...flags }: Flags): Promise<void> {
  const hardware = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`${hardware}, ${process.platform} ${process.arch}, Node ${process.version}`);
  console.log(`Shape ${flags.shape}, seed ${flags.seed}, load ${loadavg()[0]?.toFixed(2)}; medians of 3`);

  for (const name of names) {
    console.log(`\n${name}`);
    const scratch = mkdtempSync(join(tmpdir(), 'weir-bench-'));
    try {
      await SCENARIOS[name](scratch, { ...flags, megabytes: mb });
    } finally {
      rmSync(scratch, { recursive: true });
    }
  }
}

const [mode, corpus = '', output = ''] = process.argv.slice(2);
if (mode === FLOOR_ARGUMENT) {
  console.log(runFloor(corpus, output));
} else if (mode === FLOOD_ARGUMENT) {
  runFlooder();
} else {
  new Command('npm run bench --')
    .addArgument(new Argument('[scenario...]').choices(Object.keys(SCENARIOS)).default(['sync', 'startup']))
    .option('--mb <n>', 'size of the corpus; scale also runs ten times this', wholeNumber({ least: 1 }), 200)
    .addOption(new Option('--shape <shape>', 'kind of corpus').choices(Object.keys(SHAPES)).default('mixed'))
    .option('--seed <n>', 'seed of the corpus', wholeNumber(), 1)
    .option(
      '--seconds <n>',
      'how long watch, tenants, pipeline and noisy-neighbour measure',
      wholeNumber({ least: 1 }),
      120,
    )
    .option(
      '--trajectories <n>',
      'how many ATIF trajectories to import and export',
      wholeNumber({ least: 1 }),
      5000,
    )
    .option('--keep <directory>', 'keep the home of query, usage and console there, and use it again')
    .action(run)
    .parseAsync()
    .catch((error: unknown) => {
      console.error(error instanceof Error ? error.message : error);
      process.exitCode = 1;
    });
}
