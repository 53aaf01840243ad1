import { once } from 'node:events';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import {
  Command,
  deliveredRows,
  eventually,
  importManyRows,
  type Laptop,
  stuckReader,
  transcript,
  useLaptop,
} from '../laptop.fixture';

let laptop: Laptop;
useLaptop((fresh) => (laptop = fresh));

/** Holds the home like a Weir that is killed as soon as a request reaches it. */
async function dyingHolder() {
  await laptop.json('status');
  const lock = openSync(join(laptop.weirHome, 'lock'), 'a+');
  expect(tryLock(lock)).toBe(true);
  const requests: string[] = [];
  const server = createServer((request) => {
    requests.push(`${request.method} ${request.url}`);
    server.close().closeAllConnections();
    closeSync(lock);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  laptop.write('.weir/address.json', JSON.stringify({ id: 'dying', url, pid: process.pid, role: 'command' }));
  return requests;
}

it('lets many commands start at once on a new home, each taking effect once', async () => {
  const file = laptop.write('a.jsonl', transcript('one', 'two'));
  const commands = [0, 1, 2].flatMap((n) => [
    ['sync', file, '--to', 'out'],
    ['policy', 'set', `/private/${n}`, 'ignore'],
    ['token', 'create', '--role', 'read'],
    ['workspace', 'create', `team-${n}`],
  ]);

  await Promise.all(commands.map((args) => laptop.json(...args)));

  expect(deliveredRows(laptop.path('out'))).toHaveLength(2);
  expect(await laptop.json('sink', 'list')).toHaveLength(1);
  expect(await laptop.json('policy', 'list')).toHaveLength(3);
  expect(await laptop.json('token', 'list')).toHaveLength(3);
  expect(await laptop.json('workspace', 'list')).toHaveLength(4);
});

it('keeps the home and its token to the owner, and replaces a token that was cut short', async () => {
  laptop.mkdir('.weir');
  await laptop.json('status');
  laptop.write('.weir/operator.token', 'weir_1');
  await laptop.json('status');

  const token = join(laptop.weirHome, 'operator.token');
  expect(statSync(laptop.weirHome).mode & 0o777).toBe(0o700);
  expect(statSync(token).mode & 0o777).toBe(0o600);
  expect(readFileSync(token, 'utf8')).toMatch(/^weir_[0-9a-f]{64}\n$/);
});

it('serves other commands while its own is stuck, and makes serve wait for it', async () => {
  const rows = await importManyRows(laptop);
  const reader = await stuckReader(laptop);
  const serve = laptop.start('serve', '--port', '0');

  await laptop.json('policy', 'set', '/private', 'ignore');
  expect(serve.output.stdout).toBe('');

  expect((await reader.finish()).stdout.split('\n')).toHaveLength(rows + 1);
  await eventually(() => expect(serve.output.stdout).toContain('http://127.0.0.1:'));
  expect((await serve.stop('SIGINT')).status).toBe(0);
});

it("finishes another command's request before it leaves", async () => {
  await importManyRows(laptop);
  const holder = await stuckReader(laptop);
  const visitor = await stuckReader(laptop);

  holder.child.stdout.resume();
  await eventually(() => expect(() => statSync(join(laptop.weirHome, 'address.json'))).toThrow());
  expect(holder.child.exitCode).toBeNull();

  const [held, visited] = await Promise.all([holder.ended, visitor.finish()]);
  expect([held.status, visited.status]).toEqual([0, 0]);
  expect(visited.stdout === held.stdout).toBe(true);
});

it('prints each row once when the holder is killed in the middle of them', async () => {
  const rows = await importManyRows(laptop);
  const server = await laptop.serve();
  const reader = await stuckReader(laptop);

  await server.stop('SIGKILL');
  const { status, stdout } = await reader.finish();

  const numbers = stdout
    .trimEnd()
    .split('\n')
    .map((line) => parseInt(JSON.parse(line).data.message.content));
  expect(numbers).toEqual(Array.from({ length: rows }, (_, row) => row));
  expect(status).toBe(0);
});

it('takes over and repeats a request that is safe to repeat', async () => {
  const requests = await dyingHolder();

  await laptop.json('policy', 'set', '/private', 'ignore');

  expect(requests).toEqual(['PUT /v1/policy/rules']);
  expect(await laptop.json('policy', 'list')).toHaveLength(1);
});

it('does not repeat a request that may have made a token', async () => {
  await dyingHolder();

  const { status, stdout } = await laptop.run('token', 'create', '--role', 'admin', '--json');

  expect([status, JSON.parse(stdout).code]).toEqual([1, 'outcome-unknown']);
  expect(await laptop.json('token', 'list')).toEqual([]);
});

it('refuses a second serve, and a migration, while one runs', async () => {
  const server = await laptop.serve();

  for (const args of [['serve', '--port', '0'], ['migrate']]) {
    const { status, stderr } = await laptop.run(...args);
    expect(status).toBe(1);
    expect(stderr).toContain(`process ${server.child.pid}`);
  }
  expect((await server.stop()).status).toBe(0);
  expect(await laptop.json('migrate')).toEqual({ applied: [], undone: [] });
});

it('uses the token that the holder was given, and that only', async () => {
  await laptop.json('status');
  laptop.env.WEIR_OPERATOR_TOKEN_FILE = laptop.write('secret', `${'s'.repeat(40)}\n`);
  const { api } = await laptop.serve();
  delete laptop.env.WEIR_OPERATOR_TOKEN_FILE;
  const remote = (WEIR_TOKEN) =>
    new Command({ HOME: laptop.home, WEIR_URL: api.url, WEIR_TOKEN }, laptop.home);

  expect(await laptop.json('sink', 'list')).toEqual([]);
  expect(await remote('s'.repeat(40)).json('sink', 'list')).toEqual([]);
  expect((await remote('wrong').run('sink', 'list')).status).toBe(1);
});
