import { copyFileSync } from 'node:fs';
import { mockServer, recording } from '../../libs/shared/src/platform/egress/mock-server.fixture';
import { deliveredRows, Embedded, eventually, filesUnder, type Tenant } from '../support';
import { idsOf, rowsNamed } from './installation';

const rows = rowsNamed('row', 4);
let deployment: Embedded;
let withSinks: Tenant;
let withNone: Tenant;
let withHook: Tenant;
let receiver: Awaited<ReturnType<typeof mockServer>>;
let status = 200;

const add = ({ api, target }: Tenant, name: string, options = {}) =>
  api.call('POST', '/v1/sinks', { name, target: target(name), flushSeconds: 1, ...options });
const resume = ({ api }: Tenant, name: string) => api.call('POST', `/v1/sinks/${name}/resume`);
const delivered = ({ target }: Tenant, name: string) => idsOf(deliveredRows(target(name)));

beforeAll(async () => {
  receiver = await mockServer(recording([], (reply) => reply.writeHead(status).end()));
  deployment = await Embedded.start({ WEIR_EGRESS_ALLOW: `127.0.0.1:${receiver.port}` });
  withHook = await deployment.tenant();
  await withHook.api.call('POST', '/v1/sinks', { name: 'hook', target: receiver.origin });
  status = 500;
  await withHook.api.postRows([{ session: 'one' }]);
  await withHook.api.call('POST', '/v1/exports', {});
  [withSinks, withNone] = [await deployment.tenant(), await deployment.tenant()];
  await add(withSinks, 'active');
  await add(withSinks, 'unwanted');
  await add(withSinks, 'paused', { paused: true });
  await add(withSinks, 'unasked', { awaitsConsent: true });
  await deployment.kill('SIGTERM');
  await deployment.laptop.json('restore', 'mark');
  await deployment.restart();
  for (const { api } of [withSinks, withNone]) await api.postRows(rows);
});
afterAll(() => Promise.all([deployment?.stop(), receiver.close()]));

it('ends a hold without starting a sink that was paused, or that nobody had said yes to', async () => {
  await withSinks.api.call('POST', '/v1/sinks/unwanted/pause');
  for (const name of ['active', 'unwanted', 'paused', 'unasked']) await resume(withSinks, name);
  expect(await withSinks.api.call('POST', '/v1/exports', {})).toMatchObject({
    failed: [],
    paused: ['unwanted', 'paused', 'unasked'],
  });
  const sinks = await withSinks.api.call('GET', '/v1/sinks');
  expect(sinks.map(({ awaitsConsent }) => awaitsConsent)).toEqual([undefined, undefined, undefined, true]);
  expect(sinks.flatMap(({ name }) => delivered(withSinks, name))).toEqual(idsOf(rows));
  expect((await resume(withSinks, 'paused')).paused).toBe(false);
});

it('holds a sink that is added before the review, also where the backup had none', async () => {
  const { stdout } = await withNone.weir.run('sink', 'add', 'new', withNone.target('new'));
  expect(stdout).toContain('weir restore review');
  expect((await withNone.api.call('POST', '/v1/exports', {})).failed).toMatchObject([{ code: 'restored' }]);
  expect(delivered(withNone, 'new')).toEqual([]);
  await withNone.api.call('DELETE', '/v1/sinks/new');
  expect((await withNone.weir.run('restore', 'review')).stdout).toContain('Tokens that are not revoked');

  expect(await add(withNone, 'again')).toMatchObject({ paused: true, heldSince: expect.any(String) });
  expect((await resume(withNone, 'again')).paused).toBe(false);
  expect((await add(withNone, 'later')).paused).toBe(false);
});

it('goes on delivering in the background after a hold that ended at once', async () => {
  const tenant = await deployment.tenant();
  const post = (id: string) => tenant.api.postRows([{ id, session: 'one', cwd: '/work' }]);
  await add(tenant, 'archive');
  await post('first');
  await eventually(() => expect(delivered(tenant, 'archive')).toContain('first'));
  // Its unfinished twin is gone once it has its receipt.
  await tenant.api.call('POST', '/v1/exports', {});
  const [object] = filesUnder(tenant.target('archive'));
  copyFileSync(object, object.replace(/1\.jsonl$/, '2.jsonl'));

  await post('second');
  expect((await tenant.api.call('POST', '/v1/exports', {})).failed).toMatchObject([{ code: 'restored' }]);
  await resume(tenant, 'archive');
  await eventually(() => expect(delivered(tenant, 'archive')).toContain('second'));
});

it('settles a delivery that was in flight at the backup, once its rows have been sent again', async () => {
  const preview = () => withHook.api.call('GET', '/v1/erasures/preview?kind=session&target=one');
  expect(await preview()).toMatchObject({ copies: [], unconfirmed: [{ sink: 'hook' }] });
  status = 200;
  await resume(withHook, 'hook');
  await withHook.api.call('POST', '/v1/exports', {});
  const { copies, unconfirmed } = await preview();
  expect([copies.length, unconfirmed]).toEqual([1, undefined]);
});
