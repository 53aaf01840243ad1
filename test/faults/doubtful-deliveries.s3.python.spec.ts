import { DIARY, row, sceneOf, WORK } from '../promises/scene';
import { bucketBehindProxy, objectReceiver } from '../sinks/receivers/objects';
import { FaultProxy } from '../sinks/receivers/proxy';
import { TO_LOOPBACK } from '../sinks/receivers/receiver';
import { Embedded } from '../support';

let weir: Embedded;
const closers: (() => void)[] = [];
beforeAll(async () => void (weir = await Embedded.start(TO_LOOPBACK)));
afterAll(() => (closers.forEach((close) => close()), weir?.stop()));

describe('12. an erasure names a request that a webhook got and never acknowledged', () => {
  async function newScene() {
    const scene = sceneOf(await weir.tenant());
    const hook = await FaultProxy.start();
    closers.push(() => hook.close());
    await scene.addSink({ target: hook.url });
    const requestsWith = (text: string) => [
      ...new Set(
        hook.arrived
          .filter(({ body }) => body.includes(text))
          .map(({ headers }) => headers['idempotency-key']),
      ),
    ];
    async function eraseDiary() {
      const { copies, unconfirmed = [] } = await scene.api.call('POST', '/v1/erasures', {
        kind: 'directory',
        target: DIARY,
      });
      return [copies, unconfirmed].map((receipts) => receipts.map(({ exportId }) => exportId));
    }
    return { ...scene, hook, requestsWith, eraseDiary };
  }

  it('after a rule has changed the retry', async () => {
    const scene = await newScene();
    scene.hook.fate = () => 'lose-reply';
    await scene.post(row(DIARY, 'canary'), row(WORK, 'control'));
    await scene.api.call('POST', '/v1/exports');
    await scene.restrict(DIARY);
    scene.hook.fate = () => 'pass';
    await scene.export();

    expect(scene.requestsWith('canary')).toHaveLength(1);
    expect(await scene.eraseDiary()).toEqual([[], scene.requestsWith('canary')]);
    await scene.caughtUp();
  });

  it('from a backfill, also when a later one got through', async () => {
    const scene = await newScene();
    await scene.restrict(DIARY);
    await scene.restrict(WORK);
    await scene.post(row(DIARY, 'canary'), row(WORK, 'control'));
    await scene.export();
    await scene.lift(DIARY);
    scene.hook.fate = () => 'lose-reply';
    await scene.backfill();
    await scene.lift(WORK);
    scene.hook.fate = () => 'pass';
    await scene.backfill();

    const [failed, confirmed] = scene.requestsWith('canary');
    expect(await scene.eraseDiary()).toEqual([[confirmed], [failed]]);
  });

  it('but not once the same bytes have their receipt', async () => {
    const scene = await newScene();
    scene.hook.fate = () => 'lose-reply';
    await scene.post(row(DIARY, 'canary'));
    await scene.api.call('POST', '/v1/exports');
    scene.hook.fate = () => 'pass';
    await scene.export();

    expect(await scene.eraseDiary()).toEqual([scene.requestsWith('canary'), []]);
  });
});

it.each(['jsonl', 'jsonl.gz', 'parquet'] as const)(
  '4. a bucket refuses a late %s object whose rows have all been withheld since, and a backfill sends them once',
  async (format) => {
    const scene = sceneOf(await weir.tenant());
    const store = await bucketBehindProxy(scene, 'store');
    closers.push(store.close);
    const receiver = objectReceiver(store, format);
    await scene.addSink(receiver.options);
    const accept = store.proxy.refuse(({ method }) => method === 'PUT');
    await scene.post(row(DIARY, 'canary'));
    await scene.api.call('POST', '/v1/exports');
    const { path, headers, body } = store.proxy.attempts.findLast(({ method }) => method === 'PUT')!;
    await scene.restrict(DIARY);
    accept();
    await scene.export();

    const { host: _host, connection: _connection, ...signed } = headers;
    const late = await fetch(store.proxy.url + path, { method: 'PUT', headers: signed as never, body });
    expect(late.status).toBe(412);
    expect(await receiver.rows()).toEqual([]);

    await scene.lift(DIARY);
    await scene.backfill();
    expect((await receiver.rows()).map(({ text }) => text)).toEqual(['canary']);
    expect(await scene.api.call('POST', '/v1/receipts/verify', {})).toEqual({ checked: 2, failed: [] });
  },
);
