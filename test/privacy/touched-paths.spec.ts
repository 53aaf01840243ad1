import { claudeSession, codexSession } from '../support';
import { type Desk, useDesks } from './desk.fixture';
import type { Class } from './space.fixture';

const openDesk = useDesks();
let desk: Desk;
let work: string;
beforeEach(async () => {
  desk = await openDesk();
  work = desk.mkdir('work');
});

/** A work session that makes one call. The call and its result are marked, and so is what they expose. */
function call(expected: Class, tool: string, input: object, file?: string) {
  const claude = claudeSession();
  const lines = [
    claude.user(work, desk.mark('full')),
    claude.call(work, 'call', tool, { ...input, description: desk.mark(expected) }),
    claude.result(work, 'call', desk.mark(expected)),
    claude.user(work, desk.mark(expected === 'full' ? 'full' : 'local-only')),
  ];
  return desk.record(lines, file);
}

describe('a call that names a private path is withheld with its result', () => {
  const fromHome = (name: string) => `${desk.tenant.name}/${name}/day.md`;

  it.each<[string, string, (name: string) => object]>([
    ['a file argument', 'Read', (name) => ({ file_path: desk.at(`${name}/day.md`) })],
    ['a directory argument', 'LS', (name) => ({ path: desk.at(name) })],
    ['an absolute path', 'Bash', (name) => ({ command: `wc -l "${desk.at(name)}/day.md" | sort` })],
    ['a ~/ path', 'Bash', (name) => ({ command: `cat ~/${fromHome(name)}` })],
    ['a $HOME/ path', 'Bash', (name) => ({ command: `cat $HOME/${fromHome(name)}` })],
    ['a ../ path', 'Bash', (name) => ({ command: `cat ../${name}/day.md` })],
    ['an attached option value', 'Bash', (name) => ({ command: `git -C../${name} log` })],
    ['the end of a computed path', 'Bash', (name) => ({ command: `cat "$TOP/${name}/day.md"` })],
    ['a walk from above', 'Bash', (name) => ({ command: name === 'diary' ? 'tree ..' : 'tree' })],
    ['a link', 'Read', (name) => ({ file_path: `${desk.link(`work/${name}`, name)}/day.md` })],
  ])('as %s', async (_, tool, input) => {
    await desk.explain(desk.marker('diary', 'local-only'));
    await call('local-only', tool, input('diary'));
    await call('full', tool, input('shop'));
    expect((await desk.expectMarksKept()).withheldBy).toEqual({ 'touched-path': 2, 'after-private': 1 });
  });

  it.each([
    ['a program', 'cd ..; API_TOKEN=q7Zk2Lw9Xv4T;find'],
    ['a redirection', 'API_TOKEN=q7Zk2Lw9Xv4T;cat<../diary/day.md'],
    ['the rest of the line', 'curl -H "Authorization: Digest nonce=abc123XYZ" x; cat ../diary/day.md'],
  ])('though a redacted secret swallows %s', async (_, command) => {
    await desk.explain(desk.marker('diary', 'local-only'));
    expect((await call('local-only', 'Bash', { command })).redacted).toBe(1);
    await call('full', 'Bash', { command: 'API_TOKEN=/Abc123XYZ/def456/ghi789 make' });
    await call('full', 'Bash', { command: 'API_TOKEN=q7Zk2Lw9Xv4T;cat<src/main.c' });
    await desk.expectMarksKept();
  });

  it('as a patch header or an attachment', async () => {
    for (const [expected, directory] of [
      ['local-only', desk.marker('diary', 'local-only')],
      ['full', work],
    ] as const) {
      const [codex, claude] = [codexSession(), claudeSession()];
      const input = `*** Begin Patch\n*** Add File: ${directory}/day.md\n+${desk.mark(expected)}\n*** End Patch`;
      await desk.record([
        codex.meta(work),
        codex.line('response_item', { type: 'custom_tool_call', name: 'apply_patch', call_id: '1', input }),
        codex.line('response_item', {
          type: 'custom_tool_call_output',
          call_id: '1',
          output: desk.mark(expected),
        }),
      ]);
      const attachment = { type: 'file', filename: `${directory}/day.md`, content: desk.mark(expected) };
      await desk.record([{ type: 'attachment', sessionId: claude.id, cwd: work, attachment }]);
    }
    await desk.expectMarksKept();
  });

  it('though the result is imported after a restart, and the call itself was ignored', async () => {
    const claude = claudeSession();
    const places = {
      full: work,
      ignore: desk.marker('vault'),
      'local-only': desk.marker('diary', 'local-only'),
    };
    const { file, ignored } = await desk.record(
      Object.entries(places).map(([id, place]) => claude.call(work, id, 'Read', { file_path: `${place}/a` })),
    );
    expect(ignored).toBe(1);
    await desk.weir.kill();
    await desk.weir.restart();
    await desk.record(
      Object.keys(places).map((id: Class) => claude.result(work, id, desk.mark(id))),
      file,
    );
    await desk.expectMarksKept();
  });
});

describe('a result is withheld for what it shows, though no marker was seen before', () => {
  it.each<[string, string, object, (folder: string) => string]>([
    ['a search', 'Grep', { pattern: 'plum' }, (folder) => `${folder}/day.md:1:`],
    ['a search from above', 'Bash', { command: 'find ..' }, (folder) => `../work/${folder}/day.md\n`],
    ['a walk', 'Bash', { command: 'ls -R' }, (folder) => `./${folder}:\n`],
    ['a diff', 'Bash', { command: 'git diff' }, (folder) => `diff --git a/${folder}/a b/${folder}/a\n+`],
    ['a script', 'Bash', { command: 'python3 report.py' }, (folder) => `${work}/${folder}/day.md: `],
  ])('in %s', async (_, tool, input, output) => {
    desk.marker('work/diary', 'local-only');
    for (const [expected, folder] of [
      ['local-only', 'diary'],
      ['full', 'src'],
    ] as const) {
      const claude = claudeSession();
      await desk.record([
        claude.call(work, 'call', tool, { ...input, description: desk.mark('full') }),
        claude.result(work, 'call', output(folder) + desk.mark(expected)),
      ]);
    }
    await desk.expectMarksKept();
  });
});

describe('a search that hides its sources', () => {
  it.each<[string, (path: string) => object]>([
    ['mcp__code__grep', (path) => ({ pattern: 'plum', path })],
    ['Bash', (path) => ({ command: `rg -I plum ${path}` })],
    ['Bash', (path) => ({ command: `grep -rh plum ${path}` })],
    ['Bash', (path) => ({ command: `cat ${path}/*/*/day.md` })],
  ])('by %s touches the known private directories beneath it (%#)', async (tool, input) => {
    await desk.rule(desk.at('ruled/deep/diary'), 'local-only');
    await desk.work(['ignore', desk.marker('marked/deep/vault')]);
    await call('local-only', tool, input(desk.at('ruled')));
    await call('ignore', tool, input(desk.at('marked')));
    await call('full', tool, input(desk.at('ruled/other')));
    await call('full', 'LS', { path: desk.at('ruled') });
    await desk.expectMarksKept();
  });

  it('knows of a marker once `policy explain` has seen it, also after a restart', async () => {
    desk.marker('top/diary', 'local-only');
    await call('local-only', 'Bash', { command: `rg -I plum ${desk.at('top')}` });
    expect((await desk.ship()).withheld).toBe(0);
    await desk.tenant.weir.in(desk.at('top/diary')).json('policy', 'explain', '.');
    await desk.weir.kill();
    await desk.weir.restart();
    await desk.expectMarksKept();
  });

  it('finds a marker that was written in a project after its last session was delivered', async () => {
    await desk.work(['full', desk.mkdir('top/diary/2026')]);
    const sink = await desk.addPausedSink();
    await desk.export(sink);
    desk.marker('top/diary', 'local-only');
    await call('local-only', 'Bash', { command: `rg -I plum ${desk.at('top')}` });
    expect((await desk.export(sink)).marks).toEqual(desk.marksOf('full'));
  });
});

it("withholds reads of Weir's data and other projects' transcripts once anything is private", async () => {
  const { laptop } = desk.weir;
  const read = (expected: Class, file_path: string) =>
    call(expected, 'Read', { file_path }, laptop.path(`.claude/projects/work/${claudeSession().id}.jsonl`));
  await read('local-only', `${laptop.weirHome}/db`);
  await read('local-only', laptop.path('.claude/projects/other/session.jsonl'));
  await read('local-only', laptop.path('.codex/sessions/2026/rollout.jsonl'));
  // The sessions above may have written there what they saw.
  await read('local-only', laptop.path('.claude/projects/work/memory/notes.md'));
  await read('full', laptop.path('.claude/settings.json'));
  expect((await desk.ship()).withheld).toBe(0);
  await desk.rule(desk.at('diary'), 'local-only');
  await desk.expectMarksKept();
});

it('delivers a tool result without the cloud key in it, and changes no other byte', async () => {
  const key = `AKIA${'R7QX'.repeat(4)}`;
  const claude = claudeSession();
  const result = claude.result(work, 'call', `[default]\n${key}\nregion = eu-west-1`);
  expect((await desk.record([claude.call(work, 'call', 'Bash', { command: 'env' }), result])).redacted).toBe(
    1,
  );
  for (const { text } of [await desk.ship(), await desk.query({ includeLocalOnly: 'true' })]) {
    expect(text.replace(/\[redacted:[\w-]+\]/, '§')).toContain(JSON.stringify(result).replace(key, '§'));
    expect(text).not.toContain(key);
  }
});
