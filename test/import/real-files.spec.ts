import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeSession, codexSession, jsonLines } from '../support';
import { type Desk, ENCODERS, makeIdle, NOTHING, sharedServer, texts, WORK } from './importing.fixture';

const newDesk = sharedServer();
const session = claudeSession();
const [one, two, three] = texts(['one', 'twö', 'three'].map((text) => session.user(WORK, text)));
const rejection = (file, line, reason) => ({ file, line, reason: expect.stringMatching(reason) });

let desk: Desk;
beforeEach(async () => {
  desk = await newDesk();
});

describe('the last line', () => {
  test.each([
    ['a string', 60],
    ['a character', Buffer.from(two).indexOf('ö') + 1],
  ])('is pending while it is cut in %s, and a row once it is whole', async (_, cut) => {
    const file = desk.write(
      'a.jsonl',
      Buffer.concat([Buffer.from(`${one}\n`), Buffer.from(two).subarray(0, cut)]),
    );
    const waiting = [{ file, reason: 'Line 2 is still being written.' }];
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, pending: 1, waiting });
    expect(await desk.import()).toMatchObject({ ...NOTHING, pending: 1 });
    expect(await desk.call('GET', '/v1/imports')).toEqual({ running: null, waiting });

    desk.append('a.jsonl', Buffer.from(`${two}\n`).subarray(cut));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, waiting: [] });
    expect(await desk.data()).toEqual([one, two]);
    expect((await desk.call('GET', '/v1/imports')).waiting).toEqual([]);
  });

  test('is a row when it is whole but has no line end, and only one when that follows', async () => {
    desk.write('a.jsonl', `${one}\n${two}`);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2 });
    desk.append('a.jsonl', `\r\n${three}`);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
    expect(await desk.data()).toEqual([one, two, three]);
  });

  test('is rejected when its file has gone idle, and still becomes a row if it is finished', async () => {
    const file = makeIdle(desk.write('a.jsonl', `${one}\n${two.slice(0, 60)}`));
    const rejected = [rejection(file, 2, /not valid JSON/)];
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, rejected });
    desk.append('a.jsonl', `${two.slice(60)}\n`);
    expect(await desk.import()).toMatchObject({ rows: 1, rejected: [] });
    expect(await desk.data()).toEqual([one, two]);
  });

  test('is pending when it is also the first', async () => {
    desk.write('a.jsonl', one.slice(0, 9));
    expect(await desk.import()).toMatchObject({ ...NOTHING, pending: 1 });
    desk.append('a.jsonl', one.slice(9));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
  });
});

test('drops a byte order mark, CRLF and blank lines, and numbers lines as an editor does', async () => {
  const file = desk.write('a.jsonl', `\uFEFF${one}\r\n\r\n \t\n${two}\r\n\noops\r\n${three}\n\n`);
  const rejected = [rejection(file, 6, /not valid JSON/)];
  expect(await desk.import()).toMatchObject({ ...NOTHING, files: 1, rows: 3, rejected });
  expect(await desk.data()).toEqual([one, two, three]);
});

test.each([
  ['raw line and paragraph separators', '"a\u2028b\u2029c\u0085d"'],
  ['an escaped NUL', '"a\\u0000b"'],
  ['half a surrogate pair', '"a\\ud83d b\\udc00"'],
  ['numbers that a parser would change', '[12345678901234567890, 1.0, 1E+2, -0]'],
  ['repeated and numeric keys', '{"b":1,"2":2,"b":3,"__proto__":{}}'],
  ['very deep nesting', `${'[{"type":"tool_result","content":'.repeat(50_000)}0${'}]'.repeat(50_000)}`],
])('keeps %s byte for byte', async (_, value) => {
  const lines = [one, two.replace('"twö"', value), three];
  desk.write('a.jsonl', jsonLines(lines));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 3 });
  expect(await desk.data()).toEqual(lines);
});

test('keeps a NUL or half a surrogate pair in a session, cwd or type', async () => {
  const odd = 'a\0b\ud83d';
  desk.write('a.jsonl', jsonLines([claudeSession(odd).user(`/${odd}`, 'hello', { type: odd })]));
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
  expect(await desk.rows()).toMatchObject([{ session: odd, cwd: `/${odd}`, type: odd }]);
});

describe('damage', () => {
  const DAMAGE = [
    ['a cut record spliced into another', two.slice(0, 70) + two.slice(0, 90), /not valid JSON/],
    ['a run of NUL bytes', '\0'.repeat(3_000_000), /NUL bytes/],
    ['JSON that is no object', '[1]', /not an object/],
    ['Latin-1 text', Buffer.from(two, 'latin1'), /not UTF-8/],
  ] as const;

  test.each(DAMAGE)('of %s is reported once, and costs only its line', async (_, damaged, reason) => {
    const file = desk.write('a.jsonl', `${one}\n`);
    desk.append('a.jsonl', damaged);
    desk.append('a.jsonl', `\n${three}\n`);
    expect(await desk.import()).toMatchObject({
      ...NOTHING,
      rows: 2,
      rejected: [rejection(file, 2, reason)],
    });
    expect(await desk.import()).toMatchObject(NOTHING);
    expect(await desk.data()).toEqual([one, three]);
  });

  test('in the first line does not hide the format', async () => {
    const file = desk.write('a.jsonl', jsonLines([one.slice(30), two]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, rejected: [{ file, line: 1 }] });
  });

  test('beyond 10,000 lines of a file is counted in one entry', async () => {
    const file = desk.write('a.jsonl', `${one}\n${'x\n'.repeat(10_005)}${two}\n`);
    const { rows, rejected } = await desk.import();
    expect([rows, rejected.length]).toEqual([2, 10_001]);
    expect(rejected.at(-1)).toEqual(rejection(file, 10_002, /5 more rejected from here to line 10006/));
  });
});

describe.each(Object.entries(ENCODERS))('a .%s file', (extension, encode) => {
  const name = `a.jsonl.${extension}`;
  const many = texts(Array.from({ length: 3000 }, (_, at) => session.user(WORK, `line ${at}`)));

  test('is read through every block and frame', async () => {
    desk.write(name, Buffer.concat([encode(jsonLines(many)), encode(one.slice(0, 9)), encode(one.slice(9))]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 3001 });
    expect(await desk.data()).toEqual([...many, one]);
  });

  test('that is cut short gives the lines before the cut, then waits, then names the line', async () => {
    const whole = encode(jsonLines(many));
    const file = desk.write(name, whole.subarray(0, whole.length >> 1));
    const { rows, ...counts } = await desk.import();
    expect(rows).toBeGreaterThan(1000);
    expect(counts).toMatchObject({ pending: 1, rejected: [] });
    expect(await desk.data()).toEqual(many.slice(0, rows));

    makeIdle(file);
    const rejected = [rejection(file, rows + 1, /compressed data stops here/)];
    expect(await desk.import()).toMatchObject({ ...NOTHING, rejected });
    desk.write(name, whole);
    expect(await desk.import()).toMatchObject({ rows: many.length - rows, rejected: [] });
    expect(await desk.data()).toEqual(many);
  });

  test('that is cut before its first line is not taken for an empty one', async () => {
    const file = makeIdle(desk.write(name, encode(one).subarray(0, 20)));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rejected: [rejection(file, 1, /stops here/)] });
  });
});

test('reads a zstd file that starts with a skippable frame', async () => {
  desk.write(
    'a.jsonl.zst',
    Buffer.concat([Buffer.from('502a4d180400000000000000', 'hex'), ENCODERS.zst(one)]),
  );
  expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
});

test('stores nothing of a gzip file whose checksum fails, however late that shows', async () => {
  const lines = Array.from({ length: 12 }, () => session.user(WORK, 'long '.repeat(200_000)));
  const packed = ENCODERS.gz(jsonLines(lines));
  packed[packed.length - 6] ^= 1;
  const rejected = [rejection(desk.write('a.jsonl.gz', packed), null, /gzip data is damaged/)];
  expect(await desk.import()).toMatchObject({ ...NOTHING, rejected });
});

describe('telling files apart', () => {
  test.each([
    ['claude-code', session.id, [one]],
    ['codex', 'thread', [codexSession('thread').meta(WORK)]],
  ])('reads a %s file that starts with an unknown line type', async (source, id, rest) => {
    desk.write('a.jsonl', jsonLines([{ type: 'yet-to-come', value: 1 }, ...rest]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2 });
    expect((await desk.rows())[0]).toMatchObject({ source, session: id, cwd: WORK, type: 'yet-to-come' });
  });

  test('reads the legacy Codex format', async () => {
    const say = (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
    const lines = texts([
      { id: 'thread', timestamp: '2025-08-01T10:00:00.000Z', instructions: null },
      { record_type: 'state' },
      say(`<environment_context>\n  <cwd>${WORK}</cwd>\n</environment_context>`),
      { record_type: 'state' },
      say('hello'),
    ]);
    desk.write('rollout.jsonl', jsonLines(lines));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 5 });
    expect(await desk.data('')).toEqual(lines);
    expect(await desk.rows()).toMatchObject(
      lines.map(() => ({ source: 'codex', session: 'thread', cwd: WORK })),
    );
  });

  test('finds nothing wrong with an empty file, and reads it when it grows', async () => {
    const file = makeIdle(desk.write('a.jsonl', ''));
    expect(await desk.import({ paths: [file] })).toMatchObject({ ...NOTHING, files: 1 });
    desk.append('a.jsonl', one);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
  });

  test('passes over other files in a folder, and refuses them by name', async () => {
    desk.write('a.jsonl', one);
    desk.write('a/tool-results/output.txt', 'plain text');
    const meta = desk.write('a/subagents/agent-1.meta.json', '{\n  "agentType": "helper"\n}');
    const history = desk.write('history.jsonl', jsonLines([{ display: 'hi', sessionId: session.id }]));
    const skipped = [{ file: history }];
    expect(await desk.import()).toMatchObject({ ...NOTHING, files: 1, rows: 1, pending: 2, skipped });

    const missing = join(desk.folder, 'missing.jsonl');
    expect((await desk.import({ paths: [meta, history, missing, desk.folder] })).rejected).toEqual([
      rejection(missing, null, /no such file/),
      rejection(meta, 1, /not a Claude Code or Codex transcript/),
      rejection(history, 1, /not a Claude Code or Codex transcript/),
    ]);
  });

  test('keeps two sessions whose files have the same first line', async () => {
    const first = session.summary('Earlier work', 'leaf');
    desk.write('a.jsonl', jsonLines([first, one]));
    desk.write('b.jsonl', jsonLines([first, claudeSession().user(WORK, 'other')]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, files: 2, rows: 4 });
    expect(new Set((await desk.rows()).map(({ id }) => id)).size).toBe(4);
  });

  test("does not read one client's lines as the other's when files were joined", async () => {
    const codex = codexSession();
    const row = { source: 'app', session: 's', cwd: '/private', data: {} };
    const lines = [one, codex.meta('/private'), { type: 'message', content: 'canary' }, two, row, three];
    const file = desk.write('a.jsonl', jsonLines(lines));
    expect((await desk.import()).rejected).toEqual([
      rejection(file, 2, /codex line in a claude-code transcript/),
      rejection(file, 3, /codex line/),
      rejection(file, 5, /Weir row/),
    ]);
    expect(await desk.data()).toEqual([one, two, three]);
  });

  test('follows a link that loops only once', async () => {
    desk.write('deep/a.jsonl', one);
    symlinkSync(desk.folder, join(desk.folder, 'deep', 'again'));
    expect(await desk.import()).toMatchObject({ ...NOTHING, files: 1, rows: 1 });
  });

  test('reports a file or folder whose name is not UTF-8', async () => {
    writeFileSync(Buffer.from(`${desk.folder}/caf\xe9.jsonl`, 'latin1'), one);
    mkdirSync(Buffer.from(`${desk.folder}/d\xe9p\xf4t`, 'latin1'));
    const reason = expect.stringMatching(/name is not UTF-8/);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rejected: [{ reason }, { reason }] });
  });
});
