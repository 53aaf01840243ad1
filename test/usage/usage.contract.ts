import { Api, type Deployment, type Tenant } from '../support';
import { at, claudeRows, DIARY, outputs, record, Thread, WORK } from './lines.fixture';

/** Usage of posted rows, in both modes. The deployment needs the test clock. */
export function describeUsage(deployment: () => Deployment) {
  describe('usage', () => {
    let team: Tenant;
    const usage = (query = '') => team.api.call('GET', `/v1/usage?${query}`);
    const by = async (query: string) => outputs(await usage(`by=${query}`));
    const post = (...lines) => team.api.postRows(claudeRows(...lines));
    const restrict = (target: string, privacy = 'local-only', kind = 'directory') =>
      team.api.call('PUT', '/v1/policy/rules', { kind, target, class: privacy });
    beforeEach(async () => void (team = await deployment().tenant()));

    it('gives both clients the same columns, and follows a last record that comes later', async () => {
      expect(await usage()).toEqual([]);
      await post(record('one', 'a', 1));
      await team.api.postRows(new Thread(0).turn().reply(7).rows());
      expect(await by('model')).toEqual({ 'claude-test': 1, 'gpt-test': 7 });

      await post(record('one', 'a', 9));
      expect(await usage('by=model')).toEqual([
        { key: 'claude-test', input: 3, output: 9, cacheRead: 500, cacheWrite: 40 },
        { key: 'gpt-test', input: 40, output: 7, cacheRead: 60, cacheWrite: 0 },
      ]);
    });

    it('neither counts nor names a hidden reply, and says how many rows were withheld', async () => {
      const secretly = { model: 'secret-model' };
      await post(
        record('open', 'a', 1),
        record('secret', 'b', 20, { cwd: DIARY, timestamp: at(9e6) }, secretly),
      );
      await post(record('gone', 'c', 300, { cwd: '/vault' }));
      const thread = new Thread(0).turn('secret-model', DIARY).reply(4000).turn().reply(50_000);
      await team.api.postRows(thread.rows());
      await restrict(DIARY);
      await restrict('/vault', 'ignore');

      expect(await by('day')).toEqual({ '2026-03-01': 50_001 });
      expect(await by('model')).toEqual({ 'claude-test': 1, 'gpt-test': 50_000 });
      expect(await by('dir')).toEqual({ [WORK]: 50_001 });
      expect(await by('session')).toEqual({ open: 1, [thread.id]: 50_000 });
      for (const filter of ['', `dir=${DIARY}`, 'session=secret', 'source=codex']) {
        const withheld = async (route: string) =>
          (await team.api.request('GET', `/v1/${route}?${filter}`)).headers.get('weir-withheld');
        expect(Number(await withheld('usage'))).toBeGreaterThan(0);
        expect(await withheld('usage')).toBe(await withheld('rows'));
      }
      for (const viewer of ['includeLocalOnly=true', `from=${DIARY}`])
        expect(await by(`dir&${viewer}`)).toEqual({ [WORK]: 50_001, [DIARY]: 4020 });

      const { token } = await team.api.call('POST', '/v1/tokens', { role: 'read' });
      const reader = new Api(team.api.url, token);
      expect((await reader.request('GET', '/v1/usage?includeLocalOnly=true')).status).toBe(403);
      expect(outputs(await reader.call('GET', `/v1/usage?by=dir&from=${DIARY}`))).toEqual({ [WORK]: 50_001 });
      for (const route of ['usage', 'rows', 'sessions']) {
        const withheld = async (query: string) =>
          (await reader.request('GET', `/v1/${route}?${query}`)).headers.get('weir-withheld');
        const all = await withheld('');
        expect([await withheld(`dir=${DIARY}`), await withheld('dir=/a/wrong/guess')]).toEqual([all, all]);
      }
    });

    it('gives a copied reply to its original, or to the copy while that is hidden or once it is erased', async () => {
      await post(record('copy', 'a', 5, { forkedFrom: { sessionId: 'elsewhere' } }));
      await post(record('original', 'a', 5, { cwd: DIARY }), record('original', 'b', 60, { cwd: DIARY }));
      expect(await by('session')).toEqual({ original: 65 });
      expect(await usage('session=copy')).toEqual([]);

      await restrict(DIARY);
      expect(await by('session')).toEqual({ copy: 5 });
      await team.api.call('POST', '/v1/erasures', { kind: 'session', target: 'original' });
      expect(await by('session&includeLocalOnly=true')).toEqual({ copy: 5 });
    });

    it('stops counting what is erased from a segment, or expires', async () => {
      await post(record('one', 'a', 1, { cwd: DIARY }), record('one', 'b', 20), record('one', 'c', 300));
      expect(await by('dir')).toEqual({ [DIARY]: 1, [WORK]: 320 });
      await team.api.call('POST', '/v1/erasures', { kind: 'directory', target: DIARY });
      expect(await by('dir&includeLocalOnly=true')).toEqual({ [WORK]: 320 });

      await team.api.call('PUT', '/v1/retention', { class: 'rows', keep: 86_400 });
      await team.api.request('POST', '/v1/retention/apply', { trustClock: true }, { 'test-days-ahead': '2' });
      expect(await usage('includeLocalOnly=true')).toEqual([]);
    });

    it('takes the filters of rows, and places days and dates in the time zone', async () => {
      await post(
        record('one', 'a', 1, { timestamp: '2026-03-01T18:14:59.999Z' }),
        record('one', 'b', 20, { timestamp: '2026-03-01T18:15:00.000Z', cwd: `${WORK}/cart` }),
        record('two', 'c', 300, { timestamp: undefined, cwd: `${WORK}s` }),
      );
      expect(await usage()).toMatchObject([{ key: '2026-03-01', output: 21 }, { key: null }]);
      const nepal = 'day&timeZone=Asia/Kathmandu';
      expect(await by(nepal)).toEqual({ '2026-03-01': 1, '2026-03-02': 20, null: 300 });
      expect(await by(`${nepal}&since=2026-03-02`)).toEqual({ '2026-03-02': 20 });
      expect(await by('session&until=2026-03-01T18:15:00Z')).toEqual({ one: 1 });
      expect(await by(`session&dir=${WORK}`)).toEqual({ one: 21 });
      expect(await by('session&session=two&source=claude-code')).toEqual({ two: 300 });
      expect([await usage('source=codex'), await usage('actor=nobody')]).toEqual([[], []]);
      for (const bad of ['timeZone=Mars/Olympus', 'by=week', 'dir=shop', 'grep=a'])
        expect((await team.api.request('GET', `/v1/usage?${bad}`)).status).toBe(400);
    });
  });
}
