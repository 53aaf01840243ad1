import { coworkFolders } from '@weir/agents/claude-code/cowork';
import { claudeSession, jsonLines, Laptop } from '../support';
import { type Desk, NOTHING, sharedServer, texts, WORK } from './importing.fixture';

const newDesk = sharedServer();
const session = claudeSession();
const [one, two, three, title] = texts([
  ...['one', 'two', 'three'].map((text) => session.user(WORK, text)),
  session.title('A title'),
]);

let desk: Desk;
beforeEach(async () => {
  desk = await newDesk();
});

describe('file and line', () => {
  const places = async (from: Desk) => (await from.rows()).map(({ file, line }) => [file, line]);

  test('name no directory but the session’s own, and survive an archive', async () => {
    desk.write(`-work-shop/${session.id}.jsonl`, jsonLines([one, '', two]));
    desk.write(`-work-shop/${session.id}/subagents/agent-a.jsonl`, jsonLines([three]));
    desk.write('diary/subagents/agent-b.jsonl', jsonLines([title, one]));
    await desk.import();
    const expected = [
      [`${session.id}.jsonl`, 1],
      [`${session.id}.jsonl`, 3],
      [`${session.id}/subagents/agent-a.jsonl`, 1],
      ['agent-b.jsonl', 1],
    ];
    expect(await places(desk)).toEqual(expected);

    const other = await newDesk();
    other.write('archive.jsonl', jsonLines(await desk.lines()));
    await other.import();
    expect(await places(other)).toEqual(expected);
  });

  test('are dropped from a sender’s row if they are something else', async () => {
    const extras = [
      { file: 'x'.repeat(1025), line: 0 },
      { file: {}, line: '1' },
      { File: 'a', LINE: 1 },
    ];
    desk.write('a.jsonl', jsonLines(extras.map((more) => ({ source: 's', session: 's', data: 1, ...more }))));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 3 });
    expect(await places(desk)).toEqual(extras.map(() => [undefined, undefined]));
  });
});

describe('a line that holds several records', () => {
  test('keeps the whole ones, reports the cut one, and is a copy of the mended file', async () => {
    const file = desk.write('a.jsonl', jsonLines([one + two, three.slice(0, 130) + three]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 3, rejected: [{ file, line: 2 }] });
    expect(await desk.data()).toEqual([one, two, three]);
    expect((await desk.rows()).map(({ line }) => line)).toEqual([1, 1, 2]);
    desk.write('a.jsonl', jsonLines([one, two, three]));
    expect(await desk.import()).toMatchObject({ ...NOTHING, duplicates: 3 });
  });

  test('waits while its last is being written, and counts towards later repeats', async () => {
    desk.write('a.jsonl', `${one}\n${title}${two.slice(0, 40)}`);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1, pending: 1 });
    desk.append('a.jsonl', `${two.slice(40)}\n`);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 2 });
    desk.append('a.jsonl', `${title}\n`);
    expect(await desk.import()).toMatchObject({ ...NOTHING, rows: 1 });
  });
});

describe('Cowork', () => {
  test('has its transcripts found by default, and nothing else of its folder', async () => {
    const laptop = new Laptop();
    const folder = '.config/Claude/local-agent-mode-sessions/org/account/local_1';
    laptop.write(`${folder}/.claude/projects/-sessions-otter/${session.id}.jsonl`, jsonLines([one, two]));
    for (const name of ['audit.jsonl', 'outputs/a.jsonl', 'uploads/.claude/projects/p/a.jsonl'])
      laptop.write(`${folder}/${name}`, jsonLines([three]));
    try {
      expect(await laptop.json('import')).toMatchObject({ ...NOTHING, files: 1, rows: 2, skipped: [] });
      expect(await laptop.json('import', laptop.path(folder, 'outputs'))).toMatchObject({ rows: 1 });
    } finally {
      await laptop.dispose();
    }
  });

  test.each([
    ['darwin', {}, '/h/Library/Application Support'],
    ['win32', { APPDATA: 'D:/roaming' }, 'D:/roaming'],
    ['linux', { XDG_CONFIG_HOME: '/settings' }, '/settings'],
  ])('is looked for on %s', (platform, env, settings) => {
    expect(coworkFolders(platform, '/h', env)).toContain(`${settings}/Claude/local-agent-mode-sessions`);
  });
});
