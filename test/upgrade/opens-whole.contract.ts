import { join } from 'node:path';
import { idsOf, rowsNamed } from '../restore/installation';
import { newTeam, type Team } from '../controls/stage';
import { DIARY, WORK } from '../promises/scene';
import { dir, s3 } from '../sinks/receivers/objects';
import type { Receiver } from '../sinks/receivers/receiver';
import { Api, eventually, type Tenant } from '../support';
import { claudeRows, record } from '../usage/lines.fixture';

/** Where the released Weir writes, and the present one then reads. Both may reach loopback, and have the test clock. */
export interface Site {
  wasRestored: boolean;
  /** Starts the released Weir, and gives a workspace of it. */
  begin(): Promise<Tenant>;
  /** Starts the present one on what the other has stored, by the documented steps, and gives its address. */
  upgrade(lastWork: () => Promise<unknown>): Promise<string>;
  end(): Promise<void>;
}

export const CLOCKED = {
  NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, '../controls/clock.preload.js'))}`,
};
const SUBJECTS = { jsonl: dir('jsonl'), parquet: dir('parquet'), iceberg: dir('iceberg'), s3: s3('jsonl') };
const [expired, erased, theirs, early, pending, fresh] = [
  'expired',
  'erased',
  'theirs',
  'early',
  'pending',
  'fresh',
].map((name) => rowsNamed(name, 6, name === 'erased' ? '/erased' : WORK));
const secret = rowsNamed('secret', 3, DIARY);

/** Whatever a change does to what is stored, this must pass. Replies may gain members, and lose none. */
export function describeOpensWhole(site: Site) {
  const { wasRestored } = site;
  const receivers = new Map<string, Receiver>();
  const tokens: Record<string, string> = {};
  const before = Object.create(null);
  let old: Team;
  let api: Api;
  let paths: string[];
  let stored: { id: string }[];

  const rowsOf = async (from: Api) =>
    (await from.request('GET', '/v1/rows?includeLocalOnly=true')).text.split('\n').slice(0, -1);
  const forEachSink = async (by: Api, action: string) => {
    for (const name of receivers.keys()) await by.call('POST', `/v1/sinks/${name}/${action}`);
  };

  async function fill() {
    for (const [name, subject] of Object.entries(SUBJECTS)) {
      receivers.set(name, await subject.receiver(old, name));
      await old.api.call('POST', '/v1/sinks', { name, flushSeconds: 3600, ...receivers.get(name)!.options });
    }
    for (const [actor, role] of Object.entries({ ada: 'ingest', bob: 'read', eve: 'read' })) {
      const { id, token } = await old.api.call('POST', '/v1/tokens', { role, actor });
      tokens[actor] = token;
      if (actor === 'eve') await old.api.call('DELETE', `/v1/tokens/${id}`);
    }
    await old.restrict(DIARY);
    await old.restrict('noisy', 'ignore', 'source');
    await old.post(...expired);
    await old.export();
    await old.keep('rows', 86_400);
    expect((await old.later(2, 'POST', '/v1/retention/apply', {})).expired).toMatchObject({
      rows: expired.length,
    });
    await old.keep('rows', 400 * 86_400);

    const [run, erasedRun] = [await old.finishedRun(), await old.finishedRun()];
    await old.post(...erased, ...early, ...secret, ...claudeRows(record('talk', 'a', 7)));
    await new Api(old.api.url, tokens.ada).postRows(theirs);
    await old.export();
    await old.api.call('POST', `/v1/runs/${run}/exports`, { sink: 'jsonl' });
    for (const [kind, target] of Object.entries({ directory: '/erased', actor: 'ada', run: erasedRun }))
      await old.api.call('POST', '/v1/erasures', { kind, target });
    await forEachSink(old.api, 'pause');
    await old.post(...pending);
    return run;
  }

  beforeAll(async () => {
    const tenant = await site.begin();
    old = await newTeam({ deployment: { tenant: () => tenant } } as never);
    const run = await fill();
    paths = [
      'runs',
      `runs/${run}/episodes/1/steps`,
      'policy/rules',
      'erasures',
      'credentials',
      'receipts',
      'usage?by=model',
    ];
    for (const path of [...paths, 'tokens', 'quotas'])
      before[path] = await old.api.call('GET', `/v1/${path}`);
    stored = (await rowsOf(old.api)).map((line) => JSON.parse(line));

    api = new Api(await site.upgrade(() => forEachSink(old.api, 'resume').then(old.export)), old.api.token);
    // A cluster upgrades its rows in the background.
    await eventually(async () => expect(await rowsOf(api)).toHaveLength(stored.length));
  });

  afterAll(async () => {
    for (const receiver of receivers.values()) await receiver.close();
    await site.end();
  });

  it('has its rows, runs, rules, erasures, credentials, receipts and usage', async () => {
    const byId = (rows: { id: string }[]) => rows.toSorted((one, other) => one.id.localeCompare(other.id));
    expect(idsOf(stored)).toEqual(expect.arrayContaining(idsOf([...early, ...secret, ...pending])));
    expect(byId((await rowsOf(api)).map((line) => JSON.parse(line)))).toMatchObject(byId(stored));
    for (const path of paths) {
      // Its sink has used the credential since.
      const had = path === 'credentials' ? before[path].map(({ lastUsedAt, ...rest }) => rest) : before[path];
      expect([path, Object.keys(had).length > 0]).toEqual([path, true]);
      expect([path, await api.call('GET', `/v1/${path}`)]).toMatchObject([path, had]);
    }
  });

  it('counts against the size quota just what it stores', async () => {
    const bytes = (await rowsOf(api)).reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
    expect(before.quotas.storedBytes).toBeGreaterThan(bytes);
    expect((await api.call('GET', '/v1/quotas')).storedBytes).toBe(bytes);
  });

  it('accepts its live tokens, and none that was revoked or whose actor was erased', async () => {
    const statusOf = async (token: string) =>
      (await new Api(api.url, token).request('GET', '/v1/status')).status;
    expect(await Promise.all([tokens.ada, tokens.bob, tokens.eve].map(statusOf))).toEqual([401, 200, 401]);
    expect(await api.call('GET', '/v1/tokens')).toMatchObject(
      before.tokens.map(({ id, role, actor, revokedAt }) => ({
        id,
        role,
        actor,
        revokedAt: actor === '[erased]' ? expect.any(String) : revokedAt,
      })),
    );
  });

  it('carries on to every sink with each row once, and takes back nothing that has gone', async () => {
    const { sinks: held } = await api.call('POST', '/v1/restore/review');
    expect(held).toHaveLength(wasRestored ? receivers.size : 0);
    if (wasRestored) await forEachSink(api, 'resume');
    await forEachSink(api, 'resume');
    const again = [...expired, ...erased, ...theirs, ...early, ...pending];
    expect(await api.postRows([...again, ...fresh])).toMatchObject({ rows: fresh.length, ignored: 18 });
    expect((await api.call('POST', '/v1/exports')).failed).toEqual([]);

    for (const [name, receiver] of receivers) {
      const ids = idsOf(await receiver.rows()) as string[];
      expect([name, ids.filter((id) => /^[a-z]+-\d$/.test(id))]).toEqual([name, idsOf([...again, ...fresh])]);
      // The rest are a reply and two runs of six rows. One sink has an export of a run besides.
      if (name !== 'jsonl') expect([name, ids.length]).toEqual([name, again.length + fresh.length + 13]);
    }
    expect((await api.call('POST', '/v1/receipts/verify', {})).failed).toEqual([]);
  });

  it('still tells of the copies of what it had erased, or had let expire', async () => {
    const preview = (kind: string, target: string) =>
      api.call('GET', `/v1/erasures/preview?${new URLSearchParams({ kind, target })}`);
    const [ofDirectory] = before.erasures;
    expect(ofDirectory.copies).not.toEqual([]);
    expect((await preview('directory', '/erased')).copies).toEqual(ofDirectory.copies);

    const holders = (await receivers.get('jsonl')!.arrivals([])).filter(({ bytes }) =>
      bytes.includes(expired[0].session),
    );
    expect(holders).toHaveLength(1);
    const { possibleCopies, incomplete } = await preview('session', expired[0].session);
    expect(incomplete).toEqual(wasRestored ? ['restored'] : undefined);
    expect(possibleCopies.map(({ location }) => location)).toContain(holders[0].key);
    expect(await api.call('GET', '/v1/erasures')).toContainEqual(
      expect.objectContaining({ incomplete: ['not-searched'] }),
    );
  });
}
