import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DataKey } from '../../libs/shared/src/platform/sealing';
import { SafeguardFiles } from '../../apps/server/src/home/safeguard-files';
import { SAFEGUARD_PARTS } from '../../libs/shared/src/contracts/safeguards';
import { Api, deliveredRows, filesUnder } from '../support';
import { marksIn, UsedLaptop } from './home.fixture';

const laptop = new UsedLaptop();
const inHome = (...names: string[]) => join(laptop.weirHome, ...names);
const REMEDY = { remedy: 'weir restore rebuild' };
const SHIPPED = ['SHIPS-before-read', 'SHIPS-posted', 'SHIPS-shop'];
let erasedSession: string;

const safeguards = () =>
  new SafeguardFiles(
    laptop.weirHome,
    new DataKey(Buffer.from(readFileSync(inHome('data.key'), 'utf8'), 'base64')),
  );

/** The cases follow one another, as a home's troubles do. */
beforeAll(async () => {
  laptop.record('shop', (agent) => [agent.prompt('SHIPS-shop')]);
  laptop.record('diary', (agent) => [agent.prompt('STAYS-diary')]);
  laptop.record('marked', (agent) => [agent.prompt('STAYS-marked')]);
  laptop.write('marked/.hypignore', 'local-only\n');
  laptop.record('regretted', (agent) => [agent.prompt('GONE-directory')]);
  erasedSession = laptop.record('shop', (agent) => [agent.prompt('GONE-session')]);
  laptop.record('shop', (agent) => [
    agent.prompt('SHIPS-before-read'),
    ...agent.read(laptop.path('regretted/plan.md'), 'GONE-read'),
    agent.say('STAYS-after-read'),
  ]);
  await laptop.json('import');
  laptop.backUpDatabase();

  const server = await laptop.serve();
  const { api } = server;
  await api.call('PUT', '/v1/policy/rules', {
    kind: 'directory',
    target: laptop.path('diary'),
    class: 'local-only',
  });
  await api.call('POST', '/v1/erasures', { kind: 'directory', target: laptop.path('regretted') });
  await api.call('POST', '/v1/erasures', { kind: 'session', target: erasedSession });
  const { token } = await api.call('POST', '/v1/tokens', { role: 'ingest', actor: 'ada' });
  await new Api(api.url, token).postRows([
    { session: 'kept', cwd: '/work', time: '2026-03-01T09:30:00Z', data: { text: 'SHIPS-posted' } },
    { id: 'late', session: 'late', cwd: '/late', data: 'erased after its delivery' },
  ]);
  await api.call('POST', '/v1/sinks', { name: 'out', target: laptop.out });
  await api.call('POST', '/v1/sinks', { name: 'late', target: laptop.path('late'), from: 'now' });
  await api.call('POST', '/v1/sinks', {
    name: 'table',
    target: laptop.path('table'),
    format: 'iceberg',
    only: ['/work'],
  });
  await api.call('POST', '/v1/exports', {});
  await api.call('POST', '/v1/erasures', { kind: 'directory', target: '/late' });
  await server.stop();
  rmSync(laptop.path('marked'), { recursive: true });
  expect(laptop.marks()).toEqual(SHIPPED);
});
afterAll(() => laptop.dispose());

/** Ends the holds, reads every transcript again, and delivers. Gives the stored rows. */
async function carryOn() {
  const server = await laptop.serve();
  const { api } = server;
  expect((await api.call('POST', '/v1/exports', {})).failed.map(({ code }) => code)).toEqual(
    Array(3).fill('restored'),
  );
  await api.call('POST', '/v1/imports', { paths: [laptop.path('.claude/projects')], rescan: true });
  await api.call('POST', '/v1/restore/rows', {});
  for (const name of ['out', 'late', 'table']) await api.call('POST', `/v1/sinks/${name}/resume`);
  const exported = await api.call('POST', '/v1/exports', {});
  const { failed } = await api.call('POST', '/v1/receipts/verify', {});
  const { text } = await api.request('GET', '/v1/rows?includeLocalOnly=true');
  const erasures = await api.call('GET', '/v1/erasures');
  await server.stop();
  expect([exported.failed, exported.rows, failed, erasures.length]).toEqual([[], 0, [], 3]);
  expect([laptop.marks(), laptop.marks(laptop.path('late'))]).toEqual([SHIPPED, []]);
  expect(marksIn(text)).toEqual([...SHIPPED, 'STAYS-after-read', 'STAYS-diary', 'STAYS-marked']);
  expect(text).not.toContain('erased after its delivery');
  return text;
}

it('keeps the safeguards sealed, and with no name of what was erased', () => {
  const opened = safeguards();
  const plain = JSON.stringify(SAFEGUARD_PARTS.map((part) => opened.read(part)));
  expect(opened.lacking).toEqual([]);
  expect(plain).toContain(laptop.path('diary'));
  for (const name of ['regretted', erasedSession, 'GONE']) expect(plain).not.toContain(name);
  for (const file of filesUnder(opened.folder)) expect(readFileSync(file, 'latin1')).not.toContain('diary');
});

it('names a damaged file of the safeguards, and writes it again', async () => {
  const before = safeguards().read('tombstones');
  const bytes = readFileSync(inHome('safeguards/rules'));
  bytes[10] ^= 1;
  writeFileSync(inHome('safeguards/rules'), bytes);
  rmSync(inHome('safeguards/tombstones'));
  const { faults, repaired } = await laptop.json('doctor');
  expect([faults, repaired]).toEqual([
    [],
    ['rules', 'tombstones'].map((part) => expect.stringContaining(`safeguards/${part}`)),
  ]);
  expect([safeguards().lacking, safeguards().read('tombstones')]).toEqual([[], before]);
});

it('puts right one wrong character of the data key', async () => {
  const key = readFileSync(inHome('data.key'), 'utf8');
  writeFileSync(inHome('data.key'), `${key.slice(0, 7)}${key[7] === 'A' ? 'B' : 'A'}${key.slice(8)}`);
  expect(await laptop.run('status')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('data.key'),
  });
  expect(readFileSync(inHome('data.key'), 'utf8')).toBe(key);
});

it("14: refuses a database that is missing, emptied or another home's", async () => {
  renameSync(laptop.database, laptop.path('away'));
  expect(await laptop.refusal('sync', '--to', laptop.out)).toMatchObject({
    code: 'database-lost',
    ...REMEDY,
  });
  mkdirSync(laptop.database);
  expect((await laptop.refusal('doctor')).faults).toMatchObject([{ code: 'database-lost', ...REMEDY }]);

  const other = new UsedLaptop(
    { WEIR_HOME: laptop.path('other'), WEIR_DATA_KEY_FILE: inHome('data.key') },
    laptop.home,
  );
  // As a first start leaves a home if it is killed between its keys and its database.
  laptop.write('other/first-start', '');
  laptop.write('other/operator.token', 'token');
  laptop.write('other/vault.key', readFileSync(inHome('vault.key')));
  await other.json('status');
  renameSync(other.database, laptop.database);
  expect(await laptop.refusal('sync')).toMatchObject({ code: 'database-replaced', ...REMEDY });
  expect(laptop.marks()).toEqual(SHIPPED);
});

it('14: gives an older database the later rules, erasures and sinks', async () => {
  laptop.putBackupBack();
  await carryOn();
});

it('rebuilds a database that has lost its log, also after a rewrap, and carries on with no duplicate', async () => {
  await laptop.json('data-key', 'rewrap');
  for (const name of readdirSync(join(laptop.database, 'pg_wal')))
    rmSync(join(laptop.database, 'pg_wal', name), { recursive: true });
  expect(await laptop.refusal('sync')).toMatchObject({ code: 'database-damaged', ...REMEDY });

  const rebuilt = await laptop.json('restore', 'rebuild', '--yes');
  expect(rebuilt).toMatchObject({
    keptRules: true,
    sinks: [{ sink: 'out', rows: 1, ignored: 1 }, { rows: 0 }, { duplicates: 1 }],
  });
  expect(readdirSync(rebuilt.setAside)).toEqual(['database']);
  expect((await laptop.run('erase', '--session', 'any', '--dry-run')).stderr).toContain(rebuilt.setAside);
  const stored = (await carryOn()).split('\n').find((line) => line.includes('SHIPS-posted'))!;
  expect(deliveredRows(laptop.out)).toContainEqual(JSON.parse(stored));
});

it('14: delivers nothing from a home that has lost its data key, whatever is resumed', async () => {
  writeFileSync(inHome('data.key'), 'cut short');
  expect(await laptop.refusal('sync')).toMatchObject({ code: 'damaged-data-key', ...REMEDY });
  const { keptRules, setAside } = await laptop.json('restore', 'rebuild', '--yes');
  expect([keptRules, readdirSync(setAside)]).toEqual([false, ['data.key', 'database', 'safeguards']]);

  rmSync(inHome('vault.key'));
  expect(await laptop.refusal('sync')).toMatchObject({
    code: 'no-vault-key',
    remedy: 'weir restore vault-key',
  });
  await laptop.json('restore', 'vault-key');
  await laptop.run('sync', '--to', laptop.out);
  await laptop.json('sink', 'resume', 'out');
  expect(await laptop.json('export')).toMatchObject({ rows: 0, withheld: 9 });
});
