import {
  Connection,
  Database,
  NO_WORKSPACE,
  serverOptions,
  serviceRole,
} from '@weir/shared/platform/database';
import { asProblem } from '@weir/shared/contracts/problems';
import { createDatabase, withClient } from '../../tools/cluster';

const ODD_DEFAULTS = [
  "default_transaction_isolation = 'repeatable read'",
  'synchronous_commit = off',
  "DateStyle = 'SQL, DMY'",
];

let url, connection, database;
const query = (sql) => database.query(NO_WORKSPACE, sql);

beforeAll(async () => {
  url = await createDatabase(process.env.WEIR_TEST_DATABASE_URL);
  await withClient(url, async (owner) => {
    await owner.query(serviceRole('capture'));
    await owner.query('CREATE TABLE notes (note text); GRANT ALL ON notes TO weir_capture');
    for (const setting of ODD_DEFAULTS)
      await owner.query(`ALTER DATABASE ${new URL(url).pathname.slice(1)} SET ${setting}`);
  });
  connection = await Connection.open({ ...serverOptions(url), migrations: [] });
  database = new Database(connection, 'capture');
});

afterAll(() => connection.close());

describe('whatever the server does by default', () => {
  it('lets a statement see what was committed since the one before it', async () => {
    const seen = await database.transaction(NO_WORKSPACE, async (tx) => {
      await tx.query('SELECT FROM notes');
      await query("INSERT INTO notes VALUES ('meanwhile')");
      return tx.query("SELECT note FROM notes WHERE note = 'meanwhile'");
    });
    expect(seen).toEqual([{ note: 'meanwhile' }]);
  });

  it('commits durably', async () => {
    expect(await query('SHOW synchronous_commit')).toEqual([{ synchronous_commit: 'on' }]);
  });

  it('reads times', async () => {
    const at = '2026-03-01T09:30:00.000Z';
    expect(await query(`SELECT '${at}'::timestamptz AS at`)).toEqual([{ at: new Date(at) }]);
  });
});

it('bounds an idle transaction without a connection parameter, which PgBouncer would refuse', async () => {
  expect(await query("SELECT name FROM pg_settings WHERE source = 'client'")).toEqual([
    { name: 'client_encoding' },
  ]);
  expect(await query('SHOW idle_in_transaction_session_timeout')).toEqual([
    { idle_in_transaction_session_timeout: '1min' },
  ]);
});

it('does not take a transaction for committed that went on after a failure', async () => {
  const work = database.transaction(NO_WORKSPACE, async (tx) => {
    await tx.query("INSERT INTO notes VALUES ('lost')");
    await tx.query('SELECT 1 / 0').catch(() => undefined);
  });
  await expect(work).rejects.toThrow('rolled back');
});

it('gives up a connection that has become read-only, and asks the sender to try again', async () => {
  // The pool hands out the connection that it got back last.
  await query('SET default_transaction_read_only = on');
  const write = () => query("INSERT INTO notes VALUES ('after the failover') RETURNING note");
  expect(await write().catch(asProblem)).toMatchObject({ status: 503, code: 'database-unavailable' });
  expect(await write()).toEqual([{ note: 'after the failover' }]);
});

it('asks the sender to try again when the connection is lost between two statements', async () => {
  const work = database.transaction(NO_WORKSPACE, async (tx) => {
    const [{ pid }] = await tx.query('SELECT pg_backend_pid() AS pid');
    await withClient(url, (owner) => owner.query('SELECT pg_terminate_backend($1, 60000)', [pid]));
    await tx.query('SELECT 1');
  });
  expect(await work.catch(asProblem)).toMatchObject({ status: 503, code: 'database-unavailable' });
});

it('outlives a connection that is cut just as the pool hands it out', async () => {
  const [client, release] = await connection.dataSource.driver.obtainMasterConnection();
  const ended = new Promise((resolve) => client.on('end', resolve));
  await withClient(url, (owner) => owner.query('SELECT pg_terminate_backend($1)', [client.processID]));
  await ended;
  release();
  expect(await query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
});
