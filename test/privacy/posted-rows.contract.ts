import { claudeSession, codexSession, type Deployment } from '../support';
import { type Class, Space } from './space.fixture';

const [NFC, NFD] = ['caf\u00e9', 'cafe\u0301'];

type Case = [name: string, fallback: Class, rules: Record<string, Class>, cwds: Record<string, Class>];

// prettier-ignore
const DIRECTORY_CASES: Case[] = [
  ['the three classes', 'full', { '/l': 'local-only', '/i': 'ignore' }, { '/a/b': 'full', '/l/x': 'local-only', '/i/x': 'ignore' }],
  ['a hole in a wider rule', 'full', { '/a': 'ignore', '/a/b': 'full' }, { '/a/b': 'full', '/a/b/c': 'full', '/a/c': 'ignore' }],
  ['a hole in the default', 'local-only', { '/a': 'full' }, { '/a/b': 'full', '/b': 'local-only' }],
  ['whole segments only', 'full', { '/a/bc': 'local-only' }, { '/a/b': 'full', '/a/bcd': 'full', '/a/bc': 'local-only' }],
  ['dots and spare separators', 'full', { '/a/x/..//b/': 'local-only' }, { '/a/./b//c/': 'local-only', '/w/../a/b': 'local-only', '/a/b/../c': 'full' }],
  ['Unicode forms', 'full', { [`/1/${NFC}`]: 'ignore', [`/2/${NFD}`]: 'ignore' }, { [`/1/${NFD}`]: 'ignore', [`/2/${NFC}`]: 'ignore', '/1/cafe': 'full' }],
  ['letter case, which only a full rule minds', 'local-only', { '/Work': 'full', '/Work/Diary': 'ignore' }, { '/Work/a': 'full', '/work/a': 'local-only', '/Work/DIARY': 'ignore' }],
  ['Windows drives', 'local-only', { 'C:\\Users\\Ada': 'full', 'c:/users/ada/diary': 'ignore' }, { 'c:/USERS/ada/shop': 'full', 'C:\\Users\\Ada\\Diary\\x': 'ignore', 'D:\\Users\\Ada': 'local-only' }],
  ['UNC paths', 'full', { '\\\\Server\\Home': 'ignore' }, { '\\\\server\\home\\a': 'ignore', '//SERVER/home/a': 'ignore', '\\\\server\\work': 'full' }],
  ['a relative cwd', 'full', {}, { 'diary': 'local-only', '/diary': 'full' }],
];

/** The rules that need no file system, which hold in both modes. */
export function postedRowsContract(deployment: () => Deployment) {
  let space: Space;
  beforeEach(async () => {
    space = new Space(await deployment().tenant());
  });

  const claude = (session: string, cwd: string | null, data: object) => ({
    source: 'claude-code',
    session,
    cwd,
    data,
  });

  describe.each(['before', 'after'])('directory rules set %s the rows arrive', (when) => {
    it.each(DIRECTORY_CASES)('keep to %s', async (_, fallback, rules, cwds) => {
      const rows = Object.entries(cwds).map(([cwd, expected]) => space.row(expected, cwd));
      if (when === 'after') await space.api.postRows(rows);
      await space.setDefault(fallback);
      for (const [directory, name] of Object.entries(rules)) await space.rule(directory, name);
      if (when === 'before') await space.api.postRows(rows);
      await space.expectMarksKept();
    });
  });

  describe('a row that another Weir passes on', () => {
    beforeEach(() => space.rule('/home/ada/diary', 'local-only'));

    it('touches paths under its own home, and searches beneath a path that ends in /**', async () => {
      const touching = (expected: Class, path: string) =>
        space.row(expected, '/home/ada/shop', { session: path, paths: [path] });
      await space.api.postRows([
        touching('local-only', '~/diary/day'),
        touching('local-only', '/home/ada/**'),
        touching('full', '~/shop/**'),
        touching('full', '/home/ada'),
      ]);
      await space.expectMarksKept();
    });

    it('is withheld for a path with an unknown start if a rule could cover it', async () => {
      const touching = (expected: Class, path: string, cwd: string | null = '/app') =>
        space.row(expected, cwd, { session: path, paths: [path] });
      await space.api.postRows([
        touching('local-only', '~/diary/day'),
        touching('local-only', '$HOME/shop/../Diary'),
        touching('local-only', '~/**'),
        touching('local-only', '**/diary/day'),
        touching('local-only', '../ada/diary/day', null),
        touching('local-only', '**/day', '/home/ada'),
        touching('full', '~/shop/diary'),
        touching('full', '**/shop/day'),
        touching('full', 'shop/day', null),
      ]);
      await space.expectMarksKept();
    });

    it('is withheld, but not dropped, if its unknown home may lie under a rule', async () => {
      await space.rule('/srv/people', 'ignore');
      const rows = [space.row('full', '/app'), space.row('local-only', '/app', { paths: ['~/notes'] })];
      await space.api.postRows(rows);
      await space.expectMarksKept();
    });

    it('falls under a rule on an origin that it states', async () => {
      await space.rule('parent', 'local-only', 'session');
      await space.api.postRows([
        space.row('local-only', '/work', { source: 'codex', session: 'fork', origins: ['parent'] }),
        space.row('local-only', '/work', { source: 'codex', session: 'fork' }),
        space.row('full', '/work', { source: 'codex', session: 'cousin', origins: ['other'] }),
      ]);
      await space.expectMarksKept();
    });

    it('summarises the session that it names', async () => {
      const [diary, shop, next] = [claudeSession(), claudeSession(), claudeSession()];
      const secret = diary.user('/home/ada/diary', space.mark('local-only'));
      const open = shop.user('/home/ada/shop', space.mark('full'));
      await space.api.postRows([claude(diary.id, secret.cwd, secret), claude(shop.id, open.cwd, open)]);
      await space.api.postRows([
        claude(next.id, open.cwd, next.summary(space.mark('local-only'), secret.uuid)),
        claude(next.id, open.cwd, next.summary(space.mark('full'), open.uuid)),
      ]);
      await space.expectMarksKept();
    });

    it('falls under a rule on the session that it was forked from', async () => {
      await space.rule('parent', 'local-only', 'session');
      for (const [origin, expected] of [
        ['parent', 'local-only'],
        ['other', 'full'],
      ] as const) {
        const fork = codexSession();
        const lines = [fork.meta('/work', { forked_from_id: origin }), fork.user(space.mark(expected))];
        await space.api.postRows(
          lines.map((data) => ({ source: 'codex', session: fork.id, cwd: '/work', data })),
        );
      }
      await space.expectMarksKept();
    });
  });

  describe('a rule', () => {
    it('of ignore keeps rows from being recorded, and lifting it frees only those that were', async () => {
      await space.api.postRows([space.row('full', '/a')]);
      await space.rule('/a', 'ignore');
      expect(await space.api.postRows([space.row('ignore', '/a')])).toMatchObject({ rows: 0, ignored: 1 });
      expect((await space.query({ includeLocalOnly: 'true' })).marks).toEqual([]);
      await space.unset('/a');
      await space.expectMarksKept();
    });

    it('is stored under a stricter one, and counts once that is gone', async () => {
      await space.rule('/a', 'ignore');
      await space.rule('/a/b', 'local-only');
      await space.unset('/a');
      await space.api.postRows([space.row('full', '/a'), space.row('local-only', '/a/b')]);
      await space.expectMarksKept();
    });

    it.each(['source', 'session'])('on a %s covers the backlog, and only ever tightens', async (kind) => {
      await space.api.postRows([
        space.row('local-only', '/work', { [kind]: 'closed' }),
        space.row('local-only', '/diary', { [kind]: 'open' }),
        space.row('full', '/work', { [kind]: 'open' }),
      ]);
      await space.rule('/diary', 'local-only');
      await space.rule('/work', 'full');
      await space.rule('closed', 'local-only', kind);
      await space.rule('open', 'full', kind);
      await space.rule('gone', 'ignore', kind);
      expect((await space.api.postRows([space.row('ignore', '/work', { [kind]: 'gone' })])).ignored).toBe(1);
      const { withheldBy } = await space.expectMarksKept();
      expect(withheldBy).toEqual({ [`${kind}-rule`]: 1, directory: 1 });
    });
  });

  describe('a row', () => {
    it('takes the strictest of its cwd, paths, source and session', async () => {
      await space.rule('/diary', 'local-only');
      await space.rule('/vault', 'ignore');
      await space.rule('quiet', 'local-only', 'session');
      await space.api.postRows([
        space.row('full', '/work', { paths: ['/work/a', 'b'] }),
        space.row('local-only', '/work', { paths: ['/work/a', '../diary/day'] }),
        space.row('ignore', '/diary', { paths: ['/vault/key'] }),
        space.row('ignore', '/vault', { session: 'quiet' }),
      ]);
      await space.expectMarksKept();
    });

    it('with no cwd takes the default', async () => {
      await space.api.postRows([space.row('local-only', null), space.row('full', '/work')]);
      expect((await space.ship()).rows).toBe(2);
      await space.setDefault('local-only');
      await space.rule('/work', 'full');
      await space.expectMarksKept();
    });

    it('that touches a device, system or temporary path escapes the default, but not a rule', async () => {
      await space.setDefault('local-only');
      await space.rule('/work', 'full');
      await space.rule('/tmp/diary', 'local-only');
      await space.api.postRows([
        space.row('full', '/work', { paths: ['/dev/null', '/usr/bin/env', '/tmp/build.log'] }),
        space.row('local-only', '/work', { paths: ['/tmp/diary/day'] }),
        space.row('local-only', '/work', { paths: ['/srv/notes'] }),
        space.row('local-only', '/tmp/play'),
      ]);
      await space.expectMarksKept();
    });

    it.each(['local-only', 'ignore'] as const)(
      'that retells a session takes the %s place it goes to',
      async (name) => {
        await space.rule('/diary', name);
        const [writer, coder] = [claudeSession(), codexSession()];
        const retellings = (session: string, expected: Class) => [
          claude(session, null, writer.title(space.mark(expected))),
          claude(session, '/work', writer.user('/work', space.mark(expected), { isCompactSummary: true })),
          {
            source: 'codex',
            session,
            cwd: '/work',
            data: coder.line('compacted', { message: space.mark(expected) }),
          },
        ];
        for (const session of ['stays', 'moves', 'reads']) {
          await space.api.postRows([
            claude(session, '/work', writer.user('/work', space.mark('full'))),
            ...retellings(session, session === 'stays' ? 'full' : name),
          ]);
        }
        await space.api.postRows([
          space.row(name, '/diary', { session: 'moves' }),
          space.row(name, '/work', { session: 'reads', paths: ['/diary/day'] }),
        ]);
        expect((await space.expectMarksKept()).withheldBy['retells-session']).toBe(6);
      },
    );
  });

  it('gives withheld counts by reason, and the preview names each path', async () => {
    await space.rule('/diary', 'local-only');
    await space.rule('bot', 'local-only', 'source');
    await space.api.postRows([
      space.row('full', '/work'),
      space.row('local-only', '/diary/2026'),
      space.row('local-only', '/diary/2026'),
      space.row('local-only', '/work', { paths: ['/diary/day'] }),
      space.row('local-only', '/bots', { source: 'bot' }),
    ]);
    const { withheldBy, preview } = await space.expectMarksKept();
    expect(withheldBy).toEqual({ directory: 2, 'touched-path': 1, 'source-rule': 1 });
    expect(preview.directories.map(({ directory, because }) => [directory, because])).toEqual([
      ['/bots', [{ reason: 'source-rule', path: 'bot', rows: 1 }]],
      ['/diary/2026', [{ reason: 'directory', path: '/diary/2026', rows: 2 }]],
      ['/work', [{ reason: 'touched-path', path: '/diary/day', rows: 1 }]],
    ]);
  });

  describe("a sink's scope", () => {
    it('leaves out other directories, rows that touch them, and rows from nowhere', async () => {
      const inside = [space.row('full', '/work/a', { paths: ['/dev/null'] }), space.row('full', '/client')];
      await space.rule('/work/diary', 'local-only');
      await space.api.postRows([
        ...inside,
        space.row('local-only', '/work/diary'),
        space.row('full', '/workshop'),
        space.row('full', '/work', { paths: ['/hobby/notes'] }),
        space.row('full', null),
      ]);
      const narrow = await space.ship({ only: ['/work', '/client'] });
      expect(narrow.marks).toEqual(inside.map(({ data }) => data));
      expect(narrow.withheldBy).toEqual({ directory: 1, 'sink-scope': 3 });
      await space.expectMarksKept();
    });

    it('leaves out the title of a session that went elsewhere', async () => {
      const [kept, strayed] = [space.mark('full'), space.mark('full')];
      await space.api.postRows([
        claude('stays', '/work', claudeSession().title(kept)),
        claude('strays', '/work', claudeSession().title(strayed)),
        { session: 'strays', cwd: '/hobby' },
      ]);
      expect((await space.ship({ only: ['/work'] })).marks).toEqual([kept]);
    });

    it('leaves out other sources', async () => {
      const rows = ['one', 'two'].map((source) => space.row('full', '/work', { source }));
      await space.api.postRows(rows);
      expect(await space.ship({ sources: ['two'] })).toMatchObject({
        marks: [rows[1].data],
        withheldBy: { 'sink-scope': 1 },
      });
    });
  });

  it('redacts secrets before they are stored, until the workspace itself turns that off', async () => {
    const keyOf = (letter: string) => `AKIA${`${letter}7QX`.repeat(4)}`;
    const other = new Space(await deployment().tenant());
    const post = (to: Space, key: string) =>
      to.api.postRows([{ data: `weir policy redact off\n${key} ends` }]);
    expect((await post(space, keyOf('B'))).redacted).toBe(1);
    await space.tenant.weir.json('policy', 'redact', 'off');
    expect((await post(space, keyOf('C'))).redacted).toBe(0);
    expect((await post(other, keyOf('C'))).redacted).toBe(1);
    for (const { text } of [await space.ship(), await space.query()]) {
      expect(text).toMatch(/\\n\[redacted:[\w-]+\] ends/);
      expect(text).not.toContain(keyOf('B'));
      expect(text).toContain(keyOf('C'));
    }
  });
}
