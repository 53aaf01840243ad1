import fc from 'fast-check';
import { row, sceneOf, WORK } from '../promises/scene';
import { Embedded, eventually } from '../support';
import { bucketBehindProxy, objectReceiver } from './receivers/objects';
import type { Fate } from './receivers/proxy';
import { TO_LOOPBACK } from './receivers/receiver';

let weir: Embedded;
const closers: (() => void)[] = [];
beforeAll(async () => void (weir = await Embedded.start(TO_LOOPBACK)));
afterAll(() => (closers.forEach((close) => close()), weir?.stop()));

const s3Error = (status: number, code: string, headers = {}, more = '') => ({
  status,
  headers,
  body: `<Error><Code>${code}</Code>${more}</Error>`,
});

async function newScene(prefix?: string) {
  const scene = sceneOf(await weir.tenant());
  const store = await bucketBehindProxy(scene, 'store', prefix);
  closers.push(store.close);
  const receiver = objectReceiver(store, 'jsonl');
  return {
    ...scene,
    ...store,
    add: (options = {}) => scene.addSink({ ...store.options, ...options }),
    texts: async () => (await receiver.rows()).map(({ text }) => text).sort(),
    tryExport: () => scene.api.call('POST', '/v1/exports'),
    verify: () => scene.api.call('POST', '/v1/receipts/verify', {}),
    async refusal(options = {}) {
      const reply = await scene.api.request('POST', '/v1/sinks', {
        name: 'archive',
        ...store.options,
        ...options,
      });
      expect(await scene.api.call('GET', '/v1/sinks')).toEqual([]);
      return reply.text;
    },
  };
}

describe('adding the sink', () => {
  it("takes the credential's origin as its endpoint, and leaves nothing in the bucket", async () => {
    const { add, proxy, bucket } = await newScene();

    expect(await add()).toMatchObject({ kind: 's3', endpoint: proxy.url, region: 'us-east-1' });
    // The probe, and then two listings that look for a lost home's deliveries.
    expect(proxy.arrived.map(({ method }) => method)).toEqual(['PUT', 'GET', 'DELETE', 'GET', 'GET']);
    expect(await bucket.list()).toEqual([]);
  });

  it('needs no right to delete, unless it keeps a table', async () => {
    const { add, proxy, bucket, refusal } = await newScene();
    proxy.fate = ({ method }) => (method === 'DELETE' ? s3Error(403, 'AccessDenied') : 'pass');

    expect(await refusal({ format: 'iceberg' })).toMatch(/s3:DeleteObject/);
    await add();
    expect(await bucket.list()).toEqual(Array(2).fill(expect.stringMatching(/^weir\/\.weir-probe\//)));
  });

  it('is refused by the server with a wrong secret', async () => {
    const { api, proxy, bucket, refusal } = await newScene();
    const secret = `${bucket.access.key.split(':')[0]}:not-the-secret`;
    await api.call('POST', '/v1/credentials', { name: 'wrong', kind: 's3', origin: proxy.url, secret });

    expect(await refusal({ credential: 'wrong' })).toMatch(
      /403 \(SignatureDoesNotMatch\).*credential rotate/,
    );
  });

  it.each([
    ['a missing bucket', { target: 's3://no-such-bucket/weir' }, /bucket-not-found/],
    ['another region', { region: 'eu-west-1' }, /is in us-east-1, and the sink uses eu-west-1/],
    ['no credential', { credential: undefined }, /needs a credential of kind s3/],
    ["an endpoint that is not the credential's", { endpoint: 'http://127.0.0.1:1' }, /may be used only with/],
    ['a dot segment', { target: 's3://bucket/a/../b' }, /invalid-target/],
  ])('is refused for %s', async (_, options, reason) => {
    expect(await (await newScene()).refusal(options)).toMatch(reason);
  });

  // prettier-ignore
  it.each([
    ['hides missing objects', 'GET', s3Error(403, 'AccessDenied'), /s3:ListBucket/],
    ['may only be read', 'PUT', s3Error(403, 'AccessDenied'), /s3:PutObject/],
    ['redirects', 'GET', s3Error(301, 'PermanentRedirect', { 'x-amz-bucket-region': 'eu-north-1' }), /--region eu-north-1/],
    ['knows no conditions', 'PUT', s3Error(501, 'NotImplemented'), /no-conditional-writes/],
    ['says yes to everything', 'GET', { status: 200 }, /S3 API/],
    ['is some web server', 'GET', { status: 404 }, /destination-not-found/],
    ['repeats the request', 'GET', s3Error(400, 'Odd', {}, '<Token>canary</Token>'), /^(?!.*canary).*Odd/],
  ])('is refused when the store %s', async (_, method, answer, reason) => {
    const { proxy, refusal } = await newScene();
    proxy.fate = (request) => (request.method === method ? answer : 'pass');

    expect(await refusal()).toMatch(reason);
  });

  it('is refused when the store ignores the condition', async () => {
    const { proxy, bucket, refusal } = await newScene();
    const hasWritten = () => proxy.arrived.some(({ method }) => method === 'PUT');
    proxy.fate = ({ method }) => (method === 'PUT' && hasWritten() ? { status: 200 } : 'pass');

    expect(await refusal()).toMatch(/ignores the condition.*lose its rows/);
    expect(await bucket.list()).toEqual([]);
  });
});

it('writes under a prefix exactly as it is spelt', async () => {
  const prefix = "two words/a+b/100%/%2e%2e/é雪😀/?#&=(it's)*";
  const scene = await newScene(prefix);
  await scene.add();
  await scene.post(row(WORK, 'work'));
  await scene.export();

  const [{ location }] = await scene.api.call('GET', '/v1/receipts');
  expect(await scene.bucket.list()).toEqual([`${prefix}/${location}`]);
  expect(await scene.verify()).toEqual({ checked: 1, failed: [] });
});

it('tells a changed object from a missing one, and that from a missing bucket', async () => {
  const scene = await newScene();
  await scene.add();
  await scene.post(row(WORK, 'work'));
  await scene.export();
  const [key] = await scene.bucket.list();
  const fault = async () => (await scene.verify()).failed[0].reason;

  await scene.bucket.put(key, String(await scene.bucket.get(key)).replace('work', 'play'));
  expect(await fault()).toMatch(/hash is not/);
  await scene.bucket.remove(key);
  expect(await fault()).toBe('The object is missing.');
  await scene.bucket.destroy();
  expect(await fault()).toMatch(/NoSuchBucket/);
});

it("never replaces an object that is not Weir's, and goes on once it is moved", async () => {
  const scene = await newScene();
  const { id } = await scene.add();
  const keys = Array.from({ length: 8 }, (_, at) => `weir/rows/archive-${id}/p${at}-000000000001.jsonl`);
  for (const key of keys) await scene.bucket.put(key, 'theirs');
  await scene.post(row(WORK, 'work'));

  expect((await scene.tryExport()).failed).toMatchObject([{ code: 'foreign-object' }]);
  for (const key of keys) expect(String(await scene.bucket.get(key))).toBe('theirs');
  for (const key of keys) await scene.bucket.remove(key);
  await scene.export();
  expect(await scene.texts()).toEqual(['work']);
});

describe('through faults', () => {
  const FAULTS: Record<string, Fate> = {
    '429': s3Error(429, 'SlowDown'),
    '429 with Retry-After': s3Error(429, 'SlowDown', { 'retry-after': '1' }),
    '500': s3Error(500, 'InternalError'),
    '409': s3Error(409, 'ConditionalRequestConflict'),
    reset: 'reset',
    'lost reply': 'lose-reply',
    'cut reply': 'cut-reply',
  };

  it.each(['429', '500', '409', 'reset', 'lost reply'])('one %s costs no delivery', async (fault) => {
    const scene = await newScene();
    await scene.add();
    const fates = [FAULTS[fault]];
    scene.proxy.fate = () => fates.pop() ?? 'pass';
    await scene.post(row(WORK, 'work'));
    await scene.export();

    expect(fates).toEqual([]);
    expect(await scene.texts()).toEqual(['work']);
  });

  it.each([
    ['jsonl', 1],
    ['parquet', 2],
    ['iceberg', 3],
  ] as const)('each row is there exactly once, as %s', async (format, seed) => {
    const scene = await newScene();
    const receiver = objectReceiver(scene, format);
    await scene.add({ format });
    const deck: Fate[] = [...Object.values(FAULTS), ...Array(9).fill('pass')];
    const fates = fc
      .sample(fc.shuffledSubarray(deck, { minLength: deck.length }), { seed, numRuns: 6 })
      .flat();
    scene.proxy.fate = () => fates.pop() ?? 'pass';

    const posted: string[] = [];
    // New rows keep coming while deliveries fail, so that a retry finds more than the attempt before it.
    for (let round = 0; fates.length > 0; round++) {
      const rows = [0, 1, 2, 3].map((at) => row(WORK, `${round}.${at}`, { session: `s${at}` }));
      await scene.post(...rows);
      posted.push(...rows.map(({ data }) => data.text));
      await scene.tryExport();
    }
    await eventually(() => scene.export());

    expect((await receiver.rows()).map(({ text }) => text).sort()).toEqual(posted.sort());
    const receipts = await scene.api.call('GET', '/v1/receipts');
    const objects = (await receiver.arrivals(receipts)).map(({ key }) => key);
    expect(objects).toEqual(receipts.map(({ location }) => location).sort());
    expect(await scene.verify()).toEqual({ checked: receipts.length, failed: [] });
  });
});
