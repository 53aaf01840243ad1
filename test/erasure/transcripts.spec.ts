import { appendFileSync, cpSync, symlinkSync } from 'node:fs';
import { lookupKey } from '@weir/shared/platform/sealing';
import { trajectory } from '../runs/atif.fixture';
import { claudeSession, deliveredText, type Embedded, jsonLines } from '../support';
import { Intruder } from './recovery';
import { canary, HALF_WAY, stageOf } from './stage';

const stage = stageOf('embedded');
const laptop = () => (stage.deployment as Embedded).laptop;
const call = (method: string, path: string, body?: unknown) =>
  stage.deployment.operator.call(method, path, body);
const importing = (path: string, rescan = false) => call('POST', '/v1/imports', { paths: [path], rescan });
const erase = (kind: string, target: string) => call('POST', '/v1/erasures', { kind, target });
const rule = (target: string, privacyClass: string) =>
  call('PUT', '/v1/policy/rules', { kind: 'directory', target, class: privacyClass });
const stored = async () =>
  (await stage.deployment.operator.request('GET', '/v1/rows?includeLocalOnly=true')).text;
const among = (text: string, words: string[]) => words.filter((word) => text.includes(word));
const recovered = async (canaries: string[], intruder = new Intruder()) =>
  (await intruder.breakIn(stage.deployment)).recovers(canaries);

/** The same files, a rescan and a moved copy. */
async function importAgain(folder: string) {
  cpSync(folder, `${folder}-moved`, { recursive: true });
  const results = [
    await importing(folder),
    await importing(folder, true),
    await importing(`${folder}-moved`),
  ];
  expect(results.map(({ rows }) => rows)).toEqual([0, 0, 0]);
}

it('erases what a rule on the directory would withhold, and no row that is private for another reason', async () => {
  const [diary, hole, shut, work, marked, twin] = [
    'diary',
    'diary/blog',
    'diary/shut',
    'work',
    'marked',
    'diary2',
  ].map((name) => laptop().mkdir(`reach/${name}`));
  symlinkSync(diary, laptop().path('reach/link'));
  await rule(hole, 'full');
  await rule(shut, 'local-only');
  const [mixed, clean, summaries] = [claudeSession(), claudeSession(), claudeSession()];
  const [leaf, cleanLeaf] = [mixed.user(diary, 'goes: cwd'), clean.user(work, 'stays: clean')];
  const files = {
    mixed: [
      ...[
        mixed.user(work, 'stays: before'),
        leaf,
        mixed.user(hole, 'stays: hole'),
        mixed.user(shut, 'goes: deeper'),
      ],
      mixed.user(laptop().path('reach/link'), 'goes: link'),
      mixed.call(work, 'read', 'Read', { file_path: `${diary}/page`, why: 'goes: call' }),
      mixed.result(work, 'read', 'goes: result'),
      mixed.call(work, 'grep', 'Bash', { command: `grep -rh 'goes: search' ${laptop().path('reach')}` }),
      mixed.title('goes: title'),
    ],
    clean: [
      cleanLeaf,
      clean.user(marked, 'stays: marked'),
      clean.user(twin, 'stays: twin'),
      clean.title('stays: title'),
    ],
    summaries: [
      summaries.summary('goes: summary', leaf.uuid),
      summaries.summary('stays: summary', cleanLeaf.uuid),
      summaries.summary('stays: unknown', 'unknown'),
      ...[summaries.user(work, 'stays: prompt'), summaries.title('stays: own title')],
    ],
  };
  for (const [name, lines] of Object.entries(files))
    laptop().write(`reach-files/${name}.jsonl`, jsonLines(lines));
  const words = (verb: string) => JSON.stringify(files).match(new RegExp(`${verb}: [a-z ]+`, 'g'))!;
  await importing(laptop().path('reach-files'));
  laptop().write('reach/marked/.hypignore', 'ignore');

  const refused = await laptop().run('erase', '--dir', diary);
  expect(refused).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/erase 8 rows[^]*1 in \S+shut[^]*--yes/),
  });
  expect((await laptop().json('erase', '--dir', diary, '--dry-run')).erased).toEqual({ rows: 8 });
  expect(await laptop().json('erase', '--dir', diary, '--yes')).toEqual({
    erased: { rows: 8 },
    copies: [],
    openDirectories: [`${diary}/blog`],
  });
  laptop().write('reach/marked/.hypignore', 'local-only');
  await importAgain(laptop().path('reach-files'));
  expect(among(await stored(), [...words('goes'), ...words('stays')])).toEqual(words('stays'));
  expect(await call('GET', '/v1/policy/rules')).toHaveLength(2);

  const later = [
    mixed.user(diary, 'new work'),
    mixed.title('retold later'),
    mixed.summary('retold again', leaf.uuid),
  ];
  appendFileSync(laptop().path('reach-files/mixed.jsonl'), jsonLines(later));
  await importing(laptop().path('reach-files'));
  expect(among(await stored(), ['new work', 'retold'])).toEqual(['new work']);
});

it.each(['session', 'directory'])(
  'leaves nothing of a %s in the files, even after another import',
  async (kind) => {
    const marks = ['name', 'cwd', 'text', 'file'].map(canary);
    const [session, cwd] = [claudeSession(marks[0]), laptop().mkdir(marks[1])];
    const lines = [
      session.user(cwd, marks[2]),
      session.call(cwd, 'open', 'Read', { file_path: `/srv/${marks[3]}` }),
    ];
    const file = laptop().write(`${kind}-files/one.jsonl`, jsonLines(lines));
    await importing(file);
    const intruder = new Intruder();
    expect(await recovered(marks, intruder)).toEqual(marks);

    await erase(kind, kind === 'session' ? session.id : cwd);
    expect(await recovered(marks, intruder)).toEqual([]);
    await importAgain(laptop().path(`${kind}-files`));
    const { tables, recovers } = await intruder.breakIn(stage.deployment);
    // To be judged, the directory was sighted once more, which leaves a dead row.
    expect(recovers(marks.filter((mark) => mark !== marks[1]))).toEqual([]);
    expect(tables['policy.sightings'].map(({ path_key }) => path_key)).not.toContain(lookupKey(cwd));

    appendFileSync(file, jsonLines([session.user(cwd, 'a later line')]));
    expect((await importing(file)).rows).toBe(kind === 'session' ? 0 : 1);
  },
);

it.each(['found', 'scrubbed', 'released', 'forgotten', 'purged'])(
  'ends an erasure that was killed when its rows were %s',
  async (moment) => {
    const [session, cwd] = [claudeSession(), `/srv/${moment}`];
    const lines = [
      session.user(cwd, `gone when ${moment}`),
      session.user('/srv/kept', `kept when ${moment}`),
    ];
    await importing(laptop().write(`${moment}.jsonl`, jsonLines(lines)));
    await stage.killDuring(HALF_WAY[moment], () => erase('directory', cwd));
    expect((await stored()).match(new RegExp(`\\w+ when ${moment}`, 'g'))).toEqual([`kept when ${moment}`]);
    expect((await erase('directory', cwd)).erased).toEqual({ rows: 1 });
  },
);

it('backfills the survivors of a segment, and lists only the objects that hold erased rows', async () => {
  const target = laptop().path('archive');
  const post = (...names: string[]) =>
    stage.deployment.operator.postRows(
      names.map((name) => ({ cwd: `/fill/${name}`, data: { text: `fill-${name}` } })),
    );
  for (const name of ['first', 'second']) await rule(`/fill/${name}`, 'local-only');
  await call('POST', '/v1/sinks', { name: 'archive', target, from: 'now' });
  await post('first', 'second', 'open');
  await call('POST', '/v1/exports');
  expect((await erase('directory', '/fill/first')).copies).toEqual([]);

  await rule('/fill/second', 'full');
  const { receipts } = await call('POST', '/v1/sinks/archive/backfill', {});
  expect(
    deliveredText(target)
      .match(/fill-\w+/g)!
      .sort(),
  ).toEqual(['fill-open', 'fill-second']);
  expect((await erase('directory', '/fill/second')).copies).toEqual(receipts);
});

it('erases the home workspace, which keeps its rules, stays usable and imports nothing again', async () => {
  const [session, marks] = [claudeSession(), ['row', 'step'].map(canary)];
  const file = laptop().write('home-files/one.jsonl', jsonLines([session.user('/srv/home', marks[0])]));
  laptop().write('home-files/run/trajectory.json', JSON.stringify(trajectory([marks[1]])));
  await importing(laptop().path('home-files'));
  // Read afresh, a trajectory that has grown would be a run that was never erased.
  laptop().write('home-files/run/trajectory.json', JSON.stringify(trajectory([marks[1], 'more'])));
  await importing(laptop().path('home-files'));
  const [rules, intruder] = [await call('GET', '/v1/policy/rules'), new Intruder()];
  expect(await recovered(marks, intruder)).toEqual(marks);

  await stage.killDuring(HALF_WAY.handedOver, () => call('DELETE', '/v1/workspaces/default'));
  expect((await laptop().json('workspace', 'erase', 'default', '--yes')).erased).toMatchObject({
    protocol_run: 1,
    sinks: 1,
  });
  await importAgain(laptop().path('home-files'));
  expect((await importing(laptop().path('reach-files'))).rows).toBe(0);
  expect(await recovered(marks, intruder)).toEqual([]);
  expect([await stored(), await call('GET', '/v1/policy/rules')]).toEqual(['', rules]);

  appendFileSync(file, jsonLines([session.user('/srv/home', 'new work')]));
  await laptop().json('sync', file, '--to', laptop().path('second-archive'));
  expect(deliveredText(laptop().path('second-archive')).split('\n')).toEqual([
    expect.stringContaining('new work'),
  ]);
});
