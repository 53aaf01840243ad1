import { symlinkSync } from 'node:fs';
import { claudeSession, deliveredRows, eventually, jsonLines, Laptop } from '../support';
import { type Desk, githubToken, makeIdle, MIB, NOTHING, sharedServer, WORK } from './importing.fixture';

const newDesk = sharedServer();
const DIARY = '/work/diary';
const RULE = { kind: 'directory', target: DIARY };
const session = claudeSession();
const TRANSCRIPT = `-work-shop/${session.id}.jsonl`;
const side = (name: string) => `-work-shop/${session.id}/tool-results/${name}`;

const longCall = (cwd: string, name: string) => [
  session.call(cwd, `call-${name}`, 'Bash', { command: 'npm test' }),
  session.result(
    cwd,
    `call-${name}`,
    `<persisted-output>\nOutput too large (61KB). Full output saved to: /home/ada/.claude/projects/${side(name)}\n\nPreview (first 2KB):\nok\n</persisted-output>`,
  ),
];

let desk: Desk;
beforeEach(async () => {
  desk = await newDesk();
});
const sideRows = async (query?: string) =>
  (await desk.rows(query)).filter(({ type }) => type === 'side-file');
const contents = async (query?: string) => (await sideRows(query)).map(({ data }) => data.content);

test('follows its result, redacted and with that row’s place, once', async () => {
  desk.write(TRANSCRIPT, jsonLines([...longCall(WORK, 'a.txt'), session.user(DIARY, 'next')]));
  desk.write(side('a.txt'), `ok é\n${githubToken('a')}\n`);
  expect(await desk.import()).toMatchObject({ ...NOTHING, files: 1, rows: 4, redacted: 1 });
  const [, result, row] = await desk.rows();
  expect(row).toMatchObject({
    ...{ type: 'side-file', session: session.id, cwd: WORK, time: result.time, paths: result.paths },
    file: `${session.id}/tool-results/a.txt`,
    data: { name: 'a.txt', content: expect.stringMatching(/^ok é\n\[redacted:.*\]\n$/) },
  });
  expect(await desk.import()).toMatchObject(NOTHING);
  expect(await desk.import({ rescan: true })).toMatchObject({ ...NOTHING, duplicates: 4 });
});

test('waits for its line, and is found after it, also in a sub-agent’s file', async () => {
  desk.write(TRANSCRIPT, jsonLines([session.user(WORK, 'go')]));
  const file = desk.write(side('a.txt'), 'first');
  expect(await desk.import()).toMatchObject({ rows: 1, pending: 1, waiting: [{ file }] });
  desk.append(TRANSCRIPT, jsonLines(longCall(WORK, 'a.txt')));
  const agent = `-work-shop/${session.id}/subagents/agent-x`;
  desk.write(
    `${agent}.jsonl`,
    jsonLines(longCall(DIARY, 'b.txt').map((line) => ({ ...line, agentId: 'x', isSidechain: true }))),
  );
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 5, waiting: [] });

  desk.write(side('b.txt'), 'second');
  desk.write(`${agent}.meta.json`, '{"description":"look"}');
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2 });
  expect(await sideRows()).toMatchObject([
    { cwd: WORK, data: { content: 'first' } },
    { cwd: DIARY, data: { name: 'agent-x.meta.json', agentId: 'x', content: '{"description":"look"}' } },
    { cwd: DIARY, data: { agentId: 'x', content: 'second' } },
  ]);
});

test.each([
  ['erased', async () => (await desk.import(), desk.call('POST', '/v1/erasures', RULE))],
  [
    'ignored',
    async () => {
      await desk.call('PUT', '/v1/policy/rules', { ...RULE, class: 'ignore' });
      await desk.import();
      await desk.call('DELETE', `/v1/policy/rules?${new URLSearchParams(RULE)}`);
    },
  ],
])('is not recorded if its result was %s, nor if that may be so', async (_, lose) => {
  const lines = jsonLines([
    ...longCall(WORK, 'a.txt'),
    ...longCall(DIARY, 'b.txt'),
    ...longCall(DIARY, 'c.txt'),
  ]);
  desk.write(TRANSCRIPT, lines);
  await lose();
  desk.write(side('a.txt'), 'control');
  desk.write(side('b.txt'), 'canary');
  makeIdle(desk.write(side('unnamed.txt'), 'canary'));
  await desk.import();
  desk.write(TRANSCRIPT, lines.replaceAll(DIARY, WORK));
  desk.write(side('c.txt'), 'canary');
  await desk.import();
  expect(await contents()).toEqual(['control']);
});

test('is judged by its own place in another Weir, and is no copy of its whole session', async () => {
  desk.write(TRANSCRIPT, jsonLines([...longCall(WORK, 'a.txt'), ...longCall(DIARY, 'b.txt')]));
  desk.write(side('a.txt'), 'control');
  desk.write(side('b.txt'), 'canary');
  await desk.import();
  const lines = await desk.lines();
  desk = await newDesk();
  await desk.call('PUT', '/v1/policy/rules', { ...RULE, class: 'local-only' });
  desk.write('archive.jsonl', jsonLines(lines));
  await desk.import();
  expect(await contents('')).toEqual(['control']);
});

test('that no line names is kept on this machine', async () => {
  desk.write(TRANSCRIPT, jsonLines([session.user(WORK, 'go')]));
  makeIdle(desk.write(side('a.jsonl'), 'unnamed'));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2 });
  expect(await sideRows()).toMatchObject([{ session: session.id, cwd: null }]);
  expect(await contents('')).toEqual([]);
});

test('is never read through a link, or from where the text says', async () => {
  const elsewhere = desk.laptop.write(`${desk.name}-other/tool-results/b.txt`, 'canary');
  const pointing = JSON.stringify(longCall(WORK, 'b.txt')[1]).replace(/\/home\S+b\.txt/, elsewhere);
  desk.write(TRANSCRIPT, jsonLines([...longCall(WORK, 'a.txt'), pointing, ...longCall(WORK, 'c.txt')]));
  desk.write(side('c.txt'), 'control');
  symlinkSync(elsewhere, `${desk.folder}/${side('a.txt')}`);
  const other = claudeSession();
  desk.write(`p/${other.id}.jsonl`, jsonLines([other.result(WORK, 'b', 'named after its call')]));
  symlinkSync(desk.laptop.path(`${desk.name}-other`), `${desk.folder}/p/${other.id}`);
  await desk.import();
  expect(await contents()).toEqual(['control']);
});

test('keeps bytes that are no text, less their secrets, and a file that is too long for one row', async () => {
  desk.write(TRANSCRIPT, jsonLines(['a.bin', 'b.txt', 'c.txt'].flatMap((name) => longCall(WORK, name))));
  desk.write(side('a.bin'), Buffer.from(`\xff\0 ${githubToken('a')} \xe9`, 'latin1'));
  desk.write(side('b.txt'), Buffer.from('\ufeffwide é', 'utf16le'));
  // Each of these takes six bytes as JSON.
  const long = `${'\x01'.repeat(1022)}é`.repeat(11 * 1024 + 1).slice(1);
  desk.write(side('c.txt'), long);
  expect(long.length * 6).toBeGreaterThan(64 * MIB);
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 10 });
  const [binary, wide, ...pieces] = (await sideRows()).map(({ data }) => data);
  expect(Buffer.from(binary.content, binary.encoding).toString('latin1')).toMatch(
    /^\xff. \[redacted:.*\] \xe9$/,
  );
  expect(wide.content).toBe('wide é');
  expect(pieces.map(({ part, parts }) => `${part}/${parts}`)).toEqual(['1/2', '2/2']);
  expect(pieces.map(({ content }) => content).join('') === long).toBe(true);
});

test('under a watch, also of Cowork, ships whichever comes first, but not to a sink that began after its call', async () => {
  const laptop = new Laptop();
  const root = '.config/Claude/local-agent-mode-sessions/org/account/local_1/.claude/projects';
  const shipped = (target: string) =>
    deliveredRows(laptop.path(target)).flatMap(({ type, data }) =>
      type === 'side-file' ? data.content : [],
    );
  try {
    const lines = longCall(WORK, 'a.txt');
    laptop.write(`${root}/${TRANSCRIPT}`, jsonLines(lines));
    await laptop.json('import');
    await laptop.json('sink', 'add', 'late', 'late', '--from', 'now', '--flush', '1s');
    const watch = laptop.start('sync', '--watch', '--to', 'all', '--flush', '1s');
    await eventually(() => expect(watch.output.stderr).toContain('Watching'));

    laptop.write(`${root}/${side('a.txt')}`, 'after its line');
    await eventually(() => expect(shipped('all')).toEqual(['after its line']));
    laptop.write(`${root}/${side('b.txt')}`, 'before its line');
    laptop.write(`${root}/${TRANSCRIPT}`, jsonLines([...lines, ...longCall(WORK, 'b.txt')]));
    await eventually(() => expect(shipped('all')).toEqual(['after its line', 'before its line']));
    await watch.stop();
    expect(shipped('late')).toEqual(['before its line']);
    expect(await laptop.json('sessions')).toHaveLength(1);
  } finally {
    await laptop.dispose();
  }
});
