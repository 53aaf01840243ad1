import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { claudeSession, codexSession, jsonLines } from '../support';
import { type Desk, githubToken, NOTHING, sharedServer, texts, WORK } from './importing.fixture';

const newDesk = sharedServer();
const newDeskElsewhere = sharedServer();
const session = claudeSession();
const codex = codexSession();
const plain = session.user(WORK, 'plain');
const leak = session.user(WORK, 'use SECRET, or SECRET');
const call = session.call(WORK, 'call', 'Read', { file_path: '/work/a.md' });
const transcript = (secret = githubToken('a')) =>
  jsonLines([plain, plain, leak, leak, call])
    .replaceAll('SECRET', secret)
    .replaceAll('"isSidechain":false', '"big": 12345678901234567890');

let desk: Desk;
beforeEach(async () => {
  desk = await newDesk();
});

async function imported(into: Desk, text: string, name = 'a.jsonl') {
  return into.import({ paths: [into.write(name, text)] });
}

describe("Weir's own rows", () => {
  let exported: string[];
  beforeEach(async () => {
    expect(await imported(desk, transcript())).toMatchObject({ rows: 5, redacted: 2 });
    await imported(desk, jsonLines([codex.meta(WORK), codex.user('hello')]), 'b.jsonl');
    await desk.call('POST', '/v1/rows', '{"source":"app","session":"s","data":[1.0, "two"]}');
    exported = await desk.lines();
  });

  test('are all duplicates in the same home, from a file or a request', async () => {
    expect(await imported(desk, jsonLines(exported), 'rows.jsonl')).toMatchObject({
      ...NOTHING,
      duplicates: 8,
    });
    expect(await desk.call('POST', '/v1/rows', jsonLines(exported))).toMatchObject({
      rows: 0,
      duplicates: 8,
    });
  });

  test('make their transcript a duplicate in another home, redacted lines too', async () => {
    const other = await newDeskElsewhere();
    await imported(other, jsonLines(exported), 'rows.jsonl');
    expect(await imported(other, transcript())).toMatchObject({ ...NOTHING, duplicates: 5 });
  });

  test('are the same lines in another home', async () => {
    const other = await newDeskElsewhere();
    expect(await imported(other, jsonLines(exported))).toMatchObject({ ...NOTHING, rows: 8, redacted: 0 });
    expect((await other.lines()).sort()).toEqual([...exported].sort());
  });
});

test('imports a transcript whole although a sender has used its ids first, and an export with both', async () => {
  const elsewhere = await newDeskElsewhere();
  await imported(elsewhere, transcript());
  const { token } = await desk.call('POST', '/v1/tokens', { role: 'ingest', actor: 'bo' });
  const forged = (await elsewhere.rows()).map((row) => ({ ...row, data: 'forged', paths: ['/diary/day'] }));
  await desk.call('PUT', '/v1/policy/rules', { kind: 'directory', target: '/diary', class: 'local-only' });
  await desk.request('POST', '/v1/rows', jsonLines(forged), { authorization: `Bearer ${token}` });

  expect(await imported(desk, transcript())).toMatchObject({ ...NOTHING, rows: 5 });
  expect(await imported(desk, transcript(), 'copy.jsonl')).toMatchObject({ ...NOTHING, duplicates: 5 });
  expect(await desk.lines('')).toEqual(await elsewhere.lines());
  const exported = jsonLines(await desk.lines());
  expect(await imported(desk, exported, 'rows.jsonl')).toMatchObject({ ...NOTHING, duplicates: 10 });
  expect(await imported(await newDeskElsewhere(), exported)).toMatchObject({ ...NOTHING, rows: 10 });
});

test('gives a line the same id in every home, whatever its redacted secret was', async () => {
  const other = await newDeskElsewhere();
  await imported(desk, transcript(githubToken('a')));
  await imported(other, transcript(githubToken('b')), 'elsewhere.jsonl');
  const lines = await desk.lines();
  expect(await other.lines()).toEqual(lines.map((line) => line.replace(/(?<="file":")\w+/, 'elsewhere')));
  expect(new Set(lines.map((line) => JSON.parse(line).id)).size).toBe(5);

  const guess = createHash('sha256').update(transcript().split('\n')[2]).digest('hex');
  expect(lines.join()).not.toContain(guess.slice(0, 12));
  expect(lines.join()).not.toContain(githubToken('a'));
});

test.each([true, false])('adds nothing when redaction was %s and is switched', async (redact) => {
  await desk.call('PUT', '/v1/policy/settings', { redact });
  expect(await imported(desk, transcript())).toMatchObject({ rows: 5, redacted: redact ? 2 : 0 });
  const before = await desk.lines();

  await desk.call('PUT', '/v1/policy/settings', { redact: !redact });
  expect(await imported(desk, transcript(), 'copy.jsonl')).toMatchObject({ ...NOTHING, duplicates: 5 });
  expect(await imported(desk, jsonLines(before), 'rows.jsonl')).toMatchObject({ ...NOTHING, duplicates: 5 });
  expect(await desk.import({ rescan: true })).toMatchObject({ ...NOTHING, duplicates: 15 });
  expect(await desk.lines()).toEqual(before);
});

test('shortens a session or type that no Weir would take back', async () => {
  await imported(
    desk,
    jsonLines([claudeSession('s'.repeat(600)).user(WORK, 'a', { type: 't'.repeat(600) })]),
  );
  expect(await desk.call('POST', '/v1/rows', jsonLines(await desk.lines()))).toMatchObject({ duplicates: 1 });
});

describe('a row with no id', () => {
  const rows = jsonLines(Array(2).fill({ source: 'app', session: 's', data: 1 }));

  test('is new each time it is posted', async () => {
    await desk.call('POST', '/v1/rows', rows);
    expect(await desk.call('POST', '/v1/rows', rows)).toMatchObject({ rows: 2, duplicates: 0 });
  });

  test('is known by its content in a file', async () => {
    expect(await imported(desk, rows)).toMatchObject({ ...NOTHING, rows: 2 });
    expect(await imported(desk, rows, 'copy.jsonl')).toMatchObject({ ...NOTHING, duplicates: 2 });
  });
});

describe('POST /v1/rows', () => {
  const good = { id: 7, source: 'app', session: 's', data: { a: 1 } };

  test('fills in a row in the fixed order, and takes gzip', async () => {
    const body = gzipSync(jsonLines([{ ...good, actor: 'forged', time: '2026-03-01T10:30:00+01:00' }, good]));
    const reply = await desk.request('POST', '/v1/rows', body, { 'content-encoding': 'gzip' });
    expect(reply.body).toEqual({ rows: 1, duplicates: 1, ignored: 0, redacted: 0 });
    const [{ actor }] = await desk.rows();
    expect(actor).not.toBe('forged');
    const head = { id: '7', source: 'app', actor, machine: null, session: 's', cwd: null };
    const tail = { time: '2026-03-01T09:30:00.000Z', type: null, paths: [], data: { a: 1 } };
    expect(await desk.lines()).toEqual(texts([{ ...head, ...tail }]));
  });

  test.each([
    ['is not JSON', '{"source":', /not valid JSON/],
    ['has no session', { source: 'app', data: 1 }, /session/],
    ['has no data', { source: 'app', session: 's' }, /data/],
    ['has a time with no zone', { ...good, time: '2026-03-01 09:30' }, /time is not clear/],
    ['spells cwd another way', { ...good, CWD: '/private' }, /"cwd"/],
  ])('stores nothing when a line %s', async (_, bad, detail) => {
    const { status, body } = await desk.request('POST', '/v1/rows', jsonLines([good, '', bad]));
    expect([status, body]).toMatchObject([
      400,
      { code: 'invalid-row', line: 3, detail: expect.stringMatching(detail) },
    ]);
    expect(await desk.lines()).toEqual([]);
  });
});
