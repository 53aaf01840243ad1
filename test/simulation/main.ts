import { Command, Option } from 'commander';
import { wholeNumber } from '../../apps/cli/src/arguments/values';
import { BUGS } from './bugs';
import { Postgres } from './engine/postgres';
import { Report } from './report';
import { simulate } from './simulate';

interface Options {
  seeds: number;
  from: number;
  plant?: string[];
  bail?: true;
  trace?: true;
  json?: true;
}

async function run(
  postgres: Postgres,
  { from, seeds, bail, trace }: Options,
  name?: string,
): Promise<Report> {
  const bug = name === undefined ? undefined : { name, ...BUGS[name]! };
  const report = new Report(bug);
  for (let seed = from; seed < from + seeds && !(bail && report.failed.length > 0); seed++) {
    const outcome = await simulate(seed, postgres, bug);
    report.add(seed, outcome);
    if (bug && !trace) continue;
    if (trace || report.failed[0] === seed) console.error(outcome.trace.join('\n'));
    for (const { kind, message } of outcome.violations) console.error(`Seed ${seed}: ${kind}: ${message}`);
  }
  return report;
}

async function main(): Promise<void> {
  const options = new Command('npm run simulate --')
    .description('Runs capture, policy and the exporter under seeded faults, and checks what the sinks got.')
    .option('--seeds <count>', 'how many seeds', wholeNumber({ least: 1 }), 200)
    .option('--from <seed>', 'the first seed', wholeNumber({ least: 1 }), 1)
    .addOption(
      new Option('--plant <bug...>', 'run with each of these bugs in turn').choices(Object.keys(BUGS)),
    )
    .option('--bail', 'stop at the first seed that fails')
    .option('--trace', 'print what happens in every seed, and not only in the first that fails')
    .option('--json', 'report as JSON')
    .parse()
    .opts<Options>();
  const postgres = await Postgres.start();
  const reports: Report[] = [];
  for (const bug of options.plant ?? [undefined]) {
    reports.push(await run(postgres, options, bug));
    if (!options.json) reports.at(-1)!.print();
  }
  // PostgreSQL's timers would keep the process alive.
  const exit = (): never => process.exit(reports.every(({ isGood }) => isGood) ? 0 : 1);
  process.stderr.write('', () =>
    process.stdout.write(options.json ? `${JSON.stringify(reports)}\n` : '', exit),
  );
}

void main();
