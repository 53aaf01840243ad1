import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReplyOf, RequestOf } from '@weir/shared/contracts/api';
import { AUTHORITY_HEADER, encodeRequest, type RouteName, ROUTES } from '@weir/shared/contracts/routes';
import { addRows, addRun, compareHomes, FEW, ROUNDS, type Timings } from '../growth';
import { type Recorded, type Served, untilIdle } from '../recorded';
import { expectCount, type Scenario } from '../scenario';

const BASELINE = 'GET /healthz';
const BASELINE_CALLS = 50;
const OUTSIDE_THE_TABLE = ['/readyz', '/metrics', '/openapi.json', '/'];
const ELSEWHERE = {
  proxy: 'see the scenario proxy',
  restoreRows: 'needs a home that has lost rows',
} satisfies Partial<Record<RouteName, string>>;

type Time = <Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  more?: { variant?: string; headers?: Record<string, string>; body?: object },
) => Promise<ReplyOf<Name>>;

interface Stage {
  time: Time;
  home: Recorded;
  served: Served;
}

/** Every route of the table, on a small home and on a large one. */
export const routes: Scenario = (scratch, options) =>
  compareHomes(scratch, options, {
    names: Object.keys(ROUTES),
    elsewhere: ELSEWHERE,
    baseline: BASELINE,
    measure: (home, timings) =>
      home.serve(async (served) => {
        const stage = { time: timer(served, timings), home, served };
        const [{ session }, run] = [await addRows(served, home), await addRun(served)];
        const { id } = (await stage.time('listWorkspaces', {}))[0]!;
        await untilIdle(served);
        for (let round = 0; round < ROUNDS; round++) {
          const get = async (path: string, label = `GET ${path}`): Promise<void> =>
            timings.add(label, label, (await served.call('GET', path)).seconds);
          for (let call = 0; call < BASELINE_CALLS; call++) await get('/healthz');
          for (const path of OUTSIDE_THE_TABLE) await get(path);
          await get(`/metrics/lag/${id}`, 'GET /metrics/lag/{id}');
          await read(stage, session, run);
          await record(stage);
          await deliver(stage, `sink-${round}`);
          await repair(stage);
          await manageAccess(stage, `access-${round}`);
        }
        await remove(stage);
      }),
  });

function timer({ url, token }: Served, timings: Timings): Time {
  return async (name, input, { variant, headers, body } = {}) => {
    const route = ROUTES[name];
    const request = encodeRequest(route, input);
    const started = performance.now();
    const reply = await fetch(url + request.path, {
      method: route.method,
      headers: { authorization: `Bearer ${token}`, ...headers },
      body: body ? JSON.stringify(body) : request.body,
    });
    const text = await reply.text();
    const label = `${route.method} ${route.path}${variant ? `, ${variant}` : ''}`;
    timings.add(name, label, (performance.now() - started) / 1000);
    if (!reply.ok) throw new Error(`${label} gave ${reply.status}: ${text}`);
    return (route.lines === 'reply' ? undefined : JSON.parse(text)) as ReplyOf<typeof name>;
  };
}

async function read({ time, home }: Stage, session: string, run: string): Promise<void> {
  // prettier-ignore
  const withoutInput = [
    'listDirectories', 'listSessions', 'usage', 'importStatus', 'ingressStatus', 'showQuotas', 'listDeadLetters',
    'listRuns', 'listPolicy', 'showPolicySettings', 'listWorkspaces', 'listErasures', 'listTokens', 'whoAmI',
    'listSinks', 'listReceipts', 'listDeliveries', 'status', 'listCredentials', 'listControls', 'listAudit',
    'showRetention', 'reviewRestore', 'showExportPosition', 'countHeld', 'listDamage', 'listGaps',
  ] as const;
  for (const name of withoutInput) await time(name, {});
  await time('queryRows', { session }, { variant: 'one session' });
  await time('queryRows', { limit: FEW }, { variant: 'the first few' });
  expectCount('rows of the session', (await time('readSession', { id: session })).rows, FEW);
  await time('listRuns', { limit: 1 }, { variant: 'the newest' });
  await time('showRun', { id: run });
  expectCount('steps', (await time('listSteps', { id: run, number: 1 })).steps.length, FEW);
  await time('listRewards', { id: run, number: 1 });
  await time('explainDirectory', { dir: home.workDirectory });
  await time('previewSink', { name: 'out' }, { variant: 'of every row' });
  await time('previewSink', { name: 'delivered' }, { variant: 'caught up' });
  await time('previewBackfill', { name: 'delivered' });
  await time('previewErasure', { kind: 'session', target: session }, { variant: 'session' });
  await time('previewErasure', { kind: 'run', target: run }, { variant: 'run' });
  await time('previewWorkspaceErasure', { name: 'default' });
  const { ticket } = await time('previewRelease', { id: session });
  await time('releaseSession', { id: session, ticket }, { variant: 'nothing held' });
}

async function record({ time, home }: Stage): Promise<void> {
  await time('postRows', {}, { body: { source: 'bench', session: 'posted', data: {} } });
  await time('previewImport', { paths: [home.machine.claudeDirectory] }, { variant: 'an empty folder' });
  await time('importFiles', { paths: [home.machine.claudeDirectory] }, { variant: 'an empty folder' });
  const version = performance.now();
  const pack = await time('publishPack', { name: 'bench', version, content: {} });
  const manifest = await time('publishManifest', { name: 'bench', version, packs: [pack.digest] });
  const { id } = await time('startRun', { manifest: manifest.digest });
  const episode = await time('startEpisode', { id });
  const headers = { [AUTHORITY_HEADER]: episode.authority };
  await time('recordSteps', { id: episode.id }, { headers, body: { executionId: 1, observation: 1 } });
  await time('endEpisode', { id: episode.id });
  await time('endRun', { id });
  await time('pinRun', { id });
  await time('unpinRun', { id });
  await time('exportRun', { id, sink: 'out' });
}

async function deliver({ time, home }: Stage, name: string): Promise<void> {
  await time('exportRows', {}, { variant: 'a few rows' });
  const rule = { kind: 'directory', target: `${home.workDirectory}/billing` } as const;
  await time('setRule', { ...rule, class: 'local-only' });
  await time('unsetRule', rule);
  await time('changePolicySettings', { default: 'local-only' });
  await time('changePolicySettings', { default: 'full' });
  await time('addSink', { name, target: join(home.machine.home, name), from: 'now' });
  await time('pauseSink', { name });
  await time('resumeSink', { name });
  await time('removeSink', { name });
  await time('backfillSink', { name: 'delivered' }, { variant: 'nothing allowed' });
  expectCount('faults', (await time('verifyReceipts', {})).failed.length, 0);
  await time('setRetention', { class: 'rows', keep: 86_400 });
  await time('applyRetention', {}, { variant: 'nothing due' });
  await time('setRetention', { class: 'rows', keep: 'default' });
  await time('replayRuns', {});
  await time('replayReceipts', {});
}

/** Nothing is damaged, so these time the search for something to repair. */
async function repair({ time }: Stage): Promise<void> {
  await time('checkStore', {}, { variant: 'the first page' });
  expectCount('repairs', (await time('repairStore', { paths: [] })).length, 0);
  expectCount('rows given up', (await time('discardLost', { segments: [] })).rows, 0);
  expectCount('objects written again', (await time('repairReceipts', {})).receipts.length, 0);
  await time('repairSafeguards', {});
}

async function manageAccess({ time }: Stage, name: string): Promise<void> {
  await time('revokeToken', { id: (await time('createToken', { role: 'read' })).id });
  const { code } = await time('createSignIn', {});
  const { token } = await time('redeemSignIn', {}, { headers: { authorization: `Bearer ${code}` } });
  await time('endSignIn', {}, { headers: { authorization: `Bearer ${token}` } });
  await time('addCredential', {
    name,
    kind: 'bearer',
    origin: 'https://example.com',
    secret: 'first-secret',
  });
  await time('rotateCredential', { name, secret: 'second-secret' });
  await time('rewrapVault', {});
  await time('revokeCredential', { name });
  await time('createWorkspace', { name });
  await time('setQuotas', { name, rate: 1e6 });
  await time('assignExporter', { name, exporter: 'shared' });
}

/** Each of these is timed once. */
async function remove({ time, home, served }: Stage): Promise<void> {
  for (const kind of ['session', 'directory', 'run', 'actor'] as const) {
    const target = kind === 'run' ? await addRun(served) : (await addRows(served, home))[kind];
    const { erased } = await time('erase', { kind, target }, { variant: `a small ${kind}` });
    if (kind === 'run') expectCount('runs erased', erased.protocol_run ?? 0, 1);
    else expectCount('rows erased', erased.rows ?? 0, FEW);
  }
  await time('eraseWorkspace', { name: 'access-0' }, { variant: 'an empty one' });
  await time('unsetRule', { kind: 'directory', target: home.privateDirectory });
  const { rows } = await time('backfillSink', { name: 'delivered' }, { variant: 'a tenth' });
  expectCount('rows backfilled', rows, home.corpus.privateLines);
  await time('setRetention', { class: 'rows', keep: 1 });
  await sleep(1000);
  await time('applyRetention', {}, { variant: 'every row' });
  expectCount('sessions left', (await time('listSessions', {})).sessions.length, 0);
}
