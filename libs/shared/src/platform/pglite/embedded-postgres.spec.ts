import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Pool } from 'pg';
import { DataSource } from 'typeorm';
import { openEmbeddedPostgres } from './embedded-postgres';

const mockSynced = new Set();
jest.mock('node:fs', () => {
  const real = jest.requireActual('node:fs');
  const fsyncSync = (descriptor) => {
    real.fsyncSync(descriptor);
    mockSynced.add(real.fstatSync(descriptor).ino);
  };
  return { ...real, fsyncSync };
});

const MIB = 1024 * 1024;
let home, dataDir, postgres, pool;

async function open() {
  postgres = await openEmbeddedPostgres(dataDir);
  pool = new Pool(postgres.driverOptions);
}

async function close() {
  await pool.end();
  await postgres.close();
}

const valueOf = async (sql) => Object.values((await pool.query(sql)).rows[0])[0];
const statOf = (path) => fs.statSync(join(dataDir, path));

beforeEach(async () => {
  home = fs.mkdtempSync(join(tmpdir(), 'weir-pglite-'));
  dataDir = join(home, 'dätä base');
  await open();
});

afterEach(async () => {
  await close();
  fs.rmSync(home, { recursive: true });
});

test('syncs the log before a commit returns', async () => {
  await pool.query('CREATE TABLE notes (n int); BEGIN; INSERT INTO notes VALUES (1)');
  mockSynced.clear();
  await pool.query('COMMIT');
  const synced = [...mockSynced];

  const log = await valueOf('SELECT pg_walfile_name(pg_current_wal_lsn())');
  expect(synced).toContain(statOf(`pg_wal/${log}`).ino);
});

test('syncs tables and directories at a checkpoint', async () => {
  await pool.query('CREATE TABLE notes (n int)');
  await pool.query('INSERT INTO notes VALUES (1)');
  mockSynced.clear();
  await pool.query('CHECKPOINT');

  expect(mockSynced).toContain(statOf(await valueOf("SELECT pg_relation_filepath('notes')")).ino);
  expect(mockSynced).toContain(statOf('pg_xact').ino);
});

test('keeps the log bounded while much is written', async () => {
  await pool.query('CREATE TABLE blobs (bytes bytea STORAGE EXTERNAL)');
  const blob = randomBytes(MIB);
  let mostLogBytes = 0;
  for (let written = 0; written < 150; written++) {
    await pool.query('INSERT INTO blobs VALUES ($1)', [blob]);
    await postgres.maintain();
    mostLogBytes = Math.max(mostLogBytes, await valueOf('SELECT sum(size)::int FROM pg_ls_waldir()'));
  }

  expect(mostLogBytes).toBeLessThan(80 * MIB);
});

test('reuses the space of old row versions, also over many short runs', async () => {
  await pool.query("CREATE TABLE marks AS SELECT n, repeat('x', 500) FROM generate_series(1, 100) n");
  const oneVersion = await valueOf("SELECT pg_relation_size('marks')::int");
  for (let run = 0; run < 12; run++) {
    await pool.query('UPDATE marks SET n = n + 1');
    await postgres.maintain();
    await close();
    await open();
  }

  expect(await valueOf("SELECT pg_relation_size('marks')::int")).toBeLessThan(7 * oneVersion);
});

test('gives back the space of large values that were deleted', async () => {
  await pool.query('CREATE TABLE blobs (bytes bytea STORAGE EXTERNAL)');
  await pool.query('INSERT INTO blobs VALUES ($1)', [randomBytes(4 * MIB)]);
  await pool.query('DELETE FROM blobs');
  await postgres.maintain();

  expect(await valueOf("SELECT pg_table_size('blobs')::int")).toBeLessThan(MIB);
});

test('leaves an open transaction alone when asked to maintain', async () => {
  await pool.query('CREATE TABLE notes AS SELECT generate_series(1, 1000) n');
  await pool.query('DELETE FROM notes');
  await pool.query('BEGIN; INSERT INTO notes VALUES (1)');
  await postgres.maintain();
  await pool.query('COMMIT');

  expect(await valueOf('SELECT count(*)::int FROM notes')).toBe(1);
});

test('keeps concurrent TypeORM transactions apart, failed ones included', async () => {
  const source = await new DataSource({ type: 'postgres', extra: postgres.driverOptions }).initialize();
  await source.query('CREATE TABLE counter AS SELECT 0 n');
  const add = (divisor) =>
    source.transaction(async (sql) => {
      const [{ n }] = await sql.query('SELECT n FROM counter');
      await sql.query('UPDATE counter SET n = $1', [n + 1]);
      await sql.query('SELECT 1 / $1::int', [divisor]);
    });
  await Promise.allSettled(Array.from({ length: 100 }, (_, index) => add(index % 2)));

  expect(await source.query('SELECT n FROM counter')).toEqual([{ n: 50 }]);
  await source.destroy();
});

test('gives a new connection nothing of the last one', async () => {
  await pool.query('CREATE TABLE notes (n int); CREATE ROLE visitor');
  const client = await pool.connect();
  await client.query('SET ROLE visitor');
  await client.query('BEGIN; SET LOCAL ROLE postgres; INSERT INTO notes VALUES (1)');
  client.release(true);

  expect(await valueOf('SELECT current_user')).toBe('postgres');
  expect(await valueOf('SELECT count(*)::int FROM notes')).toBe(0);
});

test('refuses a second connection, which would share the session', async () => {
  await pool.query('SELECT 1');
  const second = new Client(postgres.driverOptions);

  await expect(second.connect()).rejects.toThrow('takes one connection');
  await second.end();
});

test('fails every query once the backend has died or been closed', async () => {
  // Without a folder for its next log file, PostgreSQL panics.
  await pool.query('CREATE TABLE blobs (bytes bytea)');
  fs.renameSync(join(dataDir, 'pg_wal'), join(home, 'away'));
  const insert = pool.query('INSERT INTO blobs VALUES ($1)', [randomBytes(9 * MIB)]);
  await expect(insert).rejects.toThrow(/cannot run: could not/);
  fs.renameSync(join(home, 'away'), join(dataDir, 'pg_wal'));
  await expect(pool.query('SELECT 1')).rejects.toThrow('cannot run');
  await close();
  await open();
  expect(await valueOf('SELECT 1')).toBe(1);

  await postgres.close();
  await expect(pool.query('SELECT 1')).rejects.toThrow('closed');
});

test('says what is wrong with a damaged folder', async () => {
  await close();
  fs.writeFileSync(join(dataDir, 'global/pg_control'), randomBytes(8192));

  await expect(openEmbeddedPostgres(dataDir)).rejects.toThrow(/cannot run: database files are incompatible/);
  dataDir = join(home, 'another');
  await open();
});

test('makes again the empty folders and small files that it can', async () => {
  await pool.query('CREATE TABLE notes AS SELECT 7 n');
  await close();
  for (const path of fs.readdirSync(dataDir, { recursive: true }).sort().reverse()) {
    if (statOf(path).isDirectory() && fs.readdirSync(join(dataDir, path)).length === 0)
      fs.rmdirSync(join(dataDir, path));
  }
  fs.rmSync(join(dataDir, 'PG_VERSION'));
  for (const name of ['postgresql.conf', 'global/pg_internal.init', 'pg_logical/replorigin_checkpoint'])
    fs.writeFileSync(join(dataDir, name), randomBytes(100));

  await open();
  await pool.query('CHECKPOINT');
  expect(await valueOf('SELECT n FROM notes')).toBe(7);
});

test('lets only the owner read its files', async () => {
  await pool.query('CREATE TABLE notes AS SELECT 1 n');
  await close();
  await open();

  const paths = ['.', ...fs.readdirSync(dataDir, { recursive: true })];
  expect(paths.filter((path) => statOf(path).mode & 0o077)).toEqual([]);
});
