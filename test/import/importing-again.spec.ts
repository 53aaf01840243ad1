import { readFileSync, renameSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { claudeSession, codexSession, jsonLines } from '../support';
import { type Desk, ENCODERS, makeIdle, NOTHING, sharedServer, texts, WORK } from './importing.fixture';

const newDesk = sharedServer();
const session = claudeSession();
const [one, two, three] = texts(['one', 'two', 'three'].map((text) => session.user(WORK, text)));
const [title] = texts([session.title('A title')]);

let desk: Desk;
beforeEach(async () => {
  desk = await newDesk();
});

test('reads only what was appended, and carries the cwd over', async () => {
  const codex = codexSession();
  desk.write('a.jsonl', jsonLines([codex.meta(WORK), codex.turn('/work/other')]));
  await desk.import();
  expect(await desk.import()).toMatchObject({ ...NOTHING, files: 1 });
  desk.append('a.jsonl', jsonLines([codex.user('later')]));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
  expect((await desk.rows())[2]).toMatchObject({ session: codex.id, cwd: '/work/other' });
});

test('makes two rows of identical lines, in one import or in several', async () => {
  desk.write('a.jsonl', jsonLines([one, title, title]));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 3 });
  desk.append('a.jsonl', jsonLines([title, one]));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2 });
  expect(await desk.data()).toEqual([one, title, title, title, one]);
  expect(new Set((await desk.rows()).map(({ id }) => id)).size).toBe(5);
});

test('adds nothing for a copy, or for a rescan', async () => {
  desk.write('a.jsonl', jsonLines([one, title, title]));
  desk.write('b.jsonl', jsonLines([one, title, title]));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 3, duplicates: 3 });
  desk.write('c.jsonl', readFileSync(join(desk.folder, 'a.jsonl'), 'utf8').replaceAll('\n', '\r\n'));
  expect(await desk.import()).toMatchObject({ ...NOTHING, duplicates: 3 });
  expect(await desk.import({ rescan: true })).toMatchObject({ ...NOTHING, duplicates: 9 });
});

test('keeps the rows of a truncated file, and adds what is written next', async () => {
  const file = desk.write('a.jsonl', jsonLines([one, two]));
  await desk.import();
  truncateSync(file, one.length + 1);
  desk.append('a.jsonl', jsonLines([three]));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, duplicates: 1 });
  expect(await desk.data()).toEqual([one, two, three]);
});

test('notices a file replaced by one of the same size and time', async () => {
  makeIdle(desk.write('a.jsonl', jsonLines([one, three])));
  await desk.import();
  makeIdle(desk.write('a.jsonl', jsonLines([two, three])));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, duplicates: 1 });
});

test('notices a file replaced by one of another format', async () => {
  desk.write('a.jsonl', jsonLines([one]));
  await desk.import();
  const codex = codexSession();
  desk.write('a.jsonl', jsonLines([codex.meta(WORK), codex.user('hello')]));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2 });
  expect(await desk.data('source=codex')).toHaveLength(2);
});

test.each(Object.entries(ENCODERS))(
  'follows a session through the archive, .%s and back',
  async (extension, encode) => {
    const codex = codexSession();
    const lines = texts([codex.meta(WORK), codex.user('a'), codex.user('a'), codex.user('b')]);
    const live = desk.write('sessions/2026/03/01/rollout.jsonl', jsonLines(lines.slice(0, 2)));
    await desk.import();

    rmSync(live);
    const archived = desk.write(
      `archived_sessions/rollout.jsonl.${extension}`,
      encode(jsonLines(lines.slice(0, 3))),
    );
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, duplicates: 2 });

    rmSync(archived);
    desk.write('sessions/2026/03/01/rollout.jsonl', jsonLines(lines));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, duplicates: 1 });
    expect(await desk.data()).toEqual(lines);
  },
);

test('prefers the plain file while its .zst is being written', async () => {
  desk.write('a.jsonl', jsonLines([one, two]));
  desk.write('a.jsonl.zst', ENCODERS.zst(jsonLines([one, two])).subarray(0, 30));
  expect(await desk.import()).toMatchObject({ ...NOTHING, files: 1, rows: 2 });
});

test('leaves ignored lines out after their rule is lifted and their file moves, until a rescan', async () => {
  const rule = { kind: 'directory', target: '/private' };
  const [secret] = texts([session.user('/private', 'canary')]);
  await desk.call('PUT', '/v1/policy/rules', { ...rule, class: 'ignore' });
  const file = desk.write('a.jsonl', jsonLines([one, secret]));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, ignored: 1 });
  expect(await desk.import({ rescan: true })).toMatchObject({ ...NOTHING, duplicates: 1, ignored: 1 });

  await desk.call('DELETE', `/v1/policy/rules?${new URLSearchParams(rule)}`);
  expect(await desk.import()).toMatchObject(NOTHING);
  renameSync(file, join(desk.folder, 'moved.jsonl'));
  expect(await desk.import()).toMatchObject({ ...NOTHING, duplicates: 1, ignored: 1 });
  expect(await desk.data()).toEqual([one]);

  expect(await desk.import({ rescan: true })).toMatchObject({ ...NOTHING, rows: 1, duplicates: 1 });
  expect(await desk.data()).toEqual([one, secret]);
});

describe('lines before the first cwd', () => {
  const name = `${session.id}.jsonl`;

  test('wait for it, and then take it', async () => {
    const file = desk.write(name, jsonLines([title, title]));
    const waiting = [{ file, reason: 'The session has not named its directory yet.' }];
    expect(await desk.import()).toMatchObject({ ...NOTHING, pending: 2, waiting });
    desk.append(name, jsonLines([one]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 3 });
    expect((await desk.rows('')).map(({ cwd }) => cwd)).toEqual([WORK, WORK, WORK]);
  });

  test.each([
    ['only a summary', session.summary('Earlier work', 'leaf')],
    ['only a relative cwd', session.user('shop', 'hello')],
  ])('are local-only in an idle file with %s', async (_, line) => {
    const file = desk.write(name, jsonLines([line]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, pending: 1 });
    makeIdle(file);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
    expect(await desk.rows()).toMatchObject([{ session: session.id, cwd: null, data: line }]);
    expect(await desk.rows('')).toEqual([]);
  });

  test('do not wait in a file that a wrong clock has dated a year ahead', async () => {
    const file = desk.write(name, jsonLines([title]));
    const date = (hours: number) => utimesSync(file, new Date(), new Date(Date.now() + hours * 3_600_000));
    date(1);
    expect(await desk.import()).toMatchObject({ ...NOTHING, pending: 1 });
    date(365 * 24);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
  });

  test('wait for it again when an idle session carries on', async () => {
    makeIdle(desk.write(name, jsonLines([title])));
    await desk.import();
    desk.append(name, jsonLines([title]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, pending: 1 });
    desk.append(name, jsonLines([one]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2 });
    expect((await desk.rows()).map(({ cwd }) => cwd)).toEqual([null, WORK, WORK]);
  });

  test('keep the session that their file name gave them when it is compressed', async () => {
    const text = jsonLines([session.summary('Earlier work', 'leaf')]);
    makeIdle(desk.write('old.ndjson', text));
    makeIdle(desk.write('old.ndjson.gz', ENCODERS.gz(text)));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, duplicates: 1 });
  });
});

describe('a file large enough for a bookmark', () => {
  const bulk = texts(Array.from({ length: 100 }, (_, at) => session.user(WORK, `${at} `.repeat(35_000))));

  test('has its appended lines numbered and counted as any other', async () => {
    const file = desk.write('a.jsonl', `${jsonLines([one, '', ...bulk])}${two.slice(0, 50)}`);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 101, pending: 1 });
    desk.append('a.jsonl', jsonLines([two.slice(50), one, 'oops']));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2, rejected: [{ file, line: 105 }] });
    for (const piece of [three, `\n${one}\n`]) {
      desk.append('a.jsonl', piece);
      expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
    }
    expect(await desk.data()).toEqual([one, ...bulk, two, one, three, one]);
    expect(await desk.import({ rescan: true })).toMatchObject({ rows: 0, duplicates: 105 });
  });

  test('is read afresh when it is rewritten and has grown', async () => {
    desk.write('a.jsonl', jsonLines([one, ...bulk]));
    await desk.import();
    desk.write('a.jsonl', jsonLines([two, ...bulk, three]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2, duplicates: 100 });
  });
});
