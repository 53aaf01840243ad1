import { join } from 'node:path';
import { Client } from 'pg';
import { Closers } from '../../apps/server/src/closers';
import { openEmbeddedDatabase } from '../../apps/server/src/databases';
import {
  mockServer,
  type Received,
  recording,
} from '../../libs/shared/src/platform/egress/mock-server.fixture';
import { sceneOf } from '../promises/scene';
import { Cluster, type Deployment, Embedded } from '../support';

type Query = (sql: string) => Promise<unknown>;

const CLOCKED = { NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'clock.preload.js'))}` };

export interface Stage {
  deployment: Deployment;
  /** A server that credentials may be used with, and what it has been sent. */
  origin: string;
  received: Received[];
}

/** Starts before the file's tests, and stops after them. */
export function stageOf(kind: Deployment['mode']): Stage {
  const stage = { received: [] as Received[] } as Stage;
  let server: Awaited<ReturnType<typeof mockServer>>;
  beforeAll(async () => {
    server = await mockServer(recording(stage.received));
    stage.origin = server.origin;
    const env = { ...CLOCKED, WEIR_EGRESS_ALLOW: `127.0.0.1:${server.port}` };
    stage.deployment = await (kind === 'cluster' ? Cluster.start({ env }) : Embedded.start(env));
  });
  afterAll(() => Promise.all([stage.deployment?.stop(), server.close()]));
  return stage;
}

/** Runs statements in one workspace as the database's owner. An embedded Weir is stopped meanwhile. */
export async function asOwner<T>(
  { deployment }: Stage,
  workspace: string,
  work: (query: Query) => Promise<T>,
) {
  const inWorkspace = async (query: Query) => {
    await query(
      `SELECT set_config('weir.workspace', id::text, false) FROM tenancy.workspaces WHERE name = '${workspace}'`,
    );
    return work(query);
  };
  if (deployment instanceof Cluster) {
    const client = new Client(deployment.services.env.WEIR_DATABASE_URL);
    await client.connect();
    return inWorkspace(async (sql) => (await client.query(sql)).rows).finally(() => client.end());
  }
  const embedded = deployment as Embedded;
  const closers = new Closers();
  await embedded.kill('SIGTERM');
  try {
    const { dataSource } = await openEmbeddedDatabase(embedded.laptop.weirHome, closers);
    return await inWorkspace((sql) => dataSource.query(sql));
  } finally {
    await closers.close();
    await embedded.restart();
  }
}

/** A workspace of its own. */
export async function newTeam({ deployment }: Pick<Stage, 'deployment'>) {
  const scene = sceneOf(await deployment.tenant());
  const { api, name } = scene;
  const later = async (days: number, method: string, path: string, body?: object) => {
    const reply = await api.request(method, path, body, { 'test-days-ahead': String(days) });
    expect([reply.status, reply.text]).toEqual([200, expect.anything()]);
    return reply.body;
  };
  const publish = async (content: string = name) => {
    const { digest: pack } = await api.call('POST', '/v1/packs', { name: 'maze', version: 1, content });
    const { digest } = await api.call('POST', '/v1/manifests', { name: 'maze', version: 1, packs: [pack] });
    return { pack, manifest: digest };
  };
  const step = ({ episode, authority }, executionId: string) =>
    api.request(
      'POST',
      `/v1/episodes/${episode}/steps`,
      { executionId, observation: `seen at ${executionId}`, reward: 1 },
      { 'weir-authority': authority },
    );
  const openRun = async (options = {}, task = 'corridor') => {
    const { id } = await api.call('POST', '/v1/runs', { manifest: (await publish()).manifest, ...options });
    const { id: episode, authority } = await api.call('POST', `/v1/runs/${id}/episodes`, { task });
    expect((await step({ episode, authority }, 'first')).status).toBe(200);
    return { id, episode, authority };
  };
  return {
    ...scene,
    later,
    publish,
    step,
    openRun,
    /** It has six rows. */
    async finishedRun(options = {}): Promise<string> {
      const { id, episode } = await openRun(options);
      await api.call('POST', `/v1/episodes/${episode}/end`, {});
      await api.call('POST', `/v1/runs/${id}/end`, {});
      return id;
    },
    sweep: (daysAhead: number, options = {}) =>
      later(daysAhead, 'POST', '/v1/retention/apply', { trustClock: true, ...options }),
    keep: (name: string, keep: number | string) => api.call('PUT', '/v1/retention', { class: name, keep }),
    runIds: async () => (await api.call('GET', '/v1/runs?includeLocalOnly=true')).map(({ id }) => id).sort(),
    rowsText: async () => (await api.request('GET', '/v1/rows?includeLocalOnly=true')).text,
    audit: (filter = {}) => api.call('GET', `/v1/audit?${new URLSearchParams(filter)}`),
  };
}

export type Team = Awaited<ReturnType<typeof newTeam>>;
