import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '@weir/shared/contracts/routes';
import pg from 'pg';
import { produce } from '../sinks/kafka-clients';
import { Cluster, eventually } from '../support';
import { alerts } from './alerts';
import { describeLifecycle } from './lifecycle.contract';
import { breakDirectory, describeMetrics } from './metrics.contract';
import { describeQuotas, lineOf } from './quotas.contract';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start({ env: { WEIR_EGRESS_ALLOW: '127.0.0.0/8' } });
  await cluster.answering();
});
afterAll(() => cluster.stop());

async function scrape() {
  const ports = Object.values(cluster.services.ports);
  const replies = await Promise.all(ports.map((port) => fetch(`http://127.0.0.1:${port}/metrics`)));
  return (await Promise.all(replies.map((reply) => reply.text()))).join('');
}

const logLines = () =>
  SERVICES.flatMap((service) => readFileSync(join(cluster.dir, `${service}.log`), 'utf8').split('\n')).filter(
    (line) => line !== '' && !line.startsWith('Weir is listening on'),
  );
const logs = (entry: object) =>
  eventually(() =>
    expect(logLines().map((line) => JSON.parse(line))).toContainEqual(expect.objectContaining(entry)),
  );

describeQuotas(() => cluster);
describeMetrics(() => cluster, scrape);

it("leaves a full workspace's messages on its ingress topic until it has room", async () => {
  const { api, name } = await cluster.tenant();
  const setSize = (size: unknown) => cluster.operator.call('PUT', `/v1/workspaces/${name}/quotas`, { size });
  expect(await api.call('GET', '/v1/quotas')).toMatchObject({ rate: 20e6, size: 100e9 });
  await setSize(1);
  await api.postRows([{}]);
  await produce(cluster, `${cluster.kafkaPrefix}.in.${name}`, [lineOf(10), lineOf(10)]);
  await logs({ event: 'ingress-waiting', code: 'size-quota-exceeded' });
  expect((await api.call('GET', '/v1/status')).rows).toBe(1);

  await setSize('default');
  await eventually(async () => expect((await api.call('GET', '/v1/status')).rows).toBe(3));
});

it('serves every metric that an alert names', async () => {
  const text = await scrape();
  const named = alerts.flatMap(({ expr }) => expr.match(/weir_\w+/g) ?? []);
  expect(named.length).toBeGreaterThan(alerts.length);
  expect(named.filter((name) => !text.includes(`\n${name}{`))).toEqual([]);
});

it('logs failures as JSON that says where, and holds no row, path, name or secret', async () => {
  const { api, target } = await cluster.tenant('canary-workspace');
  const sink = await api.call('POST', '/v1/sinks', {
    name: 'canary',
    target: target('canary'),
    flushSeconds: 1,
  });
  await breakDirectory(target('canary'));
  await api.postRows([{ cwd: '/canary', session: 'canary', data: { text: 'canary' } }]);
  await logs({ event: 'task-failed', task: 'sink', sink: sink.id });

  await api.request('GET', '/v1/rows?grep=canary&dir=/canary');
  await api.request('GET', '/canary');
  await api.request('GET', '/v1/runs/%canary');
  await api.request('POST', '/v1/rows', '{"canary', { authorization: 'Bearer canary' });
  await api.request('GET', '/v1/proxy/canary/canary');
  await logs({ event: 'request', route: 'ANY /v1/proxy/{credential}/{path}', status: 404 });

  // The driver's error then quotes the rule, and carries the statement's parameters.
  const database = new pg.Client(cluster.services.env.WEIR_DATABASE_URL);
  await database.connect();
  await database.query(`
    CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN RAISE E'canary\\n    at canary (/canary/canary.js:1:1)\\n%', NEW; END $$;
    CREATE TRIGGER fail BEFORE INSERT ON policy.events FOR EACH ROW EXECUTE FUNCTION public.fail()`);
  const rule = { kind: 'directory', target: '/canary', class: 'local-only' };
  const failed = await api.request('PUT', '/v1/policy/rules', rule);
  await database.query('DROP FUNCTION public.fail CASCADE').finally(() => database.end());
  expect(failed).toMatchObject({ status: 500, text: expect.stringContaining('canary') });
  const at = expect.arrayContaining([expect.stringMatching(/\.js:\d+:\d+$/)]);
  await logs({
    event: 'request-failed',
    level: 'error',
    error: expect.objectContaining({ code: 'P0001', at }),
  });

  const { WEIR_OPERATOR_TOKEN, WEIR_DATA_KEY, WEIR_VAULT_KEY } = cluster.services.serviceEnv;
  const text = logLines().join('\n');
  for (const secret of [
    'canary',
    cluster.dir,
    process.cwd(),
    api.token,
    WEIR_OPERATOR_TOKEN,
    WEIR_DATA_KEY,
    WEIR_VAULT_KEY,
  ])
    expect(text).not.toContain(secret);
});

describeLifecycle(() => cluster);

it('reports all four services at the front door, and keeps their own paths behind it', async () => {
  const { operator, services } = cluster;
  for (const path of ['/metrics', '/metrics/lag/x', '/internal/send'])
    expect((await operator.request('GET', path)).body.code).toBe('route-not-found');
  await eventually(() => operator.call('GET', '/readyz'));
  await services.kill('vault');
  expect(await operator.request('GET', '/readyz')).toMatchObject({
    status: 503,
    body: { services: { capture: 'ok', policy: 'ok', exporter: 'ok', vault: 'not-answering' } },
  });
});
