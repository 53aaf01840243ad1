import { hash, randomUUID } from 'node:crypto';
import { DIARY, type Mode, WORK } from '../promises/scene';
import { dataOf, deliveredRows, deliveredText, eventually } from '../support';
import { answerOf, type Lab, newLab, SECRET, step } from './recording.fixture';

const MIB = 1024 * 1024;
const UNKNOWN = `sha256:${'0'.repeat(64)}`;
const upTo = (last: number) => Array.from({ length: last }, (_, at) => at + 1);

export function describeRecording(mode: Mode) {
  let lab: Lab;
  const post = (path: string, body?: unknown) => lab.api.request('POST', path, body);
  const show = (run: string) => lab.api.call('GET', `/v1/runs/${run}`);

  describe('recording a run', () => {
    beforeEach(async () => void (lab = await newLab(mode)));

    it('addresses content by its canonical JSON, and answers alike whoever published it first', async () => {
      const name = randomUUID();
      const canonical = `{"content":{"a":1000,"é":[1]},"name":"${name}","version":"1"}`;
      const first = await post(
        '/v1/packs',
        `{"version":"1", "name":"${name}","content":{"\\u00e9":[1.0],"a":1e3}}`,
      );
      expect(first.body).toEqual({ digest: `sha256:${hash('sha256', canonical)}` });
      const again = await (await newLab(mode)).api.request('POST', '/v1/packs', canonical);
      expect([again.status, again.text]).toEqual([first.status, first.text]);

      const manifest = { name, version: '1', packs: [first.body.digest, UNKNOWN], spec: {} };
      expect(answerOf(await post('/v1/manifests', manifest))).toEqual([422, 'unknown-pack']);
      expect(answerOf(await post('/v1/runs', { manifest: UNKNOWN }))).toEqual([422, 'unknown-manifest']);
      expect(answerOf(await post('/v1/packs', '{"name":"a","version":1,"content":1e999}'))).toEqual([
        400,
        'invalid-request',
      ]);
    });

    it('delivers it as rows that describe themselves, and sums it up', async () => {
      await lab.addSink();
      const { id: run } = await lab.startRun({ cwd: WORK, agent: 'walker', metadata: { model: 'm1' } });
      const episode = await lab.startEpisode({ task: { id: 'maze-1', size: 3 }, seed: 7 }, run);
      expect((await episode.send(step('a', { action: 'left', tokens: { input: 5 } }))).body).toEqual({
        step: 1,
      });
      expect((await episode.send([step('b', { reward: 0.5 })])).body).toEqual([{ step: 2 }]);
      await lab.api.call('POST', `/v1/episodes/${episode.id}/end`, { outcome: 'out', reward: 1 });
      await lab.startEpisode({}, run);
      await lab.api.call('POST', `/v1/runs/${run}/end`, { outcome: { passed: 1 } });
      await lab.export();

      const rows = deliveredRows(lab.target('archive'));
      for (const row of rows) expect(row).toMatchObject({ source: 'agentenv', session: run, cwd: WORK });
      const about = { run, episode: episode.id, number: 1, task: 'maze-1', agent: 'walker', model: 'm1' };
      expect(rows.map(({ type, data }) => [type, data])).toMatchObject([
        ['run', { event: 'started', manifest: lab.manifest, metadata: { model: 'm1' } }],
        ['episode', { event: 'started', ...about, seed: 7, taskDetail: { size: 3 } }],
        ['observation', { ...about, step: 1, action: 'left', observation: 'a', tokens: { input: 5 } }],
        ['observation', { ...about, step: 2, executionId: 'b' }],
        ['reward', { ...about, step: 2, reward: 0.5 }],
        ['reward', { ...about, step: null, reward: 1 }],
        ['episode', { event: 'ended', steps: 2, totalReward: 1.5, outcome: 'out' }],
        ['episode', { event: 'started', number: 2, task: null }],
        ['run', { event: 'ended', outcome: { passed: 1 } }],
      ]);
      expect(await show(run)).toMatchObject({
        ...{ state: 'ended', episodeCount: 2, steps: 2, outcome: { passed: 1 } },
        ...{ meanReward: 0.75, scored: 1, errored: 1 },
        episodes: [
          { state: 'ended', task: 'maze-1', seed: 7, steps: 2, reward: 1.5, outcome: 'out' },
          { state: 'abandoned', steps: 0, reward: null },
        ],
      });
    });

    it('counts an episode that ends with no reward as 0, and one that is running not at all', async () => {
      const { id: run } = await lab.startRun();
      const episodes = await Promise.all(upTo(5).map(() => lab.startEpisode({}, run)));
      expect(await show(run)).toMatchObject({ meanReward: null, scored: 0, errored: 0 });
      for (const { id } of episodes.slice(0, 3))
        await post(`/v1/episodes/${id}/end`, { outcome: 'time-out' });
      expect(await show(run)).toMatchObject({ meanReward: 0, scored: 0, errored: 3 });
      await post(`/v1/episodes/${episodes[3].id}/end`, { reward: 1 });
      expect(await lab.api.call('GET', '/v1/runs')).toMatchObject([
        { meanReward: 0.25, scored: 1, errored: 3 },
      ]);
      expect((await lab.weir.run('run', 'show', run)).stdout).toContain(
        '0.25 on average (1 scored, 3 errored',
      );
    });

    it('keeps a payload as it was spelt, on one line', async () => {
      const episode = await lab.startEpisode('{"seed":18446744073709551615}');
      const spelt = '{"z":12345678901234567890, "1":1.50,"é":"\\u0000\\ud800 ],\\""}';
      await episode.send(
        `[{\n "observation": ${spelt},\n "executionId": 1, "action": [\r\n  1\n ], "reward": 1.0}]`,
      );
      const [, started, observed, rewarded] = (await lab.lines()).map(dataOf);
      expect(started).toContain('"seed":18446744073709551615');
      expect(observed).toContain(`"action":[1],"observation":${spelt}}`);
      expect(rewarded).toContain('"reward":1.0}');
      expect((await show(episode.run)).episodes[0].seed).toBe('18446744073709551615');
    });

    it('gives a repeated executionId its first step, within an array and at the same time', async () => {
      const { send, run } = await lab.startEpisode();
      const replies = await Promise.all(upTo(12).map(() => send([step('a'), step('b'), step('a')])));
      for (const { body } of replies) expect(body).toEqual([{ step: 1 }, { step: 2 }, { step: 1 }]);
      expect((await send(step('b', { observation: 'other', reward: 9 }))).body).toEqual({ step: 2 });
      expect((await (await lab.startEpisode({}, run)).send(step('b'))).body).toEqual({ step: 1 });
      expect((await lab.rows('observation')).map(({ data }) => data.observation)).toEqual(['a', 'b', 'b']);
      expect(await lab.rows('reward')).toEqual([]);
    });

    it('numbers the steps of 64 concurrent episodes in order, with no gap', async () => {
      const { id: run } = await lab.startRun();
      const episodes = await Promise.all(upTo(64).map(() => lab.startEpisode({}, run)));
      await Promise.all(
        episodes.map(async ({ send }) => {
          for (const at of upTo(3))
            expect((await send(step(`s${at}`, { reward: at }))).body).toEqual({ step: at });
        }),
      );
      const observed = await lab.rows('observation');
      for (const { id } of episodes)
        expect(observed.filter(({ data }) => data.episode === id).map(({ data }) => data.step)).toEqual(
          upTo(3),
        );
      expect((await show(run)).episodes).toMatchObject(
        upTo(64).map((number) => ({ number, steps: 3, reward: 6 })),
      );
    });

    it('refuses a late, unauthorised or malformed step, and stores nothing', async () => {
      const [open, ended, orphan] = [
        await lab.startEpisode(),
        await lab.startEpisode(),
        await lab.startEpisode(),
      ];
      const brief = await lab.startEpisode({ authoritySeconds: 0.05 });
      await post(`/v1/episodes/${ended.id}/end`);
      await post(`/v1/runs/${orphan.run}/end`);
      await eventually(async () => expect((await show(brief.run)).episodes[0].state).toBe('abandoned'));
      const before = await lab.lines();

      const refusals = [
        [ended.send(step('a')), 409, 'episode-ended'],
        [orphan.send(step('a')), 409, 'run-ended'],
        [brief.send(step('a')), 403, 'authority-expired'],
        [open.send(step('a'), { 'weir-authority': brief.authority }), 403, 'invalid-authority'],
        [post(`/v1/episodes/${open.id}/steps`, step('a')), 403, 'invalid-authority'],
        [open.send([step('a'), { executionId: 'b' }]), 400, 'invalid-request'],
        [open.send(step('a', { reward: 'high' })), 400, 'invalid-request'],
        [open.send(step('a', { rewards: 1 })), 400, 'invalid-request'],
        [open.send('{"executionId":"a","observation":NaN}'), 400, 'invalid-body'],
        [open.send(Buffer.from('{"executionId":"a","observation":"\xff"}', 'latin1')), 400, 'invalid-body'],
        [post(`/v1/episodes/${ended.id}/end`), 409, 'episode-ended'],
        [post(`/v1/runs/${orphan.run}/episodes`), 409, 'run-ended'],
        [post('/v1/runs', { manifest: lab.manifest, cwd: 'relative' }), 400, 'invalid-request'],
      ] as const;
      for (const [reply, ...expected] of refusals) expect(answerOf(await reply)).toEqual(expected);
      expect(await lab.lines()).toEqual(before);
      expect((await open.send(step('a'))).body).toEqual({ step: 1 });
    });

    it("answers for another workspace's run and episode as for ones that never were", async () => {
      const theirs = await newLab(mode);
      const { id, run, authority } = await theirs.startEpisode();
      const ask = async (runId: string, episodeId: string) => {
        const replies = await Promise.all([
          lab.api.request('GET', `/v1/runs/${runId}`),
          ...['episodes', 'end', 'pin', 'unpin'].map((verb) => post(`/v1/runs/${runId}/${verb}`)),
          post(`/v1/episodes/${episodeId}/end`),
          lab.api.request('POST', `/v1/episodes/${episodeId}/steps`, step('a'), {
            'weir-authority': authority,
          }),
        ]);
        return replies.map(({ status, text }) => [status, text]);
      };
      const never = await ask(randomUUID(), randomUUID());
      expect(never.map(([status]) => status)).toEqual(never.map(() => 404));
      expect([await ask(run, id), await ask('%00', '%00')]).toEqual([never, never]);
      expect(await theirs.rows()).toHaveLength(2);
    });

    it('takes an observation up to the limit of a row, and names the limit past it', async () => {
      const { send } = await lab.startEpisode();
      const limit = 64 * MIB - 16 * 1024;
      const sized = (bytes: number) => `{"executionId":1,"observation":"${'x'.repeat(bytes - 2)}"}`;
      expect((await send(sized(limit + 1))).body.detail).toContain('64 MiB');
      expect((await send(sized(limit))).body).toEqual({ step: 1 });
      expect((await lab.rows('observation')).map(({ data }) => data.observation.length)).toEqual([limit - 2]);
    });
  });

  describe("a run's privacy", () => {
    beforeEach(async () => void (lab = await newLab(mode)));

    async function play(text: string, more = {}) {
      const { id: run } = await lab.startRun({ name: text, agent: text, metadata: { text }, ...more });
      const episode = await lab.startEpisode({ task: text, model: text, seed: text }, run);
      await episode.send(step(text, { action: `sent ${episode.authority}` }), { 'idempotency-key': text });
      await lab.api.call('POST', `/v1/episodes/${episode.id}/end`, { outcome: text });
      await lab.api.call('POST', `/v1/runs/${run}/end`, { outcome: text });
      return episode;
    }

    it('redacts secrets and its own authority, and keeps no text in the clear', async () => {
      const canary = `canary-${randomUUID()}`;
      const { run, authority } = await play(`${canary} ${SECRET}`, { cwd: `/${canary}` });
      const shown = [...(await lab.lines()), JSON.stringify(await show(run))];
      for (const text of shown) expect(text).toContain(`${canary} [redacted:github-token]`);
      expect(shown.join()).not.toMatch(new RegExp(`${SECRET}|${authority}`));

      const stored = await mode.stored();
      expect(stored.some((bytes) => bytes.includes(run))).toBe(true);
      // Questions to the policy service name directories, and their topics are kept for minutes.
      const leaks = stored.filter(
        (bytes) => bytes.includes(`${canary} `) || bytes.includes(authority.slice(5)),
      );
      expect(leaks).toHaveLength(0);
    });

    it('keeps a local-only run from sinks, and from readers who do not ask', async () => {
      await lab.addSink();
      await lab.restrict(DIARY);
      const [hidden, open] = [await play('canary', { cwd: DIARY }), await play('control', { cwd: WORK })];
      await lab.export();
      expect(deliveredText(lab.target('archive'))).toContain('control');
      expect(deliveredText(lab.target('archive'))).not.toContain('canary');

      const list = async (query: string, api = lab.api) => {
        const { body, headers } = await api.request('GET', `/v1/runs?${query}`);
        return [body.map(({ id }) => id), headers.get('weir-withheld')];
      };
      const reader = await lab.as('read', 'bo');
      expect(await list('')).toEqual([[open.run], '1']);
      expect([await list('task=canary'), await list('task=none')]).toEqual([
        [[], '1'],
        [[], '1'],
      ]);
      expect(await list(`from=${DIARY}`, reader)).toEqual([[open.run], '1']);
      for (const query of ['includeLocalOnly=true', `from=${DIARY}`])
        expect(await list(query)).toEqual([[open.run, hidden.run], '0']);
      expect(answerOf(await lab.api.request('GET', `/v1/runs/${hidden.run}`))).toEqual([403, 'run-withheld']);
      expect((await show(`${hidden.run}?includeLocalOnly=true`)).name).toBe('canary');
      expect(answerOf(await reader.request('GET', '/v1/runs?includeLocalOnly=true'))).toEqual([
        403,
        'forbidden',
      ]);
    });

    it('records nothing of an ignored run and says so, but lets it end', async () => {
      const episode = await lab.startEpisode({}, (await lab.startRun({ cwd: DIARY })).id);
      await lab.restrict(DIARY, 'ignore');
      for (const reply of [
        await post('/v1/runs', { manifest: lab.manifest, cwd: DIARY, name: 'canary' }),
        await post(`/v1/runs/${episode.run}/episodes`, { task: 'canary' }),
        await episode.send(step('canary')),
      ])
        expect(answerOf(reply)).toEqual([409, 'run-ignored']);
      for (const path of [`episodes/${episode.id}`, `runs/${episode.run}`])
        expect((await post(`/v1/${path}/end`, { outcome: 'canary' })).body.ignored).toBe(true);

      await lab.lift(DIARY);
      expect(await lab.rows()).toHaveLength(2);
      expect(await lab.api.call('GET', '/v1/runs')).toHaveLength(1);
      expect(await show(episode.run)).toMatchObject({
        state: 'ended',
        outcome: null,
        episodes: [{ outcome: null }],
      });
    });
  });

  it('lists runs by each filter, and to an ingest token only its own', async () => {
    lab = await newLab(mode);
    const ada = await lab.as('ingest', 'ada');
    const first = await ada.call('POST', '/v1/runs', {
      manifest: lab.manifest,
      name: 'first',
      agent: 'walker',
    });
    await lab.startEpisode({ task: 'maze', model: 'small' }, first.id);
    await lab.api.call('POST', `/v1/runs/${first.id}/pin`);
    const second = await lab.startRun({ name: 'second', model: 'large' });
    await post(`/v1/runs/${second.id}/end`);

    const names = async (query: string, api = lab.api) =>
      (await api.call('GET', `/v1/runs?${query}`)).map(({ name }) => name).join();
    const expected = {
      first: [
        'state=running',
        'actor=ada',
        'agent=walker',
        'model=small',
        'task=maze&agent=walker',
        'pinned=true',
        `until=${second.startedAt}`,
      ],
      second: ['state=ended', 'model=large', 'pinned=false', 'limit=1', `since=${second.startedAt}`],
      'second,first': [`manifest=${lab.manifest}`, 'since=2020-01-01'],
      '': [`manifest=${UNKNOWN}`, 'task=maze&model=large', 'limit=0'],
    };
    for (const [found, queries] of Object.entries(expected))
      for (const query of queries) expect([query, await names(query)]).toEqual([query, found]);

    expect(await names('', ada)).toBe('first');
    expect((await ada.call('GET', `/v1/runs/${first.id}`)).episodes).toHaveLength(1);
    expect(answerOf(await ada.request('GET', `/v1/runs/${second.id}`))).toEqual([404, 'run-not-found']);
    await lab.api.call('POST', `/v1/runs/${first.id}/unpin`);
    expect(await names('pinned=true')).toBe('');
  });
}
