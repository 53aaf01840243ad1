import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { messageOf } from '@weir/shared/contracts/problems';
import { wholeNumber } from '../../apps/cli/src/arguments/values';
import { table } from '../../apps/cli/src/terminal/text';
import { cache } from '../../tools/run/paths';
import { scratchDirectory } from '../support/directory';
import { ENDINGS, type Result, Trial } from './trial';
import { User } from './user';

const KEPT_LOGS = join(cache, 'damage');

async function main({ seed, cases }: { seed: number; cases: number }): Promise<void> {
  const user = new User(scratchDirectory());
  process.on('exit', () => {
    user.kill();
    rmSync(user.root, { recursive: true, force: true, maxRetries: 5 });
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  const startedAt = Date.now();
  const trial = await Trial.prepare(user).catch((error: unknown) => {
    throw new Error(`${user.log.slice(-4).join('\n')}\n${messageOf(error)}`);
  });

  const results: Result[] = [];
  for (let next = seed; next < seed + cases; next++) {
    const result = await trial.run(next);
    results.push(result);
    const { harm, ending, remedies, finding, log } = result;
    console.error(`${next}: ${harm}: ${[ending, ...remedies.slice(0, 1), finding ?? []].flat().join('; ')}`);
    if (!finding && cases > 1) continue;
    mkdirSync(KEPT_LOGS, { recursive: true });
    writeFileSync(join(KEPT_LOGS, `${next}.log`), `${log}\n`);
  }
  console.log(`\n${cases} cases from seed ${seed}, in ${Math.round((Date.now() - startedAt) / 1000)} s:\n`);
  console.log(tally(results).join('\n'));
  if (!results.some(({ finding }) => finding)) return;
  console.log(`\nWhat the failed cases printed is in ${KEPT_LOGS}.`);
  process.exitCode = 1;
}

function tally(results: Result[]): string[] {
  const line = (name: string, some: Result[]): string[] => [
    name,
    ...ENDINGS.map((ending) => String(some.filter((one) => one.ending === ending).length)),
  ];
  const groups = [...new Set(results.map(({ group }) => group))].sort();
  const lines = groups.map((group) =>
    line(
      group,
      results.filter((one) => one.group === group),
    ),
  );
  return table(['damage to', ...ENDINGS], [...lines, line('all', results)], '');
}

void new Command('npm run damage --')
  .option(
    '--seed <n>',
    'seed of the first case; each further one takes the next',
    wholeNumber({ most: 2 ** 32 }),
    1,
  )
  .option('--cases <n>', 'how many', wholeNumber({ least: 1, most: 100_000 }), 200)
  .action(main)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
