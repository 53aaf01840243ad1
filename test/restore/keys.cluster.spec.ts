import { columnsToRewrap, SEALED_COLUMNS } from '@weir/shared/tenancy/keyring';
import { DataKey } from '@weir/shared/platform/sealing';
import { publishManifest } from '../runs/recording.fixture';
import { Api, eventually } from '../support';
import { idsOf, Installation, newKey, rowsNamed, storedRows } from './installation';
import { follow } from './manual';

const rows = rowsNamed('row', 12);
const erased = { id: 'erased', session: 'erased', cwd: '/work' };
const NEW = newKey();
let OLD: string;
let site: Installation;
let server: Awaited<ReturnType<Installation['serve']>>;
let run: string;

const idOf = (key: string) => new DataKey(Buffer.from(key, 'base64')).ids[0];
const refusal = (key: string) => site.serve({ WEIR_DATA_KEY: key }).catch(({ message }) => message);
const pinOnce = (api: Api) => api.request('POST', `/v1/runs/${run}/pin`, {}, { 'idempotency-key': 'once' });

/** Searches whole rows as text, so it owes nothing to the rewrap's own list of columns. */
async function tablesWith(key: string) {
  const tables = await site.sql(
    "SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname !~ '^(pg_|information)'",
  );
  const searches = tables.map(
    ({ name }) => `SELECT '${name}' AS name FROM ${name} t WHERE strpos(t::text, 'x${idOf(key)}') > 0`,
  );
  return (await site.sql(searches.join(' UNION '))).map(({ name }) => name);
}

beforeAll(async () => {
  site = await Installation.create();
  OLD = site.env.WEIR_DATA_KEY;
  server = await site.serve();
  const { api } = server;
  await api.postRows([...rows, erased]);
  await api.call('POST', '/v1/erasures', { kind: 'session', target: 'erased' });
  run = (await api.call('POST', '/v1/runs', { manifest: await publishManifest(api), cwd: '/work' })).id;
  await api.call('POST', `/v1/runs/${run}/episodes`, {});
  await pinOnce(api);
});
afterAll(() => site?.dispose());

it('knows what every binary column is sealed for', async () => {
  const tx = { workspaceId: '', query: (sql: string) => site.sql(sql) };
  const unknown = (await columnsToRewrap(tx)).map(({ name }) => name).filter((name) => !SEALED_COLUMNS[name]);
  // Dormant: nothing may write to it.
  expect(unknown).toEqual(['capture.agentenv_human_baseline_sessions.sealed_recording']);
});

it('refuses a wrong key, also for data from before keys were listed', async () => {
  await server.stop();
  const undone: string[] = [];
  while (!undone.at(-1)?.startsWith('CreateKeyring'))
    undone.push(...(await site.weir().json('migrate', '--down', '--yes')).undone);
  await site.weir().json('migrate');
  expect(await refusal(NEW)).toContain(`another data key (id ${idOf(OLD)})`);
});

it('refuses to rewrap while a service seals with the old key, and leaves that service able to restart', async () => {
  server = await site.serve();
  const { status, stderr } = await site.weir({ WEIR_DATA_KEY: `${NEW},${OLD}` }).run('data-key', 'rewrap');
  expect([status, stderr]).toEqual([1, expect.stringContaining('still seals')]);
  expect(await site.sql('SELECT id FROM tenancy.data_keys')).toEqual([{ id: idOf(OLD) }]);
});

it('moves everything to the new key under a running service, though it is killed half-way', async () => {
  site.env.WEIR_DATA_KEY = `${NEW},${OLD}`;
  await server.stop();
  server = await site.serve();
  await site.sql("UPDATE tenancy.data_keys SET used_at = used_at - interval '1 minute'");

  const locker = await site.connect();
  await locker.query('BEGIN; SELECT FROM policy.erasures FOR UPDATE');
  const first = site.weir().start('data-key', 'rewrap');
  await eventually(async () => expect(await tablesWith(OLD)).not.toContain('capture.segments'));
  await first.stop('SIGKILL');
  await locker.end();
  expect(await tablesWith(OLD)).toContain('policy.erasures');
  expect(await refusal(NEW)).toContain('another data key');

  await server.api.postRows(rowsNamed('meanwhile', 3));
  await server.api.call('POST', '/v1/workspaces', { name: 'going' });
  await site.sql("UPDATE tenancy.workspaces SET erased_at = now() WHERE name = 'going'");
  expect((await site.weir().run('data-key', 'rewrap')).stderr).toContain('going is being erased');
  await site.sql("UPDATE tenancy.workspaces SET name = NULL WHERE name = 'going'");
  expect(await follow('weir data-key rewrap', site.dir, site.env)).toContain('other keys can leave');
  expect(await tablesWith(OLD)).toEqual([]);
});

it('then opens everything with the new key alone, and remembers what was erased and asked', async () => {
  await server.stop();
  const spare = newKey();
  const { api } = await site.serve({ WEIR_DATA_KEY: NEW, WEIR_SPARE_OPERATOR_TOKEN: spare });
  await api.postRows([...rows, erased]);
  const stored = (await storedRows(new Api(api.url, spare))).filter(({ source }) => source === 'test');
  expect(idsOf(stored)).toEqual(idsOf([...rows, ...rowsNamed('meanwhile', 3)]));
  expect(await api.call('GET', '/v1/erasures')).toHaveLength(1);
  expect((await api.call('GET', `/v1/runs/${run}`)).id).toBe(run);
  expect((await pinOnce(api)).status).toBe(200);
});
