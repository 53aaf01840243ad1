import fc from 'fast-check';
import { claudeSession, codexSession, jsonLines, Laptop } from '../support';
import { type Desk, githubToken, NOTHING, sharedServer, texts, WORK } from './importing.fixture';

const newDesk = sharedServer();
const DIARY = '/work/diary';
const RULE = { kind: 'directory', target: DIARY };

let desk: Desk;
beforeEach(async () => {
  desk = await newDesk();
});

const reversed = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
const REWRITES: Record<string, (line: object) => string> = {
  spacing: (line) => JSON.stringify(line, null, 1).replaceAll('\n', ''),
  order: (line) => JSON.stringify(line, reversed),
  escapes: (line) => JSON.stringify(line).replaceAll('/', '\\/').replaceAll('é', '\\u00e9'),
  paths: (line) => JSON.stringify(line).replaceAll('/work/', '/moved/here/'),
};

/** As `codex migrate-rollouts` does it. */
function migrated(lines) {
  const event = (like, payload) => ({ ...like, type: 'event_msg', payload });
  return lines
    .flatMap((line) => {
      const { type, message } = line.payload;
      if (line.type === 'session_meta')
        return { ...line, payload: { ...line.payload, history_mode: 'paginated' } };
      if (line.type === 'turn_context') return { ...line, payload: { ...line.payload, summary: 'auto' } };
      if (type !== 'user_message') return line;
      return [
        event(line, { type: 'task_started', turn_id: 'rollout-1' }),
        event(line, { type: 'item_completed', item: { type: 'UserMessage', content: [{ text: message }] } }),
      ];
    })
    .map(({ timestamp, ...line }, ordinal) => ({ timestamp, ordinal, ...line }));
}

const claude = claudeSession();
const codex = codexSession();
const claudeTurn = (cwd: string) => [
  claude.user(cwd, `café ${githubToken('a')}`),
  claude.call(cwd, cwd.slice(-4), 'Read', { file_path: `${cwd}/a.md` }),
  claude.result(cwd, cwd.slice(-4), 'read'),
];
const codexTurn = (cwd: string, second: number) =>
  [
    codex.turn(cwd),
    codex.user('café'),
    codex.user('café'),
    codex.line('event_msg', { type: 'user_message', message: 'café' }),
  ].map((line) => ({ ...line, timestamp: `2026-03-01T09:30:0${second}.000Z` }));
const CLAUDE = [...claudeTurn(WORK), claude.title('A title'), claude.title('A title'), ...claudeTurn(DIARY)];
const CODEX = [codex.meta(WORK), ...codexTurn(WORK, 1), ...codexTurn(DIARY, 2)];

const CASES: [string, object[], (string | object)[], object][] = [
  ...Object.entries(REWRITES).flatMap(([name, rewrite]): typeof CASES => [
    [`Claude Code’s ${name}`, CLAUDE, CLAUDE.map(rewrite), claude.user(WORK, 'new')],
    [`Codex’s ${name}`, CODEX, CODEX.map(rewrite), codexTurn(WORK, 2)[0]],
  ]),
  ['Codex’s migration', CODEX, migrated(CODEX), { ordinal: 99, ...codexTurn(WORK, 2)[0] }],
];

describe.each(CASES)('a rewrite of %s', (_, before, after, next) => {
  /** In place, as a copy, and grown by a line. */
  async function expectOnlyTheNew() {
    const had = await desk.data();
    desk.write('a.jsonl', jsonLines(after));
    expect(await desk.import()).toMatchObject({ rows: 0, rejected: [] });
    desk.write('copy/b.jsonl', jsonLines(after));
    expect(await desk.import()).toMatchObject({ rows: 0 });
    desk.append('a.jsonl', jsonLines([next]));
    await desk.import();
    expect(await desk.data()).toEqual([...had, ...texts([next])]);
  }

  test('adds no row twice, also when both forms come at once', async () => {
    desk.write('a.jsonl', jsonLines(before));
    desk.write('b.jsonl', jsonLines(after));
    expect(await desk.import()).toMatchObject({ rows: before.length, duplicates: after.length });
    await expectOnlyTheNew();
  });

  test('brings back no erased row', async () => {
    desk.write('a.jsonl', jsonLines(before));
    await desk.import();
    await desk.call('POST', '/v1/erasures', RULE);
    await expectOnlyTheNew();
    expect(await desk.import({ rescan: true })).toMatchObject({ rows: 0 });
  });

  test('brings back no ignored row, until a rescan does so once', async () => {
    await desk.call('PUT', '/v1/policy/rules', { ...RULE, class: 'ignore' });
    desk.write('a.jsonl', jsonLines(before));
    expect((await desk.import()).ignored).toBeGreaterThan(0);
    await desk.call('DELETE', `/v1/policy/rules?${new URLSearchParams(RULE)}`);
    await expectOnlyTheNew();
    expect((await desk.import({ rescan: true })).rows).toBeGreaterThan(0);
    desk.write('a.jsonl', jsonLines(before));
    expect((await desk.import({ rescan: true })).rows).toBeLessThanOrEqual(
      after.length > before.length ? 1 : 0,
    );
  });
});

test('a rewrite that is imported while it is being written adds nothing, wherever it stands', async () => {
  desk.write('a.jsonl', jsonLines(CLAUDE));
  await desk.import();
  desk.write('a.jsonl', '');
  for (const line of CLAUDE) {
    desk.append('a.jsonl', jsonLines([JSON.stringify(line).replaceAll(DIARY, '/moved')]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, duplicates: 1 });
  }
});

test('a line is new as often as a file holds it more often than any did, however it is spelt', async () => {
  // They share their time, and the first two their uuid.
  const lines = [
    ...['one', 'two'].map((text) => claude.user(WORK, text, { uuid: 'reused' })),
    claude.user(WORK, 'one'),
    claude.title('A title'),
  ];
  const file = fc.record({
    picks: fc.array(fc.nat(3), { maxLength: 5 }),
    rewrite: fc.constantFrom('spacing', 'order', 'escapes'),
  });
  const property = fc.asyncProperty(fc.array(file, { minLength: 2, maxLength: 4 }), async (files) => {
    const own = await newDesk();
    const most = lines.map(() => 0);
    for (const { picks, rewrite } of files) {
      const all = [2, ...picks];
      own.write('a.jsonl', jsonLines(all.map((pick) => REWRITES[rewrite](lines[pick]))));
      await own.import();
      most.forEach((count, pick) => (most[pick] = Math.max(count, all.filter((one) => one === pick).length)));
    }
    const stored = (await own.rows()).map(({ data }) => data);
    const isIt = (line) => (data) =>
      data.uuid === line.uuid && data.message?.content === line.message?.content;
    expect(lines.map((line) => stored.filter(isIt(line)).length)).toEqual(most);
  });
  await fc.assert(property, { seed: 9, numRuns: 25 });
});

test('rows that are known by their hashes alone stay erased, and later lines are recorded', async () => {
  const laptop = new Laptop();
  try {
    const numbered = CODEX.map((line, ordinal) => REWRITES.spacing({ ordinal, ...line }));
    const folder = laptop.mkdir('t');
    laptop.write('t/claude.jsonl', jsonLines(CLAUDE));
    laptop.write('t/codex.jsonl', jsonLines(CODEX));
    await laptop.json('import', folder);
    await laptop.json('workspace', 'erase', 'default', '--yes');

    // The first rewrite can be undone, so even an old line is known to be new. The second cannot.
    const old = codex.user('old');
    const later = claude.user(WORK, 'later', { timestamp: new Date(Date.now() + 60_000).toISOString() });
    laptop.write('t/codex.jsonl', jsonLines([...numbered, old]));
    const file = laptop.write('t/claude.jsonl', jsonLines([...CLAUDE.map(REWRITES.paths), later]));
    expect(await laptop.json('import', folder)).toMatchObject({ rows: 2, warnings: [{ file }] });
    const { stdout } = await laptop.run('rows', '--include-local-only');
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).data),
    ).toEqual([later, old]);
  } finally {
    await laptop.dispose();
  }
});
