import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, importManyRows, type Laptop, stuckReader, useLaptop } from '../laptop.fixture';

let laptop: Laptop;
useLaptop((fresh) => (laptop = fresh));

const SET_RULE = ['policy', 'set', '/private', 'ignore'];

/** Starts `weir serve`, which runs `code` in place of answering the first request that would set a rule. */
function serveUntilRule(code: string) {
  const preload = laptop.write(
    'preload.js',
    `const { Server } = require('node:http');
     const { emit } = Server.prototype;
     Server.prototype.emit = function (name, request, ...rest) {
       if (name === 'request' && request.method === 'PUT') { ${code} }
       return emit.call(this, name, request, ...rest);
     };`,
  );
  laptop.env.NODE_OPTIONS = `--require ${preload}`;
  return laptop.serve().finally(() => delete laptop.env.NODE_OPTIONS);
}

it('names a suspended watch to every kind of command, and does not set the rule later', async () => {
  const watch = laptop.start('sync', '--watch');
  await eventually(() => expect(watch.output.stderr).toContain('Watching'));
  watch.child.kill('SIGSTOP');
  const commands = [SET_RULE, ['status'], ['sync', '--watch'], ['serve'], ['open', '--print'], ['migrate']];

  const startedAt = Date.now();
  const outcomes = await Promise.all(commands.map((args) => laptop.run(...args)));

  expect(Date.now() - startedAt).toBeLessThan(10_000);
  for (const { status, stderr } of outcomes) {
    expect(stderr).toContain(`Process ${watch.child.pid} ("weir sync --watch") holds ${laptop.weirHome}`);
    expect(stderr).toContain(`kill -CONT ${watch.child.pid}`);
    expect(status).toBe(1);
  }
  expect(outcomes[0].stderr).toContain('The rule is not set.');
  watch.child.kill('SIGCONT');
  expect(await laptop.json('policy', 'list')).toEqual([]);
});

it('names a holder that was suspended before it had an address', async () => {
  const holder = laptop.start('status');
  await eventually(() => expect(readFileSync(join(laptop.weirHome, 'holder.pid'), 'utf8')).not.toBe(''));
  holder.child.kill('SIGSTOP');
  expect(existsSync(join(laptop.weirHome, 'address.json'))).toBe(false);

  const { status, stdout } = await laptop.run(...SET_RULE, '--json');

  expect(JSON.parse(stdout)).toMatchObject({
    code: 'holder-suspended',
    pid: holder.child.pid,
    command: 'weir status',
    detail: expect.stringContaining('The rule is not set.'),
  });
  expect(status).toBe(1);
});

it('says that it cannot tell when the holder is suspended with the request in hand', async () => {
  const server = await serveUntilRule("process.kill(process.pid, 'SIGSTOP')");

  const { status, stderr } = await laptop.run(...SET_RULE);

  expect(stderr).toMatch(new RegExp(`cannot tell whether the rule is set.*Process ${server.child.pid} `));
  expect(status).toBe(1);
});

it('waits for a holder that is only busy', async () => {
  await serveUntilRule('Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 9000)');

  const { status, stderr } = await laptop.run(...SET_RULE);

  expect(stderr).toMatch(/^Waiting for process \d+ \("weir serve/);
  expect(stderr).not.toContain('suspended');
  expect(status).toBe(0);
});

it('does not keep the home for a suspended visitor, which carries on when it is resumed', async () => {
  const rows = await importManyRows(laptop);
  const holder = await stuckReader(laptop);
  const visitor = await stuckReader(laptop);
  visitor.child.kill('SIGSTOP');

  expect((await holder.finish()).status).toBe(0);
  await laptop.json(...SET_RULE);

  visitor.child.kill('SIGCONT');
  expect((await visitor.finish()).stdout.split('\n')).toHaveLength(rows + 1);
});
