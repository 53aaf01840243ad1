import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { buildSync } from 'esbuild';

const MIB = 1024 * 1024;
const scratch = mkdtempSync(join(tmpdir(), 'weir-crashes-'));
// Inside the package, where it finds its dependencies and the empty database.
const writer = join(__dirname, `../../../../../.cache/crash-writer-${process.pid}.js`);

beforeAll(() => {
  const entryPoints = [join(__dirname, 'writer.fixture.ts')];
  buildSync({ entryPoints, outfile: writer, bundle: true, platform: 'node', packages: 'external' });
});
afterAll(() => [scratch, writer].forEach((path) => rmSync(path, { recursive: true })));

const outputOf = (program, ...args) => JSON.parse(execFileSync(program, args, { timeout: 120_000 }));
const storedIds = (dataDir) => outputOf(process.execPath, writer, 'read', dataDir);
const startWriter = (dataDir) =>
  spawn(process.execPath, [writer, 'write', dataDir], { stdio: ['ignore', 'pipe', 'inherit'] });

test('keeps every commit through kill -9', async () => {
  const dataDir = join(scratch, 'killed');
  const committed = [];
  for (const commits of [1, 7, 40]) {
    const child = startWriter(dataDir);
    const killAt = committed.length + commits;
    for await (const id of createInterface(child.stdout)) {
      if (committed.push(Number(id)) === killAt) child.kill('SIGKILL');
    }
    expect(committed.length).toBeGreaterThanOrEqual(killAt);
  }

  // As a kill just after PostgreSQL has created this file leaves it.
  writeFileSync(join(dataDir, 'postmaster.pid'), '');

  expect(storedIds(dataDir)).toEqual(expect.arrayContaining(committed));
});

test.each(['first.new', 'first.new/global/pg_control', 'first', 'first/postmaster.pid'])(
  'opens after a first start was killed once %s existed',
  async (path) => {
    const home = mkdtempSync(join(scratch, 'home-'));
    const child = startWriter(join(home, 'first'));
    const exited = once(child, 'exit');
    const reached = () => [path, 'first/postmaster.pid'].some((name) => existsSync(join(home, name)));
    while (!reached() && child.exitCode === null) await nextTurn();
    child.kill('SIGKILL');
    expect(await exited).toEqual([null, 'SIGKILL']);

    expect(storedIds(join(home, 'first'))).toBeInstanceOf(Array);
    expect(readdirSync(home)).toEqual(['first']);
  },
);

describe('on a full disk', () => {
  /** On a small tmpfs in a mount namespace of its own, where the system allows one. */
  function fillDisk(roomBytes) {
    const disk = mkdtempSync(join(scratch, 'disk-'));
    const namespaces = process.getuid() === 0 ? '-m' : '-Urm';
    const script = 'mount -t tmpfs -o size=96m tmpfs "$0" && exec "$@"';
    const onTmpfs = [namespaces, 'sh', '-c', script, disk];
    const args = [join(disk, 'data'), String(roomBytes)];
    return spawnSync('unshare', [...onTmpfs, 'true']).status === 0
      ? outputOf('unshare', ...onTmpfs, process.execPath, writer, 'fill', ...args)
      : outputOf(process.execPath, writer, 'ration', ...args);
  }
  const diskIsFull = expect.stringMatching(/^The disk is full/);

  test.each([24, 31, 50])('with %d MiB of room, says so to every query and loses nothing', (room) => {
    const { committed, errors, stored } = fillDisk(room * MIB);

    expect(errors).toEqual([diskIsFull, diskIsFull, diskIsFull]);
    expect(committed.length).toBeGreaterThan(0);
    expect(stored).toEqual(expect.arrayContaining(committed));
  });

  test('carries on in the same process once there is room', () => {
    const dataDir = join(mkdtempSync(join(scratch, 'disk-')), 'data');
    const { committed, stored } = outputOf(process.execPath, writer, 'outlast', dataDir, String(50 * MIB));

    expect(committed.length).toBeGreaterThan(0);
    expect(stored).toEqual(expect.arrayContaining(committed));
  });

  test('says so at a first start, and starts once there is room', () => {
    expect(fillDisk(2 * MIB)).toEqual({ committed: [], errors: [diskIsFull], stored: [] });
  });
});
