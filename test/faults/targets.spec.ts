import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { expectOnlyReceipted } from '../promises/scene';
import { claudeSession, Command, deliveredRows, filesUnder, jsonLines, Laptop } from '../support';
import { holdDeliveries, TRAPPED } from './traps';

let laptop: Laptop;
let shell: ReturnType<typeof spawn> | undefined;
const session = claudeSession();

beforeEach(() => void (laptop = new Laptop()));
afterEach(async () => {
  shell?.kill();
  await laptop.dispose();
});

/** A tmpfs of 256 KiB in a mount namespace of its own, reached through the shell that keeps it alive. */
async function smallDisk() {
  const mountPoint = laptop.mkdir('disk');
  shell = spawn('unshare', [process.getuid!() === 0 ? '-m' : '-Urm', 'sh'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  async function run(command: string) {
    shell!.stdin!.write(`${command}; echo $?\n`);
    expect(String(await Promise.race([once(shell!.stdout!, 'data'), once(shell!, 'exit')]))).toBe('0\n');
  }
  const mount = (options: string) => run(`mount ${options} '${mountPoint}'`);
  await mount('-t tmpfs -o size=256k tmpfs');
  return {
    target: `/proc/${shell.pid}/root${mountPoint}/archive`,
    remount: (how) => mount(`-o remount,${how}`),
    unplug: () => run(`mount --bind '${mountPoint}' '${laptop.mkdir('drawer')}' && umount '${mountPoint}'`),
    plugIn: () => mount(`--bind '${laptop.path('drawer')}'`),
  };
}

const say = (text: string) =>
  appendFileSync(
    `${laptop.mkdir('transcripts')}/a.jsonl`,
    jsonLines([session.user(laptop.mkdir('shop'), text)]),
  );
const sync = (target: string) => laptop.run('sync', laptop.path('transcripts'), '--to', target);

async function expectToCarryOn(target: string, texts: string[]) {
  expect(await sync(target)).toMatchObject({ status: 0 });
  expect(deliveredRows(target).map(({ data }) => data.message.content)).toEqual(texts);
  expectOnlyReceipted(target, await laptop.json('receipts', 'list'));
}

it.each([
  ['full', 'size=256k', 'size=8m', /disk that holds .*archive is full/],
  ['read-only', 'ro', 'rw,size=8m', /cannot use .*archive.*read-only/],
])(
  'names the cause when the target is %s, and carries on once it is not',
  async (_, broken, mended, cause) => {
    const { target, remount } = await smallDisk();
    say('first');
    expect(await sync(target)).toMatchObject({ status: 0 });
    const long = 'word '.repeat(200_000);
    say(long);

    await remount(broken);
    expect(await sync(target)).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
    expect((await laptop.run('status')).stdout).toMatch(cause);
    expect(filesUnder(target)).toHaveLength(1);

    await remount(mended);
    await expectToCarryOn(target, ['first', long]);
  },
);

it('writes nothing under a mount point while its drive is away', async () => {
  const { target, unplug, plugIn } = await smallDisk();
  say('first');
  expect(await sync(target)).toMatchObject({ status: 0 });
  await unplug();
  say('second');
  expect(await sync(target)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Connect its drive'),
  });
  expect(readdirSync(laptop.path('disk'))).toEqual([]);
  await plugIn();
  await expectToCarryOn(target, ['first', 'second']);
});

it('carries on after a repair that follows a backfill killed before its receipt', async () => {
  const [target, diary] = [laptop.path('out'), laptop.mkdir('diary')];
  say('first');
  laptop.write('transcripts/b.jsonl', jsonLines([claudeSession().user(diary, 'backfilled')]));
  await laptop.json('policy', 'set', diary, 'local-only');
  await sync(target);
  rmSync(filesUnder(target)[0]);
  await laptop.json('policy', 'unset', diary);
  const hold = holdDeliveries(target, 'published');
  const killed = new Command({ ...laptop.env, ...TRAPPED }, laptop.home).start(
    'sink',
    'backfill',
    'out',
    '--yes',
  );
  await hold.reached();
  await killed.stop('SIGKILL');
  hold.release();
  await laptop.json('policy', 'set', laptop.path('shop'), 'local-only');
  expect(await laptop.json('receipts', 'repair')).toMatchObject({ rows: 0, withheld: 1 });
  await expectToCarryOn(target, ['backfilled']);
});

it('names the cause when a new target cannot be made, and keeps what it imported', async () => {
  const obstacle = laptop.write('obstacle', '');
  say('first');
  const cause = /cannot use .*obstacle\/archive.*not a directory/;
  expect(await sync(`${obstacle}/archive`)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(cause),
  });
  rmSync(obstacle);
  rmSync(laptop.path('transcripts/a.jsonl'));
  await expectToCarryOn(`${obstacle}/archive`, ['first']);
});
