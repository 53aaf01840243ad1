import { hash } from 'node:crypto';
import { DIARY, row, sceneOf, WORK } from '../promises/scene';
import { type Deployment, eventually } from '../support';
import type { Hold, Receiver, Subject } from './receivers/receiver';

/** What the contract needs from a mode. */
export interface Stage {
  readonly deployment: Deployment;
  /** Lets the workspace's deliveries arrive, and keeps them from being committed. */
  holdCommits(scene: Scene): Promise<Hold>;
  /** kill -9, and a new process. */
  crashExporter(): Promise<void>;
}

type Scene = Awaited<ReturnType<typeof newScene>>;

const sinkOf = ({ name }: Subject) => name.replace(/\W/g, '-');

/** One workspace, with a paused sink of every subject. */
async function newScene(stage: Stage, subjects: Subject[]) {
  const scene = sceneOf(await stage.deployment.tenant());
  const receivers = new Map<string, Receiver>();
  for (const subject of subjects) {
    const receiver = await subject.receiver(scene, sinkOf(subject));
    receivers.set(sinkOf(subject), receiver);
    await scene.addSink({ ...receiver.options, sources: ['test'], paused: true }, sinkOf(subject));
  }
  const eachSink = (work: (sink: string) => Promise<unknown>) => Promise.all([...receivers.keys()].map(work));
  return {
    ...scene,
    receivers,
    eachSink,
    setAll: (to: 'pause' | 'resume') => eachSink((sink) => scene.api.call('POST', `/v1/sinks/${sink}/${to}`)),
    async close() {
      await eachSink((sink) => scene.api.call('DELETE', `/v1/sinks/${sink}`));
      for (const receiver of receivers.values()) await receiver.close();
    },
  };
}

function viewOf(scene: Scene, subject: Subject) {
  const sink = sinkOf(subject);
  const receiver = scene.receivers.get(sink)!;
  const receipts = () => scene.api.call('GET', `/v1/receipts?sink=${sink}`);
  return {
    receiver,
    receipts,
    status: () => scene.status(sink),
    export: async () => expect((await scene.api.call('POST', '/v1/exports', { sink })).failed).toEqual([]),

    /** These rows arrived and nothing private did. Each delivery has a receipt that describes its bytes. */
    async expectDelivered(texts: string[], { mayRepeat = false } = {}) {
      const once = (all: string[]) => (mayRepeat ? [...new Set(all)] : all).sort();
      const rows = await receiver.rows();
      expect(once(rows.map(({ text }) => text))).toEqual(texts.toSorted());
      // A row that came twice did so under one id.
      expect(new Set(rows.map(({ id }) => id)).size).toBe(texts.length);
      const everything = await receiver.everything();
      expect(everything).toContain(texts[0]);
      expect(everything).not.toContain('canary');

      const kept = await receipts();
      const arrived = (await receiver.arrivals(kept)).map(({ key, bytes }) => {
        const contentHash = `sha256:${hash('sha256', bytes)}`;
        const receipt = kept.find((one) =>
          key === undefined ? one.contentHash === contentHash : [one.location, one.exportId].includes(key),
        );
        return `${receipt?.exportId} ${contentHash} ${bytes.length}`;
      });
      expect(once(arrived)).toEqual(
        kept.map((one) => `${one.exportId} ${one.contentHash} ${one.byteCount}`).sort(),
      );
      expect(kept.reduce((sum, { rows }) => sum + rows, 0)).toBe(texts.length);
      const verified = await scene.api.call('POST', '/v1/receipts/verify', { sink });
      // Only what can be read back is exactly once.
      expect(verified).toMatchObject({ checked: subject.isExactlyOnce ? kept.length : 0, failed: [] });
    },
  };
}

/** What every sink promises, in every format, through the HTTP API alone. */
export function describeSinkContract(stage: Stage, subjects: Subject[]) {
  let scene: Scene;
  const story = (name: string, begin: () => Promise<unknown>, tests: () => void) =>
    describe(name, () => {
      beforeAll(async () => {
        scene = await newScene(stage, subjects);
        await begin();
      });
      afterAll(() => scene.close());
      tests();
    });
  const forEachSink = (test: (view: ReturnType<typeof viewOf>, subject: Subject) => Promise<void>) =>
    it.each(subjects)('$name', (subject) => test(viewOf(scene, subject), subject));

  story(
    'objects that are lost or changed',
    async () => {
      await Promise.all([scene.restrict(DIARY), scene.restrict('/before')]);
      const texts = {
        [WORK]: 'work',
        [DIARY]: 'canary then',
        '/before': 'backfilled',
        '/later': 'later',
        '/gone': 'gone',
      };
      await scene.post(...Object.entries(texts).map(([cwd, text]) => row(cwd, text, { session: cwd })));
      await scene.setAll('resume');
      await scene.api.call('POST', '/v1/exports');
      await scene.lift('/before');
      await scene.eachSink((sink) => scene.api.call('POST', `/v1/sinks/${sink}/backfill`, {}));
      await Promise.all([scene.lift(DIARY), scene.restrict('/later')]);
      await scene.api.call('POST', '/v1/erasures', { kind: 'directory', target: '/gone' });
    },
    () =>
      forEachSink(async (view, subject) => {
        const sink = sinkOf(subject);
        const call = (path: string, body = {}) =>
          scene.api.call('POST', `/v1/receipts/${path}`, { sink, ...body });
        const before = await view.receipts();
        const backfill = before.find(({ location }) => location.includes('backfill'));
        expect(backfill).toMatchObject({ rows: 1, withheld: 0 });
        if (!subject.isExactlyOnce)
          return expect(await call('repair')).toMatchObject({ checked: 0, unread: [sink] });

        for (const { location } of before)
          await view.receiver.damage!(location, location === backfill.location ? 'changed' : undefined);
        expect((await call('verify')).failed).toHaveLength(before.length);
        const repaired = await call('repair');
        expect(repaired).toMatchObject({ rows: 2, withheld: 1, gone: 1, failed: [] });
        expect(repaired.setAside).toEqual([
          { sink, location: backfill.location, keptAt: expect.stringMatching(/^damaged/) },
        ]);
        expect(await view.receiver.everything()).toContain(`${repaired.setAside[0].keptAt}changed`);
        await view.expectDelivered(['work', 'backfilled']);
        const after = await view.receipts();
        expect(after).toContainEqual(backfill);
        const leftOut = (why: string) => after.reduce((sum, one) => sum + (one.repaired?.[why] ?? 0), 0);
        expect([leftOut('withheld'), leftOut('gone')]).toEqual([1, 1]);
        expect(await view.status()).toMatchObject({ state: 'caught-up', rows: 2, withheld: 2 });
        expect(await call('repair')).toMatchObject({ checked: after.length, receipts: [], rebuilt: [] });
      }),
  );

  const ALLOWED = ['work', 'naïve 雪 😀 "quoted" \\ \n \u2028 \0', 'last'];

  story(
    'a rule on the backlog',
    async () => {
      await scene.post(
        row(WORK, ALLOWED[0]),
        row(DIARY, 'canary'),
        row(WORK, 'canary that was read', { session: 'reader', paths: [`${DIARY}/today.md`] }),
        row(WORK, 'canary that repeats it', { session: 'reader' }),
        row(WORK, ALLOWED[1]),
        row(WORK, 'canary of another source', { source: 'other' }),
        row(WORK, ALLOWED[2]),
      );
      await scene.restrict(DIARY);
      await scene.setAll('resume');
    },
    () => {
      describe('the gate holds back what is private, and receipts describe the rest', () => {
        forEachSink(async (sink) => {
          await sink.export();
          await sink.expectDelivered(ALLOWED);
        });
      });

      describe('drop, but advance: a withheld tail is passed, and stays behind when its rule is lifted', () => {
        beforeAll(async () => {
          await scene.post(row(DIARY, 'canary at the end'), row(DIARY, 'canary', { session: 'private' }));
          await scene.api.call('POST', '/v1/exports');
          await scene.lift(DIARY);
          await scene.post(row(DIARY, 'no longer private'));
        });
        forEachSink(async (sink) => {
          await sink.export();
          expect(await sink.status()).toMatchObject({ state: 'caught-up', backlog: 0, rows: 4, withheld: 6 });
          await sink.expectDelivered([...ALLOWED, 'no longer private']);
        });
      });
    },
  );

  story(
    'a rule change between retries: the retry leaves the covered row out, as a new delivery',
    async () => {
      const repairs = await Promise.all([...scene.receivers.values()].map((one) => one.refuse()));
      await scene.post(row(WORK, 'work'), row(DIARY, 'canary'));
      await scene.setAll('resume');
      await scene.eachSink((sink) =>
        eventually(async () =>
          expect(await scene.status(sink)).toMatchObject({ name: sink, state: 'waiting', rows: 0 }),
        ),
      );
      await scene.restrict(DIARY);
      for (const repair of repairs) await repair();
    },
    () =>
      forEachSink(async (sink) => {
        await eventually(sink.export);
        await sink.expectDelivered(['work']);
        const [receipt] = await sink.receipts();
        expect(receipt).toMatchObject({ rows: 1, withheld: 1 });
        const keys = sink.receiver.attemptedKeys?.();
        if (keys) expect([...new Set(keys)]).toEqual([expect.any(String), receipt.exportId]);
      }),
  );

  story(
    'a crash between delivery and commit: each row is there once, or again under the same ids',
    async () => {
      await scene.restrict(DIARY);
      await scene.post(row(WORK, 'before'), row(DIARY, 'canary'));
      const hold = await stage.holdCommits(scene);
      await scene.setAll('resume');
      await hold.reached();
      // Keeps the new process from retrying before there are more rows.
      await scene.setAll('pause');
      await stage.crashExporter();
      await hold.release();
      await stage.deployment.answering();

      expect(await scene.api.call('GET', '/v1/receipts')).toEqual([]);
      for (const receiver of scene.receivers.values())
        expect(await receiver.everything()).toContain('before');
      await scene.post(row(WORK, 'after'));
      await scene.setAll('resume');
    },
    () =>
      forEachSink(async (sink, { isExactlyOnce }) => {
        await sink.export();
        await sink.expectDelivered(['before', 'after'], { mayRepeat: !isExactlyOnce });
      }),
  );
}
