import { cpSync, renameSync, rmSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { type Api, claudeSession, eventually, jsonLines, Laptop } from '../support';
import { runsUnder, trajectory, trial, writeAll } from './atif.fixture';

const laptop = new Laptop();
let api: Api;
beforeAll(async () => void ({ api } = await laptop.serve()));
afterAll(() => laptop.dispose());

const write = (folder: string, files: Record<string, unknown>) => writeAll(laptop, folder, files);
const importAll = (...paths: string[]) => api.call('POST', '/v1/imports', { paths });
const rescan = (path: string) => api.call('POST', '/v1/imports', { paths: [path], rescan: true });
const messagesUnder = async (folder: string) =>
  (await runsUnder(api, folder)).map(({ messages }) => messages).sort();
const copy = (from: string, to: string) => (
  cpSync(from, laptop.path(to), { recursive: true }),
  laptop.path(to)
);
const delegating = (message: string, ...refs: object[]) => ({
  message,
  observation: { results: [{ subagent_trajectory_ref: refs }] },
});

describe('a Harbor job', () => {
  it('is a run with an episode for each trial, its task, its reward and its continuations', async () => {
    const job = write('nightly', {
      'result.json': { id: 'nightly-id', finished_at: '2026-03-01T10:00:00Z', stats: { n_trials: 4 } },
      ...trial('maze__a1', ['left'], 1),
      ...trial('maze__b2', ['left'], 1),
      ...trial('sort__c3', [], 0.25),
      'sort__c3/agent/trajectory.json': trajectory(['one'], {
        continued_trajectory_ref: 'trajectory.cont-1.json',
      }),
      'sort__c3/agent/trajectory.cont-1.json': trajectory(['two']),
      'sort__c3/agent/trajectory.cont-2.json': trajectory(['three']),
      'stuck__d4/result.json': {
        trial_name: 'stuck__d4',
        task_name: 'stuck',
        exception_info: { exception_type: 'Timeout' },
      },
    });
    const imported = await importAll(job);
    expect(imported).toMatchObject({ files: 5, rows: 18, rejected: [], skipped: [] });
    expect(imported.warnings).toBeUndefined();

    const [run, ...others] = await runsUnder(api, job);
    expect(others).toEqual([]);
    expect(run).toMatchObject({
      name: 'nightly',
      cwd: job,
      manifest: null,
      agent: 'tinker',
      model: 'small-1',
      ...{ meanReward: 2.25 / 4, scored: 3, errored: 1 },
    });
    expect(run.episodes.map(({ task, reward }) => [task, reward])).toEqual([
      ['maze', 1],
      ['maze', 1],
      ['sort', 0.25],
      ['stuck', null],
    ]);
    expect(run.messages).toEqual([['left'], ['left'], ['one', 'two', 'three'], []]);
    expect(run.episodes[3].outcome.result.exception_info.exception_type).toBe('Timeout');
    expect(await importAll(job)).toMatchObject({ files: 5, rows: 0, duplicates: 0 });
    expect(await importAll(copy(job, 'renamed'))).toMatchObject({ rows: 0, duplicates: 16 });
  });

  it('has a mean of 0 if every trial errored, and none if nothing was graded by one number', async () => {
    const stuck = { 'a/result.json': { trial_name: 'a', exception_info: { exception_type: 'Timeout' } } };
    const several = { 'b/result.json': { trial_name: 'b', verifier_result: { rewards: { x: 1, y: 1 } } } };
    const folder = write('ungraded', {
      'stuck/result.json': { id: 'stuck' },
      'stuck/a/result.json': stuck['a/result.json'],
      'several/result.json': { id: 'several' },
      'several/a/result.json': stuck['a/result.json'],
      'several/b/result.json': several['b/result.json'],
      'lone.json': trajectory(['never graded']),
    });
    await importAll(folder);
    const runs = await runsUnder(api, folder);
    expect(
      Object.fromEntries(runs.map((run) => [run.name, [run.meanReward, run.scored, run.errored]])),
    ).toEqual({
      stuck: [0, 0, 1],
      several: [null, 0, 1],
      lone: [null, 0, 0],
    });
  });

  it("takes a trial's attempts for parts of it, whichever of its files is named", async () => {
    const job = write('retried', {
      'result.json': { id: 'retried' },
      'sum__a/result.json': { trial_name: 'sum__a', task_name: 'sum' },
      'sum__a/attempts/000/agent/trajectory.json': trajectory(['lost the line']),
      'sum__a/attempts/000/verifier/reward.txt': '0',
      'sum__a/attempts/001/result.json': { trial_name: 'sum__a' },
      'sum__a/attempts/001/agent/trajectory.json': trajectory(['task', 'answer']),
      'sum__a/attempts/001/agent/sessions/inner.jsonl': '{}\n',
      'sum__a/attempts/001/verifier/reward.txt': '1',
      'busy__b/attempts/000/agent/trajectory.json': trajectory(['may be tried again']),
      'busy__b/attempts/000/result.json': { trial_name: 'busy__b' },
    });
    await importAll(`${job}/sum__a/attempts/001/agent/trajectory.json`);
    expect(await importAll(job)).toMatchObject({ rows: 0, pending: 1, skipped: [{}] });
    expect(await runsUnder(api, job)).toMatchObject([
      {
        name: 'retried',
        episodes: [{ task: 'sum', reward: 1 }],
        messages: [['lost the line', 'task', 'answer']],
      },
    ]);
  });

  it.each([
    ['claude-code', { agent_info: { model_info: { name: 'large' } } }, 'cache_creation_input_tokens', 3],
    ['codex', {}, 'cache_write_input_tokens', 3],
    ['opencode', {}, 'cache_write_tokens', 43],
  ])(
    'has the evaluated model, the cache writes and the sub-agent steps of %s',
    async (name, result, writes, input) => {
      const metrics = {
        prompt_tokens: 543,
        cached_tokens: 500,
        completion_tokens: 7,
        extra: { [writes]: 40 },
      };
      const helper = { source: 'agent', model_name: 'helper', extra: { is_sidechain: true } };
      const job = write(`converted-${name}`, {
        'a/result.json': { trial_name: 'a', ...result },
        'a/agent/trajectory.json': trajectory([], {
          agent: { name, model_name: 'helper' },
          steps: [
            helper,
            helper,
            { source: 'user' },
            { source: 'agent', model_name: 'large', metrics, extra: { is_sidechain: false } },
          ],
          final_metrics: { total_prompt_tokens: 543, total_cached_tokens: 500, total_completion_tokens: 7 },
        }),
      });
      await importAll(job);
      const [run] = await runsUnder(api, job);
      const tokens = { input, output: 7, cacheRead: 500, cacheWrite: 40 };
      expect(run).toMatchObject({ model: 'large', episodes: [{ model: 'large' }] });
      expect(run.steps.map(({ model, metadata }) => [model, metadata.subagent])).toEqual([
        ['helper', true],
        ['helper', true],
        ['large', undefined],
        ['large', undefined],
      ]);
      expect(run.steps[3].tokens).toEqual(tokens);
      expect(run.text).toContain(`"totalTokens":${JSON.stringify(tokens)}`);
    },
  );

  it('reads reward files, and does not choose among several rewards', async () => {
    const rewards = {
      'a/verifier/reward.txt': '.5\r\n',
      'b/verifier/reward.json': { accuracy: 2 },
      'c/verifier/reward.json': { x: 1, y: 0 },
      'd/verifier/reward.txt': '0,5',
    };
    const agents = Object.fromEntries(
      [...'abcd'].map((name) => [`${name}/agent/trajectory.json`, trajectory(['graded'])]),
    );
    const job = write('graded', { ...rewards, ...agents });
    expect((await importAll(job)).warnings.map(({ file }) => file)).toEqual([
      `${job}/c/verifier/reward.json`,
      `${job}/d/verifier/reward.txt`,
    ]);
    const [run] = await runsUnder(api, job);
    expect(run.episodes.map(({ reward }) => reward)).toEqual([0.5, 2, null, null]);
    expect(run.episodes[2].outcome).toEqual({ rewards: { x: 1, y: 0 } });
  });

  it('joins the steps of a multi-step task in the order in which they ran', async () => {
    const job = write('stages', {
      't/result.json': { trial_name: 't', step_results: [{ step_name: 'plan' }, { step_name: 'build' }] },
      't/steps/build/agent/trajectory.json': trajectory(['built']),
      't/steps/plan/agent/trajectory.json': trajectory(['planned']),
    });
    await importAll(job);
    expect(await messagesUnder(job)).toEqual([[['planned', 'built']]]);
  });

  it('waits for a running trial, and adds it to the same run when it ends', async () => {
    const job = write('busy', {
      ...trial('m__1', ['done'], 1),
      'a__2/trial.log': '',
      'a__2/agent/trajectory.json': '{"schema_version": "ATIF-v1.7", "st',
    });
    expect(await importAll(job)).toMatchObject({
      pending: 1,
      rejected: [],
      waiting: [{ file: `${job}/a__2` }],
    });
    write('busy', trial('a__2', ['half', 'whole'], 0));
    expect(await importAll(`${job}/a__2/agent/trajectory.json`)).toMatchObject({ rows: 5, pending: 0 });
    expect(await messagesUnder(job)).toEqual([[['done'], ['half', 'whole']]]);
  });

  it('takes a trial that has stopped without a result, and only the rest if it goes on', async () => {
    const job = write('slow', { 't/trial.log': '', 't/agent/trajectory.json': trajectory(['nap']) });
    for (const file of ['trial.log', 'agent/trajectory.json']) utimesSync(`${job}/t/${file}`, 1e9, 1e9);
    await importAll(job);
    await importAll(write('slow', trial('t', ['nap', 'wake'], 1)));
    expect(await runsUnder(api, job)).toMatchObject([
      { meanReward: 1, errored: 0, messages: [['nap'], ['wake']] },
    ]);
  });

  it('records only the new trials of a job that has moved, under the class of its new folder', async () => {
    const job = write('before', { 'result.json': { id: 'mover' }, ...trial('a', ['old'], 1) });
    await importAll(job);
    renameSync(job, laptop.path('after'));
    const moved = write('after', trial('b', ['new'], 1));
    expect(await importAll(moved)).toMatchObject({ duplicates: 4, rejected: [] });
    expect(await messagesUnder(moved)).toEqual([[['new']]]);
  });

  it('passes over the transcripts in a trial, also when they are named', async () => {
    const transcript = 't/agent/sessions/projects/-app/s.jsonl';
    const job = write('boxed', {
      ...trial('t', ['boxed'], 1),
      [transcript]: jsonLines([claudeSession().user('/app', 'in-the-box')]),
    });
    for (const path of [job, `${job}/${transcript}`])
      expect(await importAll(path)).toMatchObject({ files: 1, skipped: [{ file: `${job}/${transcript}` }] });
    expect((await api.request('GET', '/v1/rows?grep=in-the-box')).text).toBe('');
  });

  it('follows no reference or link out of its folder', async () => {
    const outside = write('outside', { 'far.json': trajectory(['canary']) });
    const steps = [delegating('asks', { trajectory_path: `${outside}/far.json` })];
    const job = write('fenced', {
      ...trial('a', [], 1),
      ...trial('b', ['linked'], 1),
      'a/agent/trajectory.json': trajectory([], {
        steps,
        continued_trajectory_ref: '../../../outside/far.json',
      }),
    });
    symlinkSync(outside, `${job}/a/agent/folder`);
    symlinkSync(`${outside}/far.json`, `${job}/b/agent/trajectory.cont-1.json`);
    const { rejected, warnings } = await importAll(job);
    expect(rejected).toMatchObject([{ file: `${job}/b/agent/trajectory.cont-1.json` }]);
    expect(warnings.map(({ reason }) => /missing|outside \//.exec(reason)?.[0])).toContain('outside /');
    expect(await messagesUnder(job)).toEqual([[['asks']]]);
  });

  it('is followed by sync --watch', async () => {
    const job = laptop.mkdir('watched');
    laptop.mkdir('watched/t/agent');
    laptop.mkdir('watched/t/verifier');
    const watching = laptop.start('sync', job, '--watch');
    try {
      await eventually(() => expect(watching.output.stderr).toContain('Watching'));
      write('watched', trial('t', ['seen'], 1));
      await eventually(async () =>
        expect(await runsUnder(api, job)).toMatchObject([{ meanReward: 1, messages: [['seen']] }]),
      );
    } finally {
      await watching.stop();
    }
  });
});

describe('a lone trajectory', () => {
  it('keeps each step byte for byte, less whitespace and secrets', async () => {
    const secret = `ghp_${'a1B2'.repeat(9)}`;
    const step = `{"z": 12345678901234567890, "2": 1.0, "1": "\\u00e9 é  \\" ", "message": "${secret}",\r\n\t"metrics": {"prompt_tokens": 10, "cached_tokens": "4", "completion_tokens": 2}}`;
    const folder = write('exact', {
      'any-name.txt': `\uFEFF{"steps": [${step}], "agent": {"name": "${secret}"}, "schema_version": "ATIF-v1.2"}`,
    });
    expect(await importAll(`${folder}/any-name.txt`)).toMatchObject({ files: 1, rows: 5 });
    const [run] = await runsUnder(api, folder);
    expect(run.text).toContain(
      '{"z":12345678901234567890,"2":1.0,"1":"\\u00e9 é  \\" ","message":"[redacted:',
    );
    expect(JSON.stringify(run)).not.toContain(secret);
    expect(run.steps[0].tokens).toEqual({ input: 6, output: 2, cacheRead: 4 });
  });

  it.each([
    ['folder', ''],
    ['first file', 'x.trajectory.json'],
    ['continuation', 'x.trajectory.cont-1.json'],
    ['last part', 'another-name.json'],
  ])('is joined to its continuations when its %s is named', async (name, named) => {
    const folder = write(name, {
      'x.trajectory.json': trajectory([name], { continued_trajectory_ref: 'trajectory.cont-1.json' }),
      'x.trajectory.cont-1.json': trajectory(['second'], { continued_trajectory_ref: 'another-name.json' }),
      'another-name.json': trajectory(['third']),
    });
    expect(await importAll(`${folder}/${named}`)).toMatchObject({ files: 3 });
    expect(await importAll(folder)).toMatchObject({ files: 3, rows: 0 });
    expect(await messagesUnder(folder)).toEqual([[[name, 'second', 'third']]]);
  });

  it('is read once if its continuations form a ring', async () => {
    const folder = write('ring', {
      'a.json': trajectory(['ring a'], { continued_trajectory_ref: 'b.json' }),
      'b.json': trajectory(['ring b'], { continued_trajectory_ref: 'a.json' }),
    });
    for (const path of [`${folder}/b.json`, folder]) await importAll(path);
    expect(await messagesUnder(folder)).toEqual([[['ring a', 'ring b']]]);
  });

  it('has the steps of its sub-agents after the step that called them', async () => {
    const folder = write('team', {
      'lead.json': trajectory([], {
        steps: [
          delegating('calls', { trajectory_path: 'sub/child.json' }, { trajectory_id: 'inner' }),
          { message: 'ends' },
        ],
        subagent_trajectories: [
          trajectory(['uncalled']),
          trajectory(['embedded'], { trajectory_id: 'inner' }),
        ],
      }),
      'sub/child.json': trajectory(['filed']),
    });
    await importAll(folder);
    expect(await messagesUnder(folder)).toEqual([[['calls', 'filed', 'embedded', 'ends', 'uncalled']]]);
    const [run] = await runsUnder(api, folder);
    expect(run.steps.map(({ metadata }) => metadata.subagent ?? false)).toEqual([
      false,
      true,
      true,
      false,
      true,
    ]);
  });

  it('is told from another with the same session id, and only the named one is taken', async () => {
    const folder = write('pair', {
      'a.json': trajectory(['same', 'tea']),
      'b.json': trajectory(['same', 'coffee']),
    });
    expect(await importAll(`${folder}/a.json`)).toMatchObject({ files: 1 });
    await importAll(folder);
    expect(await messagesUnder(folder)).toEqual([[['same', 'coffee']], [['same', 'tea']]]);
  });

  it('is not continued by another file that starts with its steps, but by itself once moved', async () => {
    const folder = write('attempts', { 'a.json': trajectory(['try']) });
    await importAll(folder);
    await importAll(
      write('attempts', { 'b.json': trajectory(['try', 'b']), 'c.json': trajectory(['try', 'c']) }),
    );
    renameSync(`${folder}/a.json`, `${folder}/moved.json`);
    await importAll(write('attempts', { 'moved.json': trajectory(['try', 'on']) }));
    expect(await messagesUnder(folder)).toEqual([[['try', 'b']], [['try', 'c']], [['try'], ['on']]]);
  });

  it('reports a missing continuation, and adds only what is new as it grows', async () => {
    const folder = write('growing', { 't.json': trajectory(['g1']) });
    await importAll(folder);
    write('growing', { 't.json': trajectory(['g1', 'g2'], { continued_trajectory_ref: 'rest.json' }) });
    expect((await importAll(folder)).warnings).toEqual([
      { file: `${folder}/t.json`, reason: 'Its continuation "rest.json" is missing.' },
    ]);
    await importAll(write('growing', { 'rest.json': trajectory(['g3']) }));
    expect(await importAll(copy(folder, 'grown'))).toMatchObject({ rows: 0 });
    const [run] = await runsUnder(api, folder);
    expect(run.messages).toEqual([['g1'], ['g2'], ['g3']]);
    expect(run.episodes[2].metadata.continues).toEqual({ episode: run.episodes[1].id, steps: 2 });
  });

  it('is rejected with its file and cause if it is bad, while other JSON is passed over', async () => {
    const text = JSON.stringify(trajectory(['fine']), null, 2);
    const faults = {
      'cut.json': [text.slice(0, -9), /stops early/],
      'huge.json': [text, /limit of 256 MiB/],
      'list.json': [trajectory([], { steps: {} }), /"steps" must be an array/],
      'nan.json': [text.replace('"fine"', 'NaN'), /NaN/],
      'next.json': [trajectory([], { schema_version: 'ATIF-v2.0' }), /another version/],
      'step.json': [trajectory([], { steps: [{}, 3] }), /step 2 is not an object/],
      'twice.json': [text.replace('{', '{"steps": [{}],'), /"steps" twice/],
      'wide.json': [Buffer.from(`\uFEFF${text}`, 'utf16le'), /not UTF-8/],
    };
    const folder = write('mixed', {
      ...Object.fromEntries(Object.entries(faults).map(([name, [content]]) => [name, content])),
      'good.json': text,
      'config.json': '{ // settings',
      'quotes.json': { example: trajectory(['quoted']) },
      'node_modules/p/fixture.json': trajectory(['packaged']),
    });
    truncateSync(`${folder}/huge.json`, 257 * 1024 * 1024);
    const rejected = Object.entries(faults).map(([name, [, cause]]) => ({
      file: `${folder}/${name}`,
      reason: expect.stringMatching(cause as RegExp),
    }));
    expect(await importAll(folder)).toMatchObject({ files: 9, rows: 5, rejected, skipped: [] });
    expect(await importAll(folder)).toMatchObject({ rows: 0, rejected });
  });
});

describe('the class of an imported run', () => {
  const listed = async () => (await api.request('GET', '/v1/rows?source=agentenv')).text;

  it("is its folder's, whatever its container's paths, and a private trial is set apart", async () => {
    await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/app', class: 'ignore' });
    const job = write('classes', {
      ...trial('open', ['control: cat /app/x'], 1),
      ...trial('secret', ['trial-canary'], 1),
      'secret/.hypignore': 'local-only',
      'result.json': {
        finished_at: '2026-03-01T10:00:00Z',
        stats: {
          evals: {
            tinker: {
              n_errors: 1,
              reward_stats: { reward: { 1: ['open', 'secret'] } },
              exception_stats: { Timeout: ['secret'] },
            },
          },
        },
      },
    });
    const diary = write('diary', { '.hypignore': 'local-only', 't.json': trajectory(['link-canary']) });
    symlinkSync(`${diary}/t.json`, `${job}/link.json`);
    await importAll(job);
    expect(await listed()).toContain('control: cat /app/x');
    expect(await listed()).not.toMatch(/(trial|link)-canary|"secret"/);
    expect(await listed()).toContain('"stats":{"evals":{"tinker":{"n_errors":1}}}');
    expect(await messagesUnder(`${job}/secret`)).toEqual([[['trial-canary']]]);
    expect(await messagesUnder(diary)).toEqual([[['link-canary']]]);
  });

  it('follows a rule that is put on one of its trials afterwards', async () => {
    const jobs = write('later', {
      ...trial('one/private', ['later-canary'], 1),
      ...trial('two/open', ['later-control'], 1),
    });
    await importAll(jobs);
    expect(await listed()).toContain('later-canary');
    const target = `${jobs}/one/private`;
    await api.call('PUT', '/v1/policy/rules', { kind: 'directory', target, class: 'local-only' });
    expect(await listed()).not.toContain('later-canary');
    expect(await listed()).toContain('later-control');
    const folders = (await api.call('GET', '/v1/runs')).map(({ cwd }) => cwd);
    expect(folders.filter((cwd) => cwd.startsWith(jobs))).toEqual([`${jobs}/two`]);
  });

  it('leaves nothing of an ignored one, until it is allowed and scanned again', async () => {
    const folder = write('ignored', { '.hypignore': '', 't.json': trajectory(['unseen']) });
    expect(await importAll(folder)).toMatchObject({ rows: 0, ignored: 3 });
    rmSync(`${folder}/.hypignore`);
    expect(await runsUnder(api, folder)).toEqual([]);
    await rescan(folder);
    expect(await messagesUnder(folder)).toEqual([[['unseen']]]);
  });
});

it('brings back nothing of an erased run, from the same files, a copy or a grown file', async () => {
  const folder = write('erased', {
    't.json': trajectory(['forget me']),
    'job/result.json': { id: 'erased' },
  });
  write('erased/job', trial('t', ['forget me too'], 1));
  await importAll(folder);
  const runs = await runsUnder(api, folder);
  expect(runs).toHaveLength(2);
  for (const { id } of runs) await api.call('POST', '/v1/erasures', { kind: 'run', target: id });

  expect(await rescan(folder)).toMatchObject({ rows: 0, rejected: [] });
  expect(await importAll(copy(folder, 'erased-copy'))).toMatchObject({ rows: 0, rejected: [] });
  await importAll(write('erased', { 't.json': trajectory(['forget me', 'more']) }));
  expect(await runsUnder(api, folder)).toEqual([]);
  expect((await api.request('GET', '/v1/rows?grep=forget')).text).toBe('');
});

it('ignores what is copied out of an erased job, but not another trial that went the same way', async () => {
  const job = write('gone', {
    'result.json': { id: 'gone' },
    ...trial('t__1', ['stay gone'], 1),
    't__1/agent/trajectory.cont-1.json': trajectory(['stay gone too']),
  });
  await importAll(job);
  await api.call('POST', '/v1/erasures', { kind: 'run', target: (await runsUnder(api, job))[0].id });
  for (const [at, part] of ['', '/agent/trajectory.json', '/agent/trajectory.cont-1.json'].entries()) {
    const copied = await importAll(copy(`${job}/t__1${part}`, `rescued-${at}/copy${part && '.json'}`));
    expect(copied).toMatchObject({ rows: 0, ignored: part ? 3 : 5, rejected: [] });
  }
  const rerun = write('rerun', { 'result.json': { id: 'rerun' }, ...trial('t__2', ['stay gone'], 1) });
  await importAll(rerun);
  expect(await messagesUnder(rerun)).toEqual([[['stay gone']]]);
});

describe("an imported run's rows", () => {
  const elsewhere = new Laptop();
  afterAll(() => elsewhere.dispose());

  it('are joined by none that is posted', async () => {
    const job = write('closed', trial('t', ['closed'], 1));
    await importAll(job);
    const [run] = await runsUnder(api, job);
    const forged = { source: 'agentenv', session: run.id, cwd: job, type: 'observation' };
    expect(await api.postRows([forged])).toMatchObject({ rows: 0, ignored: 1 });
    expect((await runsUnder(api, job))[0].text).toBe(run.text);
  });

  it('are stored once when an export has brought some or all of them first', async () => {
    const other = (await elsewhere.serve()).api;
    for (const [name, missing] of Object.entries({ whole: [], partial: [3, 5] })) {
      const job = write(name, { 'result.json': { id: name }, ...trial('t', ['1', '2', '3'], 1) });
      await other.call('POST', '/v1/imports', { paths: [job] });
      const [{ text, id }] = await runsUnder(other, job);
      const lines = text.trimEnd().split('\n');
      const exported = lines.filter((_, at) => !missing.includes(at));
      await importAll(write(`${name}-export`, { 'rows.jsonl': `${exported.join('\n')}\n` }));

      expect(await importAll(job)).toMatchObject({ rows: missing.length, duplicates: exported.length });
      const [run] = await runsUnder(api, job);
      expect(run).toMatchObject({ id, meanReward: 1, episodes: [{ steps: 3 }] });
      const ids = (rows: string) => rows.match(/^\{"id":"[^"]+/gm).sort();
      expect(ids(run.text)).toEqual(ids(text));
    }
  });
});
