import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { NestFactory } from '@nestjs/core';
import { Connection, Database } from '@weir/shared/platform/database';
import { IdempotencyRecords, KeyTaken } from '@weir/shared/tenancy/idempotency';
import { SegmentReader } from '@weir/shared/store/tables';
import { findWorkspace } from '@weir/shared/tenancy/workspaces';
import fc from 'fast-check';
import type { RunningServer } from '../../apps/server/src/application';
import { startEmbedded } from '../../apps/server/src/embedded';
import { GlobalContent } from '../../services/capture/src/runs/content/global-content';
import { jsonOf } from '../../services/capture/src/runs/model/commands';
import { derivedId } from '../../services/capture/src/runs/model/ids';
import { replayRuns } from '../../services/capture/src/runs/projection/project';
import { RunImports } from '../../services/capture/src/runs/recording/run-imports';
import { RunRecorder } from '../../services/capture/src/runs/recording/run-recorder';
import { Api, scratchDirectory } from '../support';
import { SECRET } from './recording.fixture';

// What no route shows: the tables behind runs. So Weir runs in this process.

const DERIVED = ['runs', 'episodes', 'observation_traces', 'reward_traces'].map(
  (name) => `capture.agentenv_protocol_${name}`,
);
const home = scratchDirectory();
let server: RunningServer, app, database: Database, workspace;

async function newWorkspace() {
  const name = randomUUID();
  const { token } = await new Api(server.url, 'operator').call('POST', '/v1/workspaces', { name });
  await new Api(server.url, token).call('PUT', '/v1/policy/rules', {
    kind: 'directory',
    target: '/ignored',
    class: 'ignore',
  });
  // As in a cluster, so that one import spans partitions.
  await app.get(Connection).dataSource.query('UPDATE tenancy.workspaces SET partitions = 3');
  workspace = await findWorkspace(database, name);
}
const query = (sql: string, parameters?) =>
  database.query<Record<string, number>>(workspace.id, sql, parameters);
const derived = () =>
  Promise.all(DERIVED.map((table) => query(`SELECT * FROM ${table} AS row ORDER BY row`)));
const replay = () => database.transaction(workspace.id, (tx) => replayRuns(tx, workspace));
const add = (...runs) => app.get(RunImports).add(workspace, 'ada', runs);
const submit = (command) =>
  app.get(RunRecorder).submit({ workspace, actor: 'ada', command, reply: () => null }, 0);

const episode = (id: string, steps: object[] = [{ observation: jsonOf(id) }]) => ({
  id: derivedId('episode', id),
  opening: { task: id },
  steps,
  closing: { reward: jsonOf(1) },
});
const run = (id: string, episodes: object[], cwd = '/jobs') => ({
  id: derivedId(id),
  opening: { cwd },
  episodes,
  closing: {},
});

beforeAll(async () => {
  const creating = jest.spyOn(NestFactory, 'create');
  server = await startEmbedded({
    home,
    operatorToken: 'operator',
    transcriptRoots: [],
    port: 0,
    host: '127.0.0.1',
    deliversInBackground: false,
  });
  app = await creating.mock.results[0].value;
  database = new Database(app.get(Connection), 'capture');
});
beforeEach(newWorkspace);
afterAll(() => server.close().then(() => rmSync(home, { recursive: true })));

it('points each trace at its own lines, however segments fall, and replay gives the same tables', async () => {
  const step = fc.record({ bytes: fc.constantFrom(1, 1, 1, 400_000, 1_100_000), isRewarded: fc.boolean() });
  const shapes = fc.array(fc.array(fc.array(step, { maxLength: 4 }), { maxLength: 3 }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(shapes, async (runs) => {
    await newWorkspace();
    const stepOf = ({ bytes, isRewarded }) => ({
      observation: jsonOf('x'.repeat(bytes)),
      reward: isRewarded ? jsonOf(1) : undefined,
    });
    await add(
      ...runs.map((episodes, at) =>
        run(
          `${at}`,
          episodes.map((steps, number) => episode(`${at} ${number}`, steps.map(stepOf))),
        ),
      ),
    );

    const reader = app.get(SegmentReader);
    const tables = await derived();
    const [storedRuns, episodes, observations, rewards] = tables;
    const rowsOf = async ({ episode_id, seq, line, lines }: Record<string, number>, type: string) => {
      const { run_id } = episodes.find(({ id }) => id === episode_id)!;
      const { partition } = storedRuns.find(({ id }) => id === run_id)!;
      const { segments } = await reader.page(workspace.id, { partition, after: seq - 1, through: seq }, 1);
      const [body] = await reader.open(workspace.id, segments);
      const rows = `${body}`
        .split('\n')
        .slice(line, line + lines)
        .map((text) => JSON.parse(text));
      expect(rows.map(({ data }) => data.episode)).toEqual(new Array(lines).fill(episode_id));
      return rows.filter((row) => row.type === type).map(({ data }) => data.step);
    };
    for (const trace of observations)
      expect(await rowsOf(trace, 'observation')).toEqual(
        Array.from({ length: trace.rows }, (_, at) => trace.first_step + at),
      );
    for (const trace of rewards) expect(await rowsOf(trace, 'reward')).toHaveLength(trace.rows);
    const steps = runs.flat(2);
    const total = (traces) => traces.reduce((sum, { rows }) => sum + rows, 0);
    expect([total(observations), total(rewards)]).toEqual([
      steps.length,
      steps.filter(({ isRewarded }) => isRewarded).length + episodes.length,
    ]);

    await replay();
    expect(await derived()).toEqual(tables);
  });
  await fc.assert(property, { seed: 5, numRuns: 15 });
});

it('adds only new episodes on a later import, and refuses runs one by one', async () => {
  const secret = episode('b', [{ observation: jsonOf(SECRET) }]);
  expect(await add(run('job', [episode('a')]))).toEqual([
    { rows: 6, duplicates: 0, redacted: 0, episodes: [episode('a').id] },
  ]);
  expect(
    await add(
      run('hidden', [episode('c')], '/ignored'),
      run('job', [episode('a'), secret]),
      run('job', [episode('d')], '/moved'),
      run('job', [secret], '/moved'),
    ),
  ).toEqual([
    {
      rows: 0,
      duplicates: 0,
      redacted: 0,
      episodes: [],
      refusal: expect.objectContaining({ code: 'run-ignored' }),
    },
    { rows: 4, duplicates: 0, redacted: 1, episodes: [secret.id] },
    {
      rows: 0,
      duplicates: 0,
      redacted: 0,
      episodes: [],
      refusal: expect.objectContaining({ code: 'run-moved' }),
    },
    { rows: 0, duplicates: 0, redacted: 0, episodes: [] },
  ]);
  expect(await query('SELECT episodes FROM capture.agentenv_protocol_runs')).toEqual([{ episodes: 2 }]);
  expect(await query('SELECT FROM capture.sessions')).toHaveLength(1);
});

it('replays nothing of a deleted run, even once its id has come back', async () => {
  await add(run('job', [episode('a'), episode('b')]));
  await submit({ type: 'pin-run', run: derivedId('job'), pinned: true });
  await query('DELETE FROM capture.agentenv_run_details');
  await replay();
  expect(await derived()).toEqual([[], [], [], []]);

  await add(run('job', [episode('a')]));
  const tables = await derived();
  await replay();
  expect(await derived()).toEqual(tables);
});

it('gives steps that wait together one commit and one segment, and destroys an authority at the end', async () => {
  const { digest: manifest } = await app
    .get(GlobalContent)
    .publishManifest({ workspace }, { name: 'live', version: 1, packs: [] });
  const [id, episodes] = [randomUUID(), Array.from({ length: 64 }, () => randomUUID())];
  const inEach = (command: object) => Promise.all(episodes.map((episode) => submit({ ...command, episode })));
  await submit({ type: 'start-run', run: id, opening: { manifest, cwd: null } });
  await inEach({ type: 'start-episode', run: id, opening: {}, authority: { hash: 'hash', seconds: 600 } });
  const before = await query('SELECT FROM capture.segments');
  await inEach({
    type: 'record-steps',
    authorityHash: 'hash',
    steps: [{ executionKey: 'a', observation: jsonOf(1) }],
  });
  expect(await query('SELECT rows FROM capture.segments ORDER BY seq OFFSET $1', [before.length])).toEqual([
    { rows: 64 },
  ]);

  const bindings = () => query('SELECT FROM capture.agentenv_protocol_action_authority_bindings');
  await submit({ type: 'end-episode', episode: episodes[0], closing: {} });
  expect(await bindings()).toHaveLength(63);
  await submit({ type: 'end-run', run: id, closing: {} });
  expect(await bindings()).toHaveLength(0);

  await newWorkspace();
  await expect(query('DELETE FROM capture.agentenv_manifests')).rejects.toThrow(/foreign key/);
});

it('frees a key whose claim has lapsed, and one whose reply has expired', async () => {
  const records = app.get(IdempotencyRecords);
  const keyed = { actorKey: 'ada', key: 'key', request: 'request' };
  const [dead, next] = [randomUUID(), randomUUID()];
  const call = (method: string, ...args) =>
    database.transaction(workspace.id, (tx) => records[method](tx, ...args));
  const age = (by: string) =>
    query('UPDATE capture.agentenv_protocol_idempotency SET expires_at = expires_at - $1::interval', [by]);

  await call('claim', keyed, dead);
  await age('15 seconds');
  expect(await call('claim', keyed, next)).toBe(true);
  await call('settle', keyed, dead, 'too late');
  await call('settle', keyed, next, 'first');
  await age('6 days');
  expect(await call('find', [keyed])).toEqual(new Map([['key', { request: 'request', reply: 'first' }]]));
  await expect(call('save', [{ ...keyed, reply: 'second' }])).rejects.toThrow(KeyTaken);
  await age('1 day');
  expect(await call('find', [keyed])).toEqual(new Map());
  await call('save', [{ ...keyed, reply: 'second' }]);
});
