import { cpSync, renameSync, rmSync } from 'node:fs';
import { dir, FORMATS, s3 } from '../sinks/receivers/objects';
import type { Receiver } from '../sinks/receivers/receiver';
import { Embedded, type Tenant } from '../support';
import { idsOf, rowsNamed } from './installation';

const SUBJECTS = [...FORMATS.map(dir), s3('jsonl'), s3('iceberg')];
const [early, pending, lost, fresh] = ['early', 'pending', 'lost', 'fresh'].map((name) => rowsNamed(name, 8));

const withheld = rowsNamed('withheld', 4, '/later');
const rule = { kind: 'directory', target: '/later' };

let deployment: Embedded;
let tenant: Tenant;
const receivers = new Map<string, Receiver>();

const forEachSink = async (action: string) => {
  for (const name of receivers.keys()) await tenant.api.call('POST', `/v1/sinks/${name}/${action}`);
};
const exportAll = async () => (await tenant.api.call('POST', '/v1/exports', {})).failed;
const whileStopped = async (work: (home: string) => void) => {
  await deployment.kill('SIGTERM');
  work(deployment.laptop.weirHome);
  await deployment.restart();
};

async function releaseWithheld() {
  await tenant.api.call('DELETE', `/v1/policy/rules?${new URLSearchParams(rule)}`);
  await forEachSink('backfill');
}

async function expectEverywhere(rows: { id: string }[]) {
  expect(await exportAll()).toEqual([]);
  for (const [name, receiver] of receivers)
    expect([name, idsOf(await receiver.rows())]).toEqual([name, idsOf(rows)]);
  expect((await tenant.api.call('POST', '/v1/receipts/verify', {})).failed).toEqual([]);
}

beforeAll(async () => {
  deployment = await Embedded.start({ WEIR_EGRESS_ALLOW: '127.0.0.1/32' });
  tenant = await deployment.tenant();
  for (const [at, subject] of SUBJECTS.entries()) {
    const name = `sink${at}`;
    receivers.set(name, await subject.receiver(tenant, name));
    await tenant.api.call('POST', '/v1/sinks', { name, ...receivers.get(name)!.options });
  }
  await tenant.api.call('PUT', '/v1/policy/rules', { ...rule, class: 'local-only' });
  await tenant.api.postRows([...early, ...withheld]);
  await exportAll();
  await forEachSink('pause');
  await tenant.api.postRows(pending);
  await whileStopped((home) => cpSync(home, `${home}-backup`, { recursive: true, preserveTimestamps: true }));
  await forEachSink('resume');
  await tenant.api.postRows(lost);
  await exportAll();
  await releaseWithheld();
});

afterAll(async () => {
  for (const receiver of receivers.values()) await receiver.close();
  await deployment?.stop();
});

it('holds the sinks of a home that was copied back, and then delivers each row once in every format', async () => {
  await whileStopped((home) => {
    rmSync(home, { recursive: true });
    renameSync(`${home}-backup`, home);
  });
  expect((await exportAll()).map(({ code }) => code)).toEqual(SUBJECTS.map(() => 'restored'));
  await tenant.api.postRows([...lost.slice(0, 5), ...fresh]);
  // The first ends the hold, and the second the pause that the copy was taken in.
  await forEachSink('resume');
  await forEachSink('resume');
  await expectEverywhere([...early, ...withheld, ...pending, ...lost, ...fresh]);
});

it('does not repeat a backfill that the copy had forgotten', async () => {
  await releaseWithheld();
  await expectEverywhere([...early, ...withheld, ...pending, ...lost, ...fresh]);
  const { sinks } = await tenant.api.call('GET', '/v1/status');
  expect(sinks.map((sink) => sink.withheld)).toEqual(SUBJECTS.map(() => 0));
});

it('repairs objects that were found, and sends the rows that they lost when those come again', async () => {
  for (const [sink, receiver] of receivers)
    for (const { location } of await tenant.api.call('GET', `/v1/receipts?sink=${sink}`))
      await receiver.damage!(location);
  expect(await tenant.api.call('POST', '/v1/receipts/repair', {})).toMatchObject({
    failed: [],
    gone: 3 * SUBJECTS.length,
  });
  await expectEverywhere([...early, ...withheld, ...pending, ...lost.slice(0, 5), ...fresh]);
  await tenant.api.postRows(lost);
  await expectEverywhere([...early, ...withheld, ...pending, ...lost, ...fresh]);
});
