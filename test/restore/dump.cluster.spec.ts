import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createDatabase, startPostgres } from '../../tools/cluster';
import { publishManifest } from '../runs/recording.fixture';
import { type Api, Command, deliveredRows, eventually, filesUnder } from '../support';
import { idsOf, Installation, newPrefix, rowsNamed, storedRows } from './installation';
import { follow, shell } from './manual';

const early = rowsNamed('early', 12);
const pending = rowsNamed('pending', 12);
const lost = rowsNamed('lost', 12);
const secret = rowsNamed('secret', 3, '/diary');

const posts: { key: string; ids: string[] }[] = [];
const receiver = createServer((request, response) => {
  void text(request).then((body) => {
    const ids = body.split('\n').flatMap((line) => (line ? [JSON.parse(line).id] : []));
    if (ids.length > 0) posts.push({ key: String(request.headers['idempotency-key']), ids });
    response.end();
  });
});

let site: Installation;
let api: Api;
let client: Record<string, string>;
let archive: string;
let run: string;
let runReceipt: { location: string };
let otherServer: Awaited<ReturnType<typeof startPostgres>>;

const delivered = () => deliveredRows(archive).filter(({ source }) => source === 'test');
const objects = () =>
  Object.fromEntries(filesUnder(archive).map((file) => [file, readFileSync(file, 'utf8')]));
const sinkCall = (name: string, action: string) => api.call('POST', `/v1/sinks/${name}/${action}`);
const exportAll = async () => expect((await api.call('POST', '/v1/exports', {})).failed).toEqual([]);
const start = async () => ({ api, client } = await site.serve());

beforeAll(async () => {
  await new Promise<void>((resolve) => receiver.listen(0, '127.0.0.1', resolve));
  site = await Installation.create();
  otherServer = await startPostgres(join(site.dir, 'postgres'));
  archive = join(site.env.WEIR_EXPORT_ROOT, 'default', 'archive');
  await start();
  const hook = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`;
  await api.call('POST', '/v1/sinks', { name: 'archive', target: archive, flushSeconds: 1 });
  await api.call('POST', '/v1/sinks', { name: 'hook', target: hook, flushSeconds: 1 });
  await api.call('POST', '/v1/workspaces', { name: 'other' });
  await api.request('POST', '/v1/rows', '{"source":"s","session":"s","data":1}', {
    'weir-workspace': 'other',
  });
  await api.postRows(early);
  run = (await api.call('POST', '/v1/runs', { manifest: await publishManifest(api), cwd: '/work' })).id;
  await exportAll();
  await sinkCall('archive', 'pause');
  await api.postRows([...pending, ...secret]);
  await api.call('POST', '/v1/exports', { sink: 'hook' });

  await follow('weir backup prepare', site.dir, site.env);

  await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/diary', class: 'local-only' });
  await sinkCall('archive', 'resume');
  await api.postRows(lost);
  await exportAll();
  runReceipt = await api.call('POST', `/v1/runs/${run}/exports`, { sink: 'archive' });
  await site.stopAll();
});

afterAll(async () => {
  receiver.close();
  await site?.stopAll();
  await otherServer?.stop();
  await site?.dispose();
});

async function reviewAndResume() {
  await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/diary', class: 'local-only' });
  await follow('weir sink resume', site.dir, client);
  // It was paused when the dump was taken.
  await sinkCall('archive', 'resume');
  await sinkCall('hook', 'resume');
}

describe('a dump restored to a new server and an empty Kafka', () => {
  let before: Record<string, string>;

  beforeAll(async () => {
    before = objects();
    site.env.WEIR_DATABASE_URL = await createDatabase(otherServer.url);
    site.env.WEIR_KAFKA_PREFIX = newPrefix();
    await follow('weir restore prepare', site.dir, site.env);
    await start();
  });

  it("has all the dump's data, in every workspace", async () => {
    const rows = (await storedRows(api)).filter(({ source }) => source === 'test');
    expect(idsOf(rows)).toEqual(idsOf([...early, ...pending, ...secret]));
    expect((await api.call('GET', `/v1/runs/${run}`)).state).toBe('running');
    expect((await api.request('GET', '/v1/status', undefined, { 'weir-workspace': 'other' })).body.rows).toBe(
      1,
    );
  });

  it('holds every way out, and says why', async () => {
    const { sinks } = await api.call('GET', '/v1/status');
    const held = { state: 'paused', waiting: { code: 'restored' } };
    expect(sinks).toMatchObject([held, held]);
    expect((await new Command(client, site.dir).run('status')).stdout).toContain('weir restore review');

    const refused = { code: 'restored' };
    expect((await api.call('POST', '/v1/exports', {})).failed).toMatchObject([refused, refused]);
    expect((await api.call('POST', '/v1/sinks/archive/backfill', {})).failed).toMatchObject([refused]);
    expect((await api.request('POST', `/v1/runs/${run}/exports`, { sink: 'archive' })).body).toMatchObject(
      refused,
    );
    expect(objects()).toEqual(before);
  });

  it('shows what was delivered after the dump, and what a forgotten rule would let out', async () => {
    const review = await follow('weir restore review', site.dir, client);
    expect(review).toContain('Sink archive got 24 rows in deliveries that the database had forgotten.');
    expect(review).toContain('Sink hook cannot be read back.');
    expect(review).toContain('/diary');
    const receipts = await api.call('GET', '/v1/receipts?sink=archive');
    expect(receipts.map(({ location }) => join(archive, location)).sort()).toEqual(Object.keys(before));
    expect(receipts).toContainEqual({ ...runReceipt, deliveredAt: expect.any(String) });
  });

  it('carries on with each row once, though senders post some again', async () => {
    await reviewAndResume();
    const fresh = rowsNamed('fresh', 12);
    const changed = { ...lost[11], data: 'another row under a counted id' };
    await api.postRows([...lost.slice(0, 8), changed, ...fresh]);
    const expected = idsOf([...early, ...pending, ...lost, changed, ...fresh]);
    await eventually(() => expect(idsOf(delivered())).toEqual(expected));
    await exportAll();
    expect(idsOf(delivered())).toEqual(expected);
    expect(objects()).toMatchObject(before);
    expect(await api.call('POST', '/v1/receipts/verify', {})).toMatchObject({
      checked: filesUnder(archive).length,
      failed: [],
    });
  });

  it('lists the found objects among the copies of erased rows, also after a replay', async () => {
    await api.call('POST', '/v1/receipts/replay');
    for (const { session } of [pending[0], lost[0]]) {
      const { copies } = await api.call('GET', `/v1/erasures/preview?kind=session&target=${session}`);
      const holders = Object.entries(objects()).filter(([, lines]) => lines.includes(`"${session}"`));
      expect(holders).not.toEqual([]);
      expect(copies.map(({ location }) => join(archive, location))).toEqual(
        expect.arrayContaining(holders.map(([file]) => file)),
      );
    }
  });
});

describe('the same dump restored again, beside a Kafka that is ahead of it', () => {
  it('is noticed unasked, reuses no name, and skips no row', async () => {
    await site.stopAll();
    const before = objects();
    const had = delivered();
    site.env.WEIR_DATABASE_URL = await createDatabase(otherServer.url);
    await shell(
      'pg_restore --no-owner --single-transaction -d "$WEIR_DATABASE_URL" weir.dump',
      site.dir,
      site.env,
    );
    await start();
    expect((await api.call('GET', '/v1/sinks')).map(({ heldSince }) => typeof heldSince)).toEqual([
      'string',
      'string',
    ]);

    await reviewAndResume();
    // The same rows at the same sequence numbers as before the first restore, and then others.
    await api.postRows(lost);
    await exportAll();
    const last = rowsNamed('last', 12);
    await api.postRows(last);
    await eventually(() => expect(idsOf(delivered())).toEqual(idsOf([...had, ...last])));
    await exportAll();

    expect(objects()).toMatchObject(before);
    expect((await api.call('POST', '/v1/receipts/verify', {})).failed).toEqual([]);
    expect(posts.flatMap(({ ids }) => ids)).toEqual(expect.arrayContaining(idsOf(last)));
    expect(new Set(posts.map(({ key }) => key)).size).toBe(posts.length);
  });

  it('is not held again by a restart or a rewrite of its tables', async () => {
    await site.stopAll();
    await shell(
      'psql -c "VACUUM (FULL, FREEZE) exporter.store_stamp" "$WEIR_DATABASE_URL"',
      site.dir,
      site.env,
    );
    await start();
    expect(await api.call('GET', '/v1/sinks')).toMatchObject([{ paused: false }, { paused: false }]);
  });

  it('fails a dump, rather than leave out the rows of a table that came after "backup prepare"', async () => {
    const added = 'CREATE TABLE capture.later (a int); ALTER TABLE capture.later ENABLE ROW LEVEL SECURITY';
    const dump = 'pg_dump --role=weir_backup --enable-row-security -f later.sql "$WEIR_DATABASE_URL"';
    await expect(
      shell(`psql -c "${added}" "$WEIR_DATABASE_URL"; ${dump}`, site.dir, site.env),
    ).rejects.toThrow(/permission denied/);
  });
});
