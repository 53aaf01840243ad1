import { join } from 'node:path';
import type { ErasureRecord, ExportResult, TokenInfo } from '@weir/shared/contracts/api';
import { commandWords } from '../../apps/cli/src/commands/define';
import { everyCommand, newProgram } from '../../tools/docs/cli';
import { addRows, addRun, compareHomes, FEW, ROUNDS, type Timings } from '../growth';
import { type Recorded, type Served, untilIdle } from '../recorded';
import { expectCount, type Scenario } from '../scenario';

const BASELINE = 'node -e 0';
const BASELINE_RUNS = 5;
const ELSEWHERE = {
  sync: 'see the scenarios sync, scale and watch',
  doctor: 'see the scenario doctor',
  'restore rebuild': 'needs a home that has lost its database',
  'restore rows': 'needs a home that has lost rows',
  'restore vault-key': 'needs a home that has lost that key',
  'backup prepare': 'needs a cluster, and reads no row',
  'restore prepare': 'needs a cluster, and reads no row',
};

/** Runs `weir WORDS ARGS`, and gives its JSON. The words are its label, so what varies goes in the arguments. */
type Time = <Reply>(words: string, ...args: string[]) => Promise<Reply>;

interface Stage {
  time: Time;
  home: Recorded;
  served: Served;
}

/** Every command, on a small home and on a large one, behind a running server unless it needs the home alone. */
export const commands: Scenario = (scratch, options) => {
  const names = everyCommand(newProgram())
    .filter((command) => command.commands.length === 0)
    .map(commandWords);
  return compareHomes(scratch, options, {
    names,
    elsewhere: ELSEWHERE,
    baseline: BASELINE,
    async measure(home, timings) {
      const time = timer(home, timings, names);
      const started = performance.now();
      await home.serve(async (served) => {
        timings.add('serve', 'serve, until it listens', (performance.now() - started) / 1000);
        const stage = { time, home, served };
        const [{ session }, run] = [await addRows(served, home), await addRun(served)];
        await untilIdle(served);
        for (let round = 0; round < ROUNDS; round++) {
          for (let count = 0; count < BASELINE_RUNS; count++) {
            timings.add(BASELINE, BASELINE, (await home.machine.node('-e', '0')).seconds);
          }
          await read(stage, session, run);
          await change(stage, `round-${round}`, run);
        }
        await remove(stage);
      });
      for (const words of ['migrate', 'data-key rewrap', 'restore mark', 'restore review']) await time(words);
    },
  });
};

function timer({ machine }: Recorded, timings: Timings, names: string[]): Time {
  return async <Reply>(words: string, ...args: string[]) => {
    const name = names.find((one) => `${words} `.startsWith(`${one} `))!;
    const line = [...words.split(' '), ...args, '--json', '--yes'];
    const { stdout, seconds } = await (['credential add', 'credential rotate'].includes(name)
      ? machine.weirReading('a-secret-value', ...line)
      : machine.weir(...line));
    timings.add(name, words, seconds);
    return JSON.parse(stdout) as Reply;
  };
}

async function read({ time, home }: Stage, session: string, run: string): Promise<void> {
  // prettier-ignore
  const asTheyStand = [
    'status', 'sessions', 'usage', 'rows --limit 10', 'run list', 'sink list', 'sink preview out', 'policy list',
    'policy review', 'receipts list', 'receipts verify', 'credential list', 'token list', 'workspace list',
    'workspace manifest default', 'retention show', 'controls', 'audit', 'erase --list', 'open --print',
    'sessions --held', 'receipts repair',
  ];
  for (const words of asTheyStand) await time(words);
  expectCount('rows of the session', (await time<unknown[]>('rows --session', session)).length, FEW);
  await time('policy release --session', session);
  await time('run show', run);
  await time('policy explain', home.workDirectory);
}

async function change({ time, home }: Stage, name: string, run: string): Promise<void> {
  await time('import');
  await time('export');
  await time('policy set', `${home.workDirectory}/billing`, 'local-only');
  await time('policy unset', `${home.workDirectory}/billing`);
  await time('policy default full');
  await time('policy redact on');
  await time('sink add', name, join(home.machine.home, name), '--from', 'now');
  for (const words of ['sink pause', 'sink resume', 'sink remove']) await time(words, name);
  for (const words of ['run pin', 'run unpin', 'run export --sink out']) await time(words, run);
  await time('credential add', name, '--kind', 'bearer', '--origin', 'https://example.com');
  await time('credential rotate', name);
  await time('vault rewrap');
  await time('credential revoke', name);
  await time('token revoke', (await time<TokenInfo>('token create', '--role', 'read')).id);
  await time('workspace create', name);
  await time('workspace set', name, '--rate', '1MB');
  await time('retention set rows 90d');
  await time('retention apply');
  await time('replay');
}

/** Each of these is timed once. An erasure takes a few rows, and the backfill a tenth of all. */
async function remove({ time, home, served }: Stage): Promise<void> {
  const options = { session: '--session', directory: '--dir', actor: '--actor' } as const;
  for (const kind of ['session', 'directory', 'actor'] as const) {
    const { erased } = await time<ErasureRecord>(
      `erase ${options[kind]}`,
      (await addRows(served, home))[kind],
    );
    expectCount('rows erased', erased.rows ?? 0, FEW);
  }
  const { erased } = await time<ErasureRecord>('erase --run', await addRun(served));
  expectCount('runs erased', erased.protocol_run ?? 0, 1);
  await time('workspace erase', 'round-0');
  await time('policy unset', home.privateDirectory);
  const { rows } = await time<ExportResult>('sink backfill', 'delivered');
  expectCount('rows backfilled', rows, home.corpus.privateLines);
}
