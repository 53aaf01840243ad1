import { randomBytes } from 'node:crypto';
import type { Stage } from '../controls/stage';
import { DIARY, newScene, row, type Scene, WORK } from '../promises/scene';
import { newLab, step } from '../runs/recording.fixture';
import { Api, Cluster } from '../support';
import { alter, drop, flip, harm, wipe } from './parts.fixture';

const HURT = ['hurt 1', 'hurt 2'];
const WHOLE = ['before', 'after'];
const ALL = [...HURT, ...WHOLE];
const hurtRows = HURT.map((text) => row(WORK, text, { session: 'hurt', id: text }));
const mixedRows = [WORK, DIARY].map((cwd) => row(cwd, cwd, { session: 'mixed', id: cwd }));
/** Too large for Kafka, from whose copy a sink would be sent the rows of a damaged body. */
const largeRows = () =>
  hurtRows.map((one) => ({ ...one, data: { ...one.data, more: randomBytes(520_000).toString('hex') } }));
const claude = (session: string, data: object, more = {}) => ({
  source: 'claude-code',
  session,
  cwd: WORK,
  data,
  ...more,
});

interface Case {
  harm: string[];
  /** The sink `earlier` gets the rows before the damage. */
  copy?: object;
  isLarge?: boolean;
  /** Besides the three sessions. */
  prepare?: (scene: Scene) => Promise<unknown>;
}

/** Promise 15. Each case has a workspace with the session `hurt` between two others, and a paused sink `archive`. */
export function describeDamage(stage: Pick<Stage, 'deployment'>) {
  const cases: { of: Case; scene?: Scene }[] = [];
  function test(name: string, of: Case, check: (scene: Scene & ReturnType<typeof toolsOf>) => Promise<void>) {
    const entry: (typeof cases)[number] = { of };
    cases.push(entry);
    it(name, () => check({ ...entry.scene!, ...toolsOf(entry.scene!) }));
  }

  describe('damage', () => {
    beforeAll(async () => {
      for (const entry of cases) {
        const scene = (entry.scene = await newScene(stage));
        await scene.post(row(WORK, 'before', { session: 'before' }));
        await scene.post(...(entry.of.isLarge ? largeRows() : hurtRows));
        await scene.post(row(WORK, 'after', { session: 'after' }));
        await entry.of.prepare?.(scene);
        if (entry.of.copy) await scene.addSink(entry.of.copy, 'earlier').then(scene.export);
        await scene.addSink({ paused: true });
      }
      await harm(
        stage,
        cases.map(({ of, scene }) => [scene!.name, of.harm]),
      );
    });

    test(
      'is named, stops nothing else, and one bit of it is corrected',
      { harm: [flip('segments', 'body', 'hurt')], isLarge: true },
      async (scene) => {
        const { weir, api, texts } = scene;
        const rows = await weir.run('rows', '--grep', 'e');
        expect([rows.status, rows.stdout.trim().split('\n').length]).toEqual([0, 2]);
        expect(rows.stderr).toContain('1 stored part is damaged');
        for (const path of [
          'sessions?grep=after',
          'usage',
          'directories',
          'sinks/archive/preview',
          'status/held',
        ])
          await api.call('GET', `/v1/${path}`);

        await scene.resume();
        const exported = await weir.run('export');
        expect(exported).toMatchObject({
          status: 1,
          stderr: expect.stringMatching(/1 segment \(\d\/\d\).*weir doctor --repair/),
        });
        expect(texts().sort()).toEqual([...WHOLE].sort());
        const status = await weir.run('status');
        expect(status.stdout).toMatch(/archive +waiting +2 /);
        expect(status.stdout).toMatch(/The body of segment \d\/\d \(2 rows\) of session hurt is damaged/);
        const { token } = await api.call('POST', '/v1/tokens', { role: 'read', actor: 'reader' });
        expect(await new Api(api.url, token).call('GET', '/v1/damage')).toMatchObject([
          { part: 'body', session: null },
        ]);

        const doctor = await weir.run('doctor', '--json');
        expect(doctor.status).toBe(1);
        expect(JSON.parse(doctor.stdout).faults).toMatchObject([
          { code: 'damaged-body', session: 'hurt', rows: 2, remedy: 'weir doctor --repair' },
          { code: 'damaged-rows', remedy: 'weir doctor --repair' },
        ]);
        expect(await weir.json('doctor', '--repair')).toMatchObject({
          faults: [],
          repaired: [expect.stringContaining('correcting'), expect.stringContaining('archive')],
        });
        await scene.expectExactly(ALL);
        expect(await scene.status()).toMatchObject({ state: 'caught-up', rows: 4, withheld: 0 });
      },
    );

    for (const [part, statement] of Object.entries({
      key: flip('segments', 'wrapped_key', 'hurt'),
      index: flip('segments', 'sealed_index', 'hurt'),
      facts: flip('sessions', 'sealed_session', 'hurt'),
    })) {
      test(
        `to the ${part} holds back only its own rows, until it is corrected`,
        { harm: [statement] },
        async (scene) => {
          expect(await scene.deliver()).toMatchObject([{ code: 'damaged-rows' }]);
          expect(scene.texts().sort()).toEqual([...WHOLE].sort());
          expect(await scene.shown()).toEqual([...WHOLE].sort());
          expect(await scene.damage()).toMatchObject([{ part, session: 'hurt' }]);

          expect(await scene.repair()).toMatchObject([{ part, how: 'corrected', isStricter: false }]);
          expect(await scene.status()).toMatchObject({ state: expect.stringMatching(/behind|caught-up/) });
          await scene.export();
          await scene.expectExactly(ALL);
        },
      );
    }

    test(
      'to what is derived is found, and costs no row',
      {
        harm: [
          alter('segments', 'bytes = 3, rows = 9', 'hurt'),
          flip('segments', 'sealed_usage', 'chat'),
          flip('row_keys', 'sealed_keys', 'hurt'),
        ],
        prepare: (scene) =>
          scene.post(
            claude('chat', {
              type: 'assistant',
              message: { id: 'm', model: 'x', usage: { output_tokens: 7 } },
            }),
          ),
      },
      async (scene) => {
        expect((await scene.check()).map(({ part }) => part).sort()).toEqual(['entry', 'row-keys', 'usage']);
        expect(await scene.shown()).toEqual(expect.arrayContaining(ALL));
        // Which of them are new, or were erased, cannot be told.
        await expect(scene.post(...hurtRows)).rejects.toThrow(/503.*weir doctor --repair/);
        expect(await scene.post(row(WORK, 'more', { session: 'after', id: 'more' }))).toMatchObject({
          rows: 1,
        });

        expect(await scene.repair()).toHaveLength(3);
        for (const after of ['0:x', '99:', 'x'])
          expect((await scene.api.request('POST', '/v1/damage/check', { after })).status).toBe(400);
        expect(await scene.post(...hurtRows)).toMatchObject({ rows: 0, duplicates: 2 });
        expect(await scene.api.call('GET', '/v1/usage')).toMatchObject([{ output: 7 }]);
      },
    );

    for (const [what, statement, format] of [
      ['a body', wipe('segments', 'body', 'hurt'), 'jsonl'],
      ['a key', wipe('segments', 'wrapped_key', 'hurt'), 'jsonl.gz'],
      ['a whole segment', drop('segments', 'hurt'), 'parquet'],
    ]) {
      test(
        `that takes ${what} is repaired from a ${format} sink, which gets nothing twice`,
        { harm: [statement], copy: { format }, isLarge: format === 'jsonl' },
        async (scene) => {
          expect(await scene.deliver()).toMatchObject([{ sink: 'archive', code: 'damaged-rows' }]);
          expect(await scene.status('earlier')).toMatchObject({ state: 'caught-up' });

          expect(await scene.repair()).toMatchObject([{ how: 'sink', session: 'hurt', rows: 2 }]);
          await scene.export();
          await scene.expectExactly(ALL);
          expect(await scene.shown()).toEqual([...ALL].sort());
          expect(await scene.status('earlier')).toMatchObject({ rows: 4 });
        },
      );
    }

    test(
      'to an index is repaired so that no private row goes, and none goes twice',
      {
        harm: [wipe('segments', 'sealed_index', 'mixed')],
        prepare: async (scene) => {
          await scene.restrict(DIARY);
          await scene.post(
            row(DIARY, 'private', { session: 'mixed' }),
            row(WORK, 'open', { session: 'mixed' }),
            row(WORK, 'touched', { session: 'mixed', paths: [`${DIARY}/a`] }),
          );
        },
        copy: {},
      },
      async (scene) => {
        expect(await scene.repair()).toMatchObject([{ part: 'index', how: 'rebuilt', isStricter: true }]);
        expect(await scene.deliver()).toEqual([]);
        await scene.expectExactly(ALL);

        await scene.lift(DIARY);
        for (const sink of ['archive', 'earlier'])
          await scene.api.call('POST', `/v1/sinks/${sink}/backfill`, {});
        await scene.expectExactly([...ALL, 'private', 'open', 'touched']);
        expect(scene.texts('earlier').filter((text) => text === 'open')).toHaveLength(1);
      },
    );

    for (const [what, statement] of Object.entries({
      damaged: wipe('sessions', 'sealed_session', 'seen'),
      missing: drop('sessions', 'seen'),
    })) {
      test(
        `fails closed for a session whose facts are ${what}, and for its forks`,
        {
          harm: [statement],
          prepare: async (scene) => {
            await scene.restrict(DIARY);
            await scene.post(
              row(WORK, 'read', { session: 'seen', paths: [`${DIARY}/a`] }),
              row(WORK, 'repeats it', { session: 'seen' }),
            );
            await scene.post(row(WORK, 'fork', { session: 'fork', origins: ['seen'] }));
          },
        },
        async (scene) => {
          await scene.deliver();
          await scene.expectExactly(ALL);
          await expect(scene.post(row(WORK, 'more', { session: 'seen' }))).rejects.toThrow(
            /weir doctor --repair/,
          );

          expect(await scene.repair()).toMatchObject([{ part: 'facts', session: 'seen', isStricter: true }]);
          await scene.post(row(WORK, 'more', { session: 'seen' }));
          await scene.export();
          await scene.expectExactly(ALL);
          expect(await scene.status()).toMatchObject({ state: 'caught-up', withheld: 4 });
        },
      );
    }

    test(
      'to a list of messages holds each summary until the list is made again',
      {
        harm: [flip('message_lists', 'hashes', 'chat')],
        prepare: async (scene) => {
          await scene.post(claude('chat', { type: 'user', uuid: 'leaf', text: 'said' }));
          await scene.post(claude('later', { type: 'summary', leafUuid: 'leaf', text: 'summed' }));
        },
      },
      async (scene) => {
        // A process may still have the list as it was.
        expect(await scene.check()).toMatchObject([{ part: 'messages', session: 'chat' }]);
        expect(await scene.repair()).toMatchObject([{ part: 'messages', how: 'rebuilt' }]);
        await scene.deliver();
        await scene.expectExactly([...ALL, 'said', 'summed']);
      },
    );

    test(
      'that is beyond repair is passed only when told, and leaves a gap on record',
      { harm: [wipe('segments', 'wrapped_key', 'hurt')] },
      async (scene) => {
        const { weir, api } = scene;
        await scene.deliver();
        const [{ segment }] = await scene.damage();
        expect(await api.call('POST', '/v1/damage/discard', { segments: [segment] })).toEqual({
          segments: 0,
          rows: 0,
        });

        const repair = await weir.run('doctor', '--repair');
        expect(repair).toMatchObject({
          status: 1,
          stdout: expect.stringMatching(/session hurt.*lost for good[^]*weir doctor --discard/),
        });
        expect(await weir.run('doctor', '--discard')).toMatchObject({
          status: 2,
          stderr: expect.stringContaining('(2 rows) of session hurt'),
        });
        expect(await scene.status()).toMatchObject({ state: 'waiting', backlog: 2 });

        expect(await weir.json('doctor', '--discard', '--yes')).toMatchObject({ faults: [] });
        expect(await scene.status()).toMatchObject({ state: 'caught-up', rows: 2 });
        for (const command of ['list', 'verify'])
          expect((await weir.run('receipts', command)).stdout).toMatch(
            /Sink archive has a gap.*2 rows of segment/,
          );
        await scene.addSink({}, 'later').then(scene.export);
        expect(await api.call('GET', '/v1/receipts/gaps')).toMatchObject(
          ['archive', 'later'].map((sink) => ({ sink, rows: 2, segments: [segment] })),
        );
        const types = (await api.call('GET', '/v1/audit')).map(({ type }) => type);
        expect(types).toEqual(expect.arrayContaining(['lost-rows-discarded', 'gap-recorded']));
        expect(await scene.post(...hurtRows)).toMatchObject({ rows: 0, duplicates: 0, ignored: 2 });
      },
    );

    test(
      'does not keep its session from being erased',
      {
        harm: [
          wipe('segments', 'wrapped_key', 'hurt'),
          wipe('sessions', 'sealed_session', 'hurt'),
          wipe('row_keys', 'sealed_keys', 'hurt'),
        ],
      },
      async (scene) => {
        await scene.deliver();
        expect(await scene.weir.json('erase', '--session', 'hurt', '--yes')).toMatchObject({
          erased: { rows: 2 },
          copies: [],
        });

        await scene.export();
        await scene.expectExactly(WHOLE);
        expect(await scene.check()).toEqual([]);
        expect(await scene.post(...hurtRows)).toMatchObject({ ignored: 2 });
      },
    );

    test(
      'goes with an erasure that cannot tell whether it matches, which says so',
      {
        harm: [
          wipe('segments', 'sealed_index', 'hurt'),
          wipe('segments', 'sealed_index', 'mixed'),
          flip('segments', 'body', 'slight'),
        ],
        prepare: async (scene) => {
          for (const session of ['mixed', 'slight'])
            await scene.post(row(WORK, session, { session }), row(DIARY, 'private', { session }));
        },
      },
      async (scene) => {
        const { stdout, status } = await scene.weir.run('erase', '--dir', DIARY, '--yes');
        expect([status, stdout]).toEqual([0, expect.stringMatching(/2 rows .*damaged/)]);

        // Its facts show that "hurt" was never there.
        expect(await scene.repair()).toMatchObject([{ session: 'hurt' }]);
        expect(await scene.shown()).toEqual([...ALL, 'slight'].sort());
        expect(await scene.deliver()).toEqual([]);
        expect(await scene.api.call('GET', '/v1/receipts/gaps')).toMatchObject([{ rows: 2 }]);
      },
    );

    test('expires like any other rows', { harm: [wipe('segments', 'body', 'hurt')] }, async (scene) => {
      await scene.api.call('PUT', '/v1/retention', { class: 'rows', keep: 1 });
      await new Promise((resolve) => setTimeout(resolve, 1000));
      await scene.api.call('POST', '/v1/retention/apply', {});
      expect([await scene.shown(), await scene.check()]).toEqual([[], []]);
    });

    for (const [what, change] of Object.entries({
      'lost its last segment': 'DELETE FROM capture.segments',
      'a damaged key': "UPDATE capture.segments SET wrapped_key = ''",
    })) {
      let run: string;
      test(
        `keeps a run that has ${what} from being exported in part`,
        {
          harm: [
            `${change} WHERE workspace_id = tenancy.tenant() AND (partition, seq) IN (
               SELECT partition, last_seq FROM capture.agentenv_protocol_runs WHERE workspace_id = tenancy.tenant())`,
          ],
          prepare: async (scene) => {
            const lab = await newLab({ deployment: { tenant: () => scene } } as never);
            const episode = await lab.startEpisode();
            await episode.send(step('last'));
            ({ run } = episode);
          },
        },
        async ({ api }) => {
          expect(await api.request('POST', `/v1/runs/${run}/exports`, { sink: 'archive' })).toMatchObject({
            status: 409,
            text: expect.stringMatching(/1 segment \(\d\/\d\).*weir doctor --repair/),
          });
          expect(await api.call('GET', '/v1/receipts')).toEqual([]);
        },
      );
    }

    test(
      'to the lists of keys lets no erased row back in',
      {
        harm: [wipe('row_keys', 'sealed_keys', 'mixed'), wipe('row_keys', 'sealed_keys', 'hurt')],
        prepare: async (scene) => {
          await scene.post(...mixedRows);
          await scene.api.call('POST', '/v1/erasures', { kind: 'directory', target: DIARY });
        },
      },
      async (scene) => {
        // This writes the safeguards again, from the damaged database.
        await scene.api.call('POST', '/v1/erasures', { kind: 'session', target: 'after' });
        await scene.repair();
        expect(await scene.post(...mixedRows)).toMatchObject({ rows: 0, duplicates: 1, ignored: 1 });
        // Only a laptop has another copy, by which to tell a new row from an erased one.
        for (const [session, rows] of Object.entries({
          hurt: 1,
          mixed: stage.deployment instanceof Cluster ? 0 : 1,
        }))
          expect(await scene.post(row(WORK, 'new', { session, id: 'new' }))).toMatchObject({ rows });
      },
    );

    test(
      "to a run's description hides only that run",
      {
        harm: [
          `UPDATE capture.agentenv_run_details SET sealed_labels = set_bit(sealed_labels, 200, 1 - get_bit(sealed_labels, 200))
              WHERE id = (SELECT id FROM capture.agentenv_run_details WHERE workspace_id = tenancy.tenant() LIMIT 1)`,
        ],
        prepare: async (scene) => {
          const lab = await newLab({ deployment: { tenant: () => scene } } as never);
          for (const name of ['one', 'other']) await lab.startRun({ name });
        },
      },
      async (scene) => {
        expect(await scene.api.call('GET', '/v1/runs')).toHaveLength(1);
        expect(await scene.damage()).toMatchObject([{ part: 'run', session: expect.any(String) }]);
        await scene.repair();
        expect(await scene.api.call('GET', '/v1/runs')).toHaveLength(2);
      },
    );
  });
}

function toolsOf({ api, resume }: Scene) {
  const damage = () => api.call('GET', '/v1/damage');
  const check = async () => {
    for (let page = await api.call('POST', '/v1/damage/check', {}); page.next;)
      page = await api.call('POST', '/v1/damage/check', { after: page.next });
    return damage();
  };
  return {
    damage,
    check,
    /** It must leave no damage. */
    async repair() {
      await check();
      const repairs = await api.call('POST', '/v1/damage/repair', {});
      expect(await check()).toEqual([]);
      return repairs;
    },
    deliver: async () => (await resume(), (await api.call('POST', '/v1/exports')).failed),
    async shown() {
      const { text } = await api.request('GET', '/v1/rows?includeLocalOnly=true');
      return text
        .split('\n')
        .flatMap((line) => (line ? JSON.parse(line).data.text : []))
        .sort();
    },
  };
}
