import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '@weir/shared/contracts/routes';
import { eventually } from '../../libs/shared/src/platform/row-log/log.fixture';
import { claudeAgent } from '../privacy/conversation.fixture';
import { publishManifest, step } from '../runs/recording.fixture';
import { Api, Cluster, Command, deliveredLines, deliveredText, type Tenant, WEIR } from '../support';
import { marksIn, SECRET, WITH_SECRET } from './old-home.fixture';

const [SHOP, DIARY, VAULT] = ['/home/ada/shop', '/home/ada/diary', '/home/ada/vault'];
const SESSIONS = 12;
let program = process.env.WEIR_TEST_RELEASED!;
let cluster: Cluster;
const FIRST = { id: 'one', cwd: SHOP, data: 'SHIPS-first' };
let tenants: Tenant[];
let office: Tenant & { ada: Api };
let lab: Tenant & { run: string };

const marksOf = ({ target }: Tenant) => marksIn(deliveredLines(target('archive')));

/** As a released laptop forwards it. */
function forwardedSession() {
  const agent = claudeAgent(SHOP);
  const rowOf = (paths: string[]) => (data: object) => {
    const id = hash('sha256', JSON.stringify(data)).slice(0, 40);
    return { source: 'claude-code', session: agent.id, id, cwd: SHOP, paths, data };
  };
  const found = [...agent.use('Bash', { command: 'find ~ -name x' }, `${SHOP}/x`)];
  return [
    ...found.map(rowOf(['/home/ada', '/home/ada/**'])),
    rowOf([])(agent.prompt(`SHIPS-before ${WITH_SECRET}`)),
    ...agent.read(`${DIARY}/a`, 'STAYS-read').map(rowOf([`${DIARY}/a`])),
    rowOf([])(agent.say('STAYS-answer')),
  ];
}

async function restart(...services: (typeof SERVICES)[number][]) {
  await Promise.all(services.map((service) => cluster.services.kill(service)));
  await Promise.all(services.map((service) => cluster.services.start(service)));
}

beforeAll(async () => {
  cluster = await Cluster.start({ program: () => program });
  await cluster.answering();
  tenants = [await cluster.tenant(), await cluster.tenant()];
  for (const { api, weir, target } of tenants) {
    await weir.json('policy', 'set', DIARY, 'local-only');
    await api.call('POST', '/v1/sinks', { name: 'archive', target: target('archive'), paused: true });
    await api.postRows(Array.from({ length: SESSIONS }, forwardedSession).flat());
  }
  const shared = await cluster.tenant();
  const { token } = await shared.api.call('POST', '/v1/tokens', { role: 'ingest', actor: 'ada' });
  office = { ...shared, ada: new Api(shared.api.url, token) };
  await shared.weir.json('policy', 'set', DIARY, 'local-only');
  await office.ada.postRows([FIRST, { cwd: SHOP, paths: [`${DIARY}/a`], data: 'STAYS-read' }]);
  await shared.weir.json('policy', 'set', VAULT, 'ignore');
  await shared.api.call('POST', '/v1/erasures', { kind: 'session', target: 'gone' });
  await office.ada.postRows([{ session: 'ignored', cwd: SHOP, paths: [`${VAULT}/a`] }]);
  for (const api of [office.api, office.ada])
    await api.postRows([{ session: 'both', cwd: SHOP, data: 'old' }]);
  const tenant = await cluster.tenant();
  const { id: run } = await tenant.api.call('POST', '/v1/runs', {
    manifest: await publishManifest(tenant.api),
  });
  const { id, authority } = await tenant.api.call('POST', `/v1/runs/${run}/episodes`, {});
  const steps = [step('a', { observation: WITH_SECRET }), step('b')];
  await tenant.api.request('POST', `/v1/episodes/${id}/steps`, steps, { 'weir-authority': authority });
  lab = { ...tenant, run };
  await new Command(cluster.services.serviceEnv, cluster.dir).json('migrate');
});
afterAll(() => cluster?.stop());

test('released services that are still running can neither deliver nor record after the migration', async () => {
  const [{ api, weir }] = tenants;
  await weir.json('sink', 'resume', 'archive');
  expect((await weir.run('export')).status).toBe(1);
  await expect(api.postRows([{}])).rejects.toThrow('gave 500');
  expect(marksOf(tenants[0])).toEqual([]);
});

test('a new exporter waits, and says why, until capture has upgraded the rows', async () => {
  program = WEIR;
  await restart('policy', 'exporter', 'vault');
  await eventually(async () => {
    const { sinks } = await tenants[0].api.call('GET', '/v1/status');
    expect(sinks[0].waiting).toMatchObject({ code: 'upgrading' });
  });
  expect(marksOf(tenants[0])).toEqual([]);
});

test('two replicas of capture upgrade every workspace, and each allowed row arrives once', async () => {
  await Promise.all([restart('capture'), cluster.services.addReplica('capture')]);
  await tenants[1].weir.json('sink', 'resume', 'archive');
  for (const tenant of tenants) {
    await eventually(() => tenant.weir.json('export'));
    expect(marksOf(tenant)).toEqual(new Array(SESSIONS).fill('SHIPS-before'));
    expect(deliveredLines(tenant.target('archive'))).toHaveLength(3 * SESSIONS);
    expect(deliveredText(tenant.target('archive'))).not.toContain(SECRET);
    expect(await tenant.api.postRows([{}])).toMatchObject({ rows: 1 });
  }
});

test("a stored session stays its sender's, who goes on with it as before", async () => {
  const { api, ada } = office;
  await eventually(async () => expect((await api.request('GET', '/v1/rows')).text).toContain('SHIPS-first'));
  expect(await api.postRows([FIRST, { ...FIRST, data: 'SHIPS-other' }])).toMatchObject({
    rows: 1,
    duplicates: 1,
  });
  expect(await ada.postRows([FIRST, { cwd: SHOP, data: 'STAYS-after' }])).toMatchObject({
    rows: 1,
    duplicates: 1,
  });
  expect(marksIn([(await api.request('GET', '/v1/rows')).text])).toEqual(['SHIPS-first', 'SHIPS-other']);
});

const shownOf = async (session: string) =>
  (await office.api.request('GET', `/v1/rows?session=${session}`)).text.match(/(?<="data":")\w+/g) ?? [];

test('an erased origin hides no row of a stored session that two actors share', async () => {
  const row = { session: 'both', cwd: SHOP, data: 'new' };
  await eventually(async () => expect(await shownOf('both')).toEqual(['old', 'old']));
  expect(await office.api.postRows([{ ...row, origins: ['gone'] }])).toMatchObject({ ignored: 1 });
  expect(await office.ada.postRows([row])).toMatchObject({ rows: 1 });
  expect(await shownOf('both')).toEqual(['old', 'old', 'new']);
});

test('what a stored session has seen holds its sender, though it kept no row and another comes first', async () => {
  for (const api of [office.api, office.ada])
    await eventually(async () =>
      expect(await api.postRows([{ session: 'ignored', cwd: SHOP, data: 'canary' }])).toMatchObject({
        rows: 1,
      }),
    );
  expect(await shownOf('ignored')).toEqual([]);
});

test("a run's steps are redacted again, and its traces still find them", async () => {
  const { api, run, target } = lab;
  await api.call('POST', '/v1/sinks', { name: 'runs', target: target('runs'), paused: true });
  const { location } = await eventually(() => api.call('POST', `/v1/runs/${run}/exports`, { sink: 'runs' }));
  const { text } = await api.request('GET', `/v1/runs/${run}/episodes/1/steps`);

  for (const copy of [text, readFileSync(join(target('runs'), location), 'utf8')]) {
    expect(copy).toMatch(/POSTGRES_PASSWORD: \[redacted:[^]*"b\\?"/);
    expect(copy).not.toContain(SECRET);
  }
});

test('new services get no verdict from a released policy, and neither record nor deliver until it has gone', async () => {
  const tenant = await cluster.tenant();
  const { api, weir, target } = tenant;
  await api.call('POST', '/v1/sinks', { name: 'archive', target: target('archive'), paused: true });
  await api.postRows([FIRST]);
  program = process.env.WEIR_TEST_RELEASED!;
  await restart('policy');
  await api.call('POST', '/v1/sinks/archive/resume', {});
  await eventually(async () => {
    const { failed } = await api.call('POST', '/v1/exports', {});
    // A refusal, where a policy that had yet to join would be silent.
    expect(failed).toMatchObject([
      { code: 'policy-unavailable', reason: expect.stringContaining('it failed') },
    ]);
  });
  await expect(api.postRows([{ cwd: SHOP, data: 'STAYS-refused' }])).rejects.toThrow('gave 503');
  expect(marksOf(tenant)).toEqual([]);

  program = WEIR;
  await restart('policy');
  await eventually(() => weir.json('export'));
  expect(marksOf(tenant)).toEqual(['SHIPS-first']);
});
