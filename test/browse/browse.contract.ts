import { newTeam, type Stage } from '../controls/stage';
import { DIARY, row, WORK } from '../promises/scene';
import { describeSessions } from './sessions.contract';

export function describeBrowsing(stage: Stage) {
  describeSessions(stage);

  describe('directories', () => {
    it('gives each its counts, class and cause, for inner nodes and bare rules too, to an admin alone', async () => {
      const { api, post, restrict } = await newTeam(stage);
      await post(
        row(WORK, 'a', { session: 'one' }),
        row(`${WORK}/`, 'b', { session: 'two', paths: [`${DIARY}/monday`] }),
        row(DIARY, 'c'),
        { data: 'd' },
      );
      const list = async () => {
        const { directories } = await api.call('GET', '/v1/directories');
        return directories.map((one) => [
          one.directory?.replace(/\/$/, ''),
          one.class,
          one.rule,
          one.rows,
          one.withheldBy,
        ]);
      };
      expect(await list()).toContainEqual([DIARY, 'full', null, 1, {}]);

      await restrict(DIARY);
      await restrict('/home/bob', 'ignore');
      expect(await list()).toEqual([
        ['/home', 'full', null, 0, {}],
        ['/home/ada', 'full', null, 0, {}],
        [DIARY, 'local-only', 'local-only', 1, { directory: 1 }],
        [WORK, 'full', null, 2, { 'touched-path': 1 }],
        ['/home/bob', 'ignore', 'ignore', 0, {}],
        [undefined, 'full', null, 1, {}],
      ]);
      const { token } = await api.call('POST', '/v1/tokens', { role: 'read' });
      const refused = await api.request('GET', '/v1/directories', undefined, {
        authorization: `Bearer ${token}`,
      });
      expect(refused.status).toBe(403);
    });
  });

  describe('a preview that is asked for again', () => {
    it('follows new rows, rules, erasures and exports, and foretells the export', async () => {
      const team = await newTeam(stage);
      const { api, post } = team;
      await team.addSink({ paused: true });
      const counts = async () => {
        const { rows, withheld } = await api.call('GET', '/v1/sinks/archive/preview');
        return [rows, withheld];
      };
      await post(row(WORK, 'a', { session: 'one' }));
      expect(await counts()).toEqual([1, 0]);
      await post(row(WORK, 'b', { session: 'one', paths: [`${DIARY}/monday`] }));
      expect(await counts()).toEqual([2, 0]);
      await team.restrict(DIARY);
      expect(await counts()).toEqual([1, 1]);
      await post(row(WORK, 'c', { session: 'two' }), row(`${DIARY}/2026`, 'd', { session: 'three' }));
      expect(await counts()).toEqual([2, 2]);
      await api.call('POST', '/v1/erasures', { kind: 'session', target: 'two' });
      expect(await counts()).toEqual([1, 2]);

      await team.resume();
      await team.export();
      expect(await team.status()).toMatchObject({ rows: 1, withheld: 2 });
      await team.pause();
      await post(row(WORK, 'e', { session: 'one' }), row(WORK, 'f', { session: 'four' }));
      expect(await counts()).toEqual([1, 1]);
    });
  });

  describe('deliveries and receipts', () => {
    it('count wholly withheld batches, add up to the status, and page without gaps', async () => {
      const team = await newTeam(stage);
      const { api, post } = team;
      await team.restrict(DIARY);
      await team.addSink({ flushSeconds: 3600 });
      for (const rows of [[row(DIARY, 'a')], [row(WORK, 'b'), row(DIARY, 'c')], [row(WORK, 'd')]]) {
        await post(...rows);
        await team.export();
      }
      await api.call('POST', `/v1/runs/${await team.finishedRun({ cwd: WORK })}/exports`, {
        sink: 'archive',
      });
      await team.export();

      const { bucket, sinks } = await api.call('GET', '/v1/deliveries');
      const total = (name) => sinks[0].points.reduce((sum, point) => sum + point[name], 0);
      expect([bucket, total('rows'), total('withheld')]).toEqual(['minute', 8, 2]);
      expect(total('bytes')).toBe((await team.status()).bytes);
      expect((await api.call('GET', '/v1/deliveries?since=2020-01-01')).bucket).toBe('day');
      expect((await api.call('GET', '/v1/deliveries?since=2999-01-01')).sinks).toEqual([
        { sink: 'archive', points: [] },
      ]);

      const all = await api.call('GET', '/v1/receipts');
      const newest = await api.call('GET', '/v1/receipts?limit=2');
      const older = await api.call('GET', `/v1/receipts?before=${newest[0].exportId}`);
      expect([all.length, newest.length]).toEqual([4, 2]);
      expect([...older, ...newest]).toEqual(all);
      expect(await api.call('GET', `/v1/receipts?before=${all[0].exportId}`)).toEqual([]);
      expect((await api.request('GET', '/v1/receipts?before=nothing')).body.code).toBe('receipt-not-found');
    });
  });

  describe("an episode's steps", () => {
    it('come in pages with their rewards, apart from those of another episode, unless the run is private', async () => {
      const team = await newTeam(stage);
      const { api } = team;
      const run = await team.openRun({ cwd: DIARY });
      const other = await api.call('POST', `/v1/runs/${run.id}/episodes`, {});
      const record = (steps) =>
        api.request('POST', `/v1/episodes/${run.episode}/steps`, steps, { 'weir-authority': run.authority });
      await record(
        [2, 3, 4].map((step) => ({ executionId: step, observation: step, reward: step === 3 ? null : step })),
      );
      await team.step({ episode: other.id, authority: other.authority }, 'elsewhere');
      await record({ executionId: 5, observation: 5, reward: 0 });
      await api.call('POST', `/v1/episodes/${run.episode}/end`, { reward: 100 });
      const path = `/v1/runs/${run.id}/episodes/${other.number - 1}`;

      const first = await api.call('GET', `${path}/steps?limit=2`);
      const rest = await api.call('GET', `${path}/steps?limit=3&cursor=${first.next}`);
      const steps = [...first.steps, ...rest.steps];
      expect(
        steps.map(({ step, reward, line }) => [step, reward, JSON.parse(line).data.observation]),
      ).toEqual([
        [1, 1, 'seen at first'],
        [2, 2, 2],
        [3, null, 3],
        [4, 4, 4],
        [5, 0, 5],
      ]);
      expect(rest.next).toBeNull();
      expect(await api.call('GET', `${path}/rewards?points=3`)).toEqual({
        stepsPerPoint: 2,
        points: [
          { step: 2, reward: 1.5, total: 3 },
          { step: 4, reward: 4, total: 7 },
          { step: 5, reward: 0, total: 7 },
        ],
      });
      expect((await api.request('GET', `/v1/runs/${run.id}/episodes/9/steps`)).body.code).toBe(
        'episode-not-found',
      );
      expect((await api.call('GET', '/v1/sessions')).sessions).toEqual([]);

      await team.restrict(DIARY);
      for (const part of ['steps', 'rewards']) {
        expect((await api.request('GET', `${path}/${part}`)).body.code).toBe('run-withheld');
        expect((await api.request('GET', `${path}/${part}?includeLocalOnly=true`)).status).toBe(200);
      }
    });
  });
}
