import { randomUUID } from 'node:crypto';
import { asSuperuser, committedToEnd, withAdmin } from '../promises/cluster-probes';
import { newScene, row, sceneOf, WORK } from '../promises/scene';
import { Api, Cluster, Command, eventually } from '../support';
import { Replicas } from './replicas';

let deployment: Cluster;
let replicas: Replicas;

beforeAll(async () => {
  deployment = await Cluster.start();
  replicas = new Replicas(deployment);
});
afterEach(() => replicas.stop());
afterAll(() => deployment?.stop());

const operator = () =>
  new Command(
    { HOME: deployment.dir, WEIR_URL: deployment.operator.url, WEIR_TOKEN: deployment.operator.token },
    deployment.dir,
  );

it('counts what a dedicated workspace waits for while it has no exporter, and says why', async () => {
  const scene = await newScene({ deployment });
  expect(await operator().json('workspace', 'set', scene.name, '--exporter', 'dedicated')).toMatchObject({
    workspace: scene.name,
    exporter: 'dedicated',
  });
  await scene.post(row(WORK, 'first'));
  await scene.post(row(WORK, 'second'));
  expect(await replicas.lagOf(scene.name)).toBe(0);

  await scene.addSink();
  await scene.addSink({}, 'mirror');
  await scene.addSink({ paused: true }, 'paused');
  await scene.addSink({ from: 'now' }, 'later');
  expect(await replicas.lagOf(scene.name)).toBe(4);
  expect(await scene.status()).toMatchObject({ state: 'waiting', waiting: { code: 'no-exporter' } });
  expect((await scene.weir.run('status')).stdout).toContain('exporters of its own');
  expect(scene.texts()).toEqual([]);

  await replicas.assign(scene.name, 'shared');
  await eventually(async () => expect(await replicas.lagOf(scene.name)).toBe(0));
  await scene.expectExactly(['first', 'second']);
  const audit = await scene.api.call('GET', '/v1/audit?type=exporter-assigned');
  expect(audit.map(({ details }) => details.exporter)).toEqual(['dedicated', 'shared']);
});

it("lets a tenant's exporter deliver and answer for its own workspaces alone, also those made later", async () => {
  const [own, other] = [await newScene({ deployment }), await newScene({ deployment })];
  await replicas.assign(other.name, 'dedicated');
  const { url } = await replicas.exporterOf(own.name, 'made-later');
  const later = sceneOf(await deployment.tenant('made-later'));
  await eventually(async () =>
    expect(await later.api.call('GET', '/v1/audit?type=exporter-assigned')).toHaveLength(1),
  );
  for (const scene of [other, own, later]) {
    await scene.addSink();
    await scene.post(row(WORK, scene.name));
  }
  for (const scene of [own, later]) {
    await scene.caughtUp();
    await scene.expectExactly([scene.name]);
  }
  expect(other.texts()).toEqual([]);

  const statusOf = async ({ api }) => (await new Api(url, api.token).request('GET', '/v1/status')).status;
  expect([await statusOf(own), await statusOf(other)]).toEqual([200, 421]);
  expect((await replicas.askLag(await replicas.idOf(other.name), url)).status).toBe(421);
  expect(await replicas.membersOf('ask.exporter.answers')).toBe(1);

  await replicas.untilMembers('made-later.archive', 1);
  await deployment.operator.call('DELETE', '/v1/workspaces/made-later');
  await eventually(async () => {
    const { groups } = await withAdmin(deployment, (admin) => admin.listGroups());
    const ofLater = `${deployment.kafkaPrefix}.made-later.`;
    expect(groups.filter(({ groupId }) => groupId.startsWith(ofLater))).toEqual([]);
  });
});

it('exports and erases on request while a dedicated workspace has no exporter', async () => {
  const scene = await newScene({ deployment });
  await replicas.assign(scene.name, 'dedicated');
  await scene.addSink();
  await scene.post(row(WORK, 'asked for'));
  await scene.export();
  await scene.expectExactly(['asked for']);
  expect(await replicas.lagOf(scene.name)).toBe(0);

  const id = await replicas.idOf(scene.name);
  await deployment.operator.call('DELETE', `/v1/workspaces/${scene.name}`);
  for (const unknown of [id, randomUUID(), scene.name])
    expect((await replicas.askLag(unknown)).status).toBe(404);
});

it('joins no group for a sink that has nothing to do, until rows come', async () => {
  const [idle, behind] = [await newScene({ deployment }), await newScene({ deployment })];
  for (const scene of [idle, behind]) {
    await replicas.assign(scene.name, 'dedicated');
    await scene.addSink();
  }
  await behind.post(row(WORK, 'waiting'));
  await replicas.exporterOf(idle.name, behind.name);
  await committedToEnd(deployment, behind.name, 1);
  expect(await replicas.membersOf(`${idle.name}.archive`)).toBe(0);

  await idle.post(row(WORK, 'at last'));
  await committedToEnd(deployment, idle.name, 1);
  await idle.expectExactly(['at last']);
});

it('serves others while more requests of one workspace wait for a lock than the pool has connections', async () => {
  const [stuck, other] = [await newScene({ deployment }), await newScene({ deployment })];
  await stuck.post(row(WORK, 'first'));
  await stuck.restrict('/private/first');
  const id = await replicas.idOf(stuck.name);
  const requests = await asSuperuser(deployment, async (client) => {
    await client.query('BEGIN');
    for (const service of ['capture', 'policy'])
      await client.query(`SELECT FROM ${service}.streams WHERE workspace_id = $1 FOR UPDATE`, [id]);
    // Posts share one connection, and each change of a rule takes its own.
    const waiting = {
      posts: Array.from({ length: 20 }, () => stuck.post(row(WORK, 'waits'))),
      rules: Array.from({ length: 20 }, (_, at) => stuck.restrict(`/private/${at}`)),
    };
    const blocked = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    await eventually(async () => {
      const { rowCount } = await asSuperuser(deployment, (observer) => observer.query(blocked));
      expect(rowCount).toBeGreaterThanOrEqual(5);
    });
    for (const text of ['one', 'two', 'three']) expect((await other.post(row(WORK, text))).rows).toBe(1);
    return waiting;
  });
  await Promise.all(requests.rules);
  expect((await Promise.all(requests.posts)).map(({ rows }) => rows)).toEqual(Array(20).fill(1));
});

it('refuses to start with a list that is not of names', async () => {
  const env = { ...deployment.services.serviceEnv, WEIR_EXPORTER_WORKSPACES: 'acme;globex' };
  const { status, stderr } = await new Command(env, deployment.dir).run('serve', 'exporter', '--port', '0');
  expect([status === 0, stderr]).toEqual([false, expect.stringContaining('WEIR_EXPORTER_WORKSPACES')]);
});
