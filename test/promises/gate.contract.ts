import { deliveredLines } from '../support';
import { DIARY, type Mode, newScene, row, type Scene, WORK } from './scene';

export function describeGate(mode: Mode) {
  let scene: Scene;
  const eachWithScene = () => beforeEach(async () => void (scene = await newScene(mode)));

  describe('1. one gate', () => {
    eachWithScene();

    it('splits by row a session that moves between a work and a private directory', async () => {
      await scene.restrict(DIARY);
      await scene.post(row(WORK, 'one'), row(DIARY, 'canary'), row(WORK, 'two'));
      await scene.post(row(`${DIARY}/2026`, 'canary below'), row(`${DIARY}-app`, 'three'));
      await scene.addSink();
      await scene.export();
      expect(scene.texts()).toEqual(['one', 'two', 'three']);
      expect(await scene.status()).toMatchObject({ rows: 3, withheld: 2, withheldBy: { directory: 2 } });
    });

    it('holds for every sink, in the background, on request and in a backfill', async () => {
      await scene.restrict(DIARY);
      await scene.addSink();
      await scene.post(row(DIARY, 'canary'), row(WORK, 'canary read', { paths: [`${DIARY}/a.md`] }));
      await scene.post(row(WORK, 'canary repeated'), row(WORK, 'control', { session: 'other' }));
      await scene.caughtUp();
      await scene.addSink({ only: ['/home/ada'] }, 'later');
      await scene.export();
      expect(await scene.backfill()).toMatchObject({ rows: 0, failed: [] });
      await scene.expectExactly(['control']);
      expect(deliveredLines(scene.target('later'))).toEqual(deliveredLines(scene.target('archive')));
    });

    it('narrows one sink to its directories and sources, and no other sink', async () => {
      await scene.post(row(WORK, 'both'), row('/srv', 'elsewhere'), row(WORK, 'other', { source: 'other' }));
      await scene.addSink();
      await scene.addSink({ only: [WORK], sources: ['test'] }, 'narrow');
      await scene.export();
      await scene.expectExactly(['both'], 'narrow');
      await scene.expectExactly(['both', 'elsewhere', 'other']);
    });
  });

  describe('2. verdicts are derived at export time', () => {
    eachWithScene();

    it.each([
      ['directory', DIARY, 'local-only'],
      ['directory', DIARY, 'ignore'],
      ['source', 'notes', 'local-only'],
      ['session', 'evening', 'local-only'],
    ])('withholds the backlog under a later rule: %s %s %s', async (kind, target, privacyClass) => {
      await scene.addSink({ paused: true });
      await scene.post(row(DIARY, 'canary', { source: 'notes', session: 'evening' }), row(WORK, 'control'));
      await scene.restrict(target, privacyClass, kind);
      expect(await scene.api.call('GET', '/v1/sinks/archive/preview')).toMatchObject({
        rows: 1,
        withheld: 1,
      });
      await scene.resume();
      await scene.export();
      await scene.expectExactly(['control']);
    });

    it('sends rows that were recorded under a rule, once it is lifted before they are passed', async () => {
      await scene.restrict(DIARY);
      await scene.post(row(DIARY, 'released'));
      await scene.lift(DIARY);
      await scene.addSink();
      await scene.export();
      await scene.expectExactly(['released']);
    });
  });

  describe('3. drop, but advance', () => {
    eachWithScene();

    it('advances past a withheld tail, and resends nothing when the rule is lifted', async () => {
      await scene.restrict(DIARY);
      await scene.addSink();
      await scene.post(row(WORK, 'before'));
      await scene.export();
      await scene.post(row(DIARY, 'canary'));
      await scene.export();
      expect(await scene.status()).toMatchObject({ state: 'caught-up', backlog: 0, withheld: 1 });
      expect(await scene.api.call('GET', '/v1/receipts')).toHaveLength(1);

      expect(await scene.lift(DIARY)).toMatchObject({ loosened: true });
      await scene.post(row(DIARY, 'after'));
      await scene.export();
      await scene.expectExactly(['before', 'after']);
    });

    async function withhold(...rows: ReturnType<typeof row>[]) {
      await scene.restrict('/private');
      await scene.post(row(WORK, 'control'), ...rows);
      await scene.addSink();
      await scene.export();
      await scene.lift('/private');
    }

    it('backfills by directory, then by session, then the rest, each row once', async () => {
      await withhold(
        row('/private/a/deep', 'a'),
        row('/private/ab', 'ab'),
        row('/private/b', 'b', { session: 'other' }),
        row('/private/kept', 'canary'),
      );
      await scene.restrict('/private/kept');
      const backfill = (...scope: string[]) => scene.weir.json('sink', 'backfill', 'archive', ...scope);

      expect(await backfill('--dir', '/private/a')).toMatchObject({ rows: 1 });
      await scene.expectExactly(['control', 'a']);
      expect(await backfill('--session', 'other')).toMatchObject({ rows: 1 });
      await scene.expectExactly(['control', 'a', 'b']);
      expect(await backfill()).toMatchObject({ rows: 1, withheld: 1 });
      expect(await backfill()).toMatchObject({ rows: 0, withheld: 1 });
      await scene.expectExactly(['control', 'a', 'b', 'ab']);
      expect(await scene.status()).toMatchObject({ rows: 4, withheld: 1 });
    });

    it('backfills once when asked several times at once, over more than a page of segments', async () => {
      const texts = Array.from({ length: 1100 }, (_, at) => `row ${at}`);
      await withhold(...texts.map((text) => row('/private', text, { session: text })));
      const results = await Promise.all([scene.backfill(), scene.backfill(), scene.backfill()]);
      expect(results.reduce((sum, { rows }) => sum + rows, 0)).toBe(texts.length);
      await scene.expectExactly(['control', ...texts]);
    });
  });
}
