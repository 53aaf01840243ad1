import { Bucket } from '../../tools/s3';
import { idsOf, rowsNamed } from '../restore/installation';
import { rowsIn } from '../sinks/receivers/receiver';
import { type Api, deliveredRows } from '../support';

export interface Site {
  target: string;
  /** On an empty database. `same` is the machine and home path, or the cluster's keys, that the first start had. */
  start(who: 'same' | 'other'): Promise<Api>;
  stop(): Promise<unknown>;
}

const [early, fresh, others] = ['early', 'fresh', 'others'].map((name) => rowsNamed(name, 4));
const secret = rowsNamed('secret', 2, '/diary');
const RULE = { kind: 'directory', target: '/diary', class: 'local-only' };

export function describeLostStore(open: () => Promise<Site>) {
  let site: Site;
  let bucket: Bucket;
  beforeAll(async () => ([site, bucket] = [await open(), await Bucket.create()]));
  afterAll(() => site?.stop());

  async function addSinks(api: Api, name: string) {
    const { url: origin, key: secret } = bucket.access;
    await api.call('POST', '/v1/credentials', { name: 'key', kind: 's3', origin, secret });
    return [
      await api.call('POST', '/v1/sinks', { name: `${name}-dir`, target: site.target }),
      await api.call('POST', '/v1/sinks', {
        name: `${name}-s3`,
        target: `s3://${bucket.name}/weir`,
        credential: 'key',
      }),
    ];
  }

  async function expectInBoth(api: Api, rows: { id: string }[]) {
    expect((await api.call('POST', '/v1/exports', {})).failed).toEqual([]);
    const objects = await Promise.all((await bucket.list()).map((key) => bucket.get(key)));
    expect([idsOf(deliveredRows(site.target)), idsOf(objects.flatMap((bytes) => rowsIn(bytes)))]).toEqual([
      idsOf(rows),
      idsOf(rows),
    ]);
  }

  it('14: holds a target that a lost database delivered to, and then sends it no row twice', async () => {
    let api = await site.start('same');
    await api.call('PUT', '/v1/policy/rules', RULE);
    await addSinks(api, 'first');
    await api.postRows([...early, ...secret]);
    await expectInBoth(api, early);

    api = await site.start('same');
    const sinks = await addSinks(api, 'second');
    await api.postRows([...early, ...secret, ...fresh]);
    const { failed, rows } = await api.call('POST', '/v1/exports', {});
    expect([failed.map(({ code }) => code), rows]).toEqual([['restored', 'restored'], 0]);

    await api.call('PUT', '/v1/policy/rules', RULE);
    for (const { name } of sinks) await api.call('POST', `/v1/sinks/${name}/resume`);
    await expectInBoth(api, [...early, ...fresh]);
  });

  it('lets another Weir share that target', async () => {
    const api = await site.start('other');
    await addSinks(api, 'first');
    await api.postRows(others);
    await expectInBoth(api, [...early, ...fresh, ...others]);
  });
}
