import { utimesSync, writeFileSync } from 'node:fs';
import { claudeAgent, codexThread } from './conversation.fixture';
import { type Desk, useDesks } from './desk.fixture';

const openDesk = useDesks();
let desk: Desk;
let shop: string;
let diary: string;
const open = () => desk.mark('full');
const held = () => desk.mark('local-only');

beforeEach(async () => {
  desk = await openDesk();
  [shop, diary] = [desk.mkdir('work/shop'), desk.mkdir('diary')];
  await desk.rule(diary, 'local-only');
});

const erase = (kind: string, target: string) => desk.api.call('POST', '/v1/erasures', { kind, target });

describe('a model that has seen something private', () => {
  it('is withheld from there on, until the rule is lifted', async () => {
    const claude = claudeAgent(shop);
    const { file } = await desk.record([
      claude.title(held()),
      claude.prompt(open()),
      ...claude.read(`${shop}/cart.js`, open()),
      claude.say(open()),
      ...claude.read(`${diary}/tuesday.md`, held()),
      claude.say(held()),
    ]);
    await desk.record(
      [claude.prompt(held()), ...claude.use('Write', { file_path: 'notes.md', content: held() }, held())],
      file,
    );

    const { withheldBy, preview } = await desk.expectMarksKept();
    expect(withheldBy).toEqual({ 'touched-path': 2, 'after-private': 4, 'retells-session': 1 });
    expect(preview.directories[0].because[0]).toEqual({
      reason: 'after-private',
      path: `${diary}/tuesday.md`,
      rows: 4,
    });
    await desk.unset(diary);
    expect((await desk.ship()).withheld).toBe(0);
  });

  it.each(['ignored', 'erased'])('stays withheld when the row that showed it is %s', async (fate) => {
    const codex = codexThread(shop);
    if (fate === 'ignored') await desk.rule(diary, 'ignore');
    const { file } = await desk.record([
      ...codex.start(),
      codex.prompt(open()),
      ...codex.run(`cat ${diary}/tuesday.md`, desk.mark('ignore')),
      codex.say(held()),
    ]);
    if (fate === 'erased') {
      await erase('directory', diary);
      await desk.unset(diary);
    }
    await desk.record([codex.line('turn_context', { cwd: shop }), codex.prompt(held())], file);
    await desk.expectMarksKept();
  });

  it('stays withheld when the open directory in which it read is erased', async () => {
    const [claude, site] = [claudeAgent(shop), desk.mkdir('work/site')];
    const lines = [
      claude.prompt(desk.mark('ignore')),
      ...claude.read(`${diary}/tuesday.md`, desk.mark('ignore')),
    ];
    const harmless = claudeAgent(shop);
    const others = harmless.read(`${shop}/cart.js`, desk.mark('ignore'));
    claude.cwd = harmless.cwd = site;
    await desk.record([...lines, claude.prompt(held())]);
    await desk.record([...others, harmless.prompt(open())]);
    await erase('directory', shop);
    await desk.expectMarksKept();
  });

  it('stays withheld for the rest of a turn in an ignored directory when another is erased', async () => {
    const [claude, site] = [claudeAgent(desk.mkdir('old')), desk.mkdir('work/site')];
    await desk.rule(diary, 'ignore');
    const lines = [claude.prompt(desk.mark('ignore'))];
    claude.cwd = diary;
    lines.push(claude.prompt(desk.mark('ignore')));
    claude.cwd = site;
    await desk.record([...lines, claude.say(held()), claude.prompt(open())]);
    await erase('directory', desk.at('old'));
    await desk.expectMarksKept();
  });

  it('is withheld when it reads again what it read in lines that have been erased', async () => {
    const [claude, taxes] = [claudeAgent(diary), desk.mkdir('taxes')];
    await desk.rule(taxes, 'local-only');
    const read = (name: string, text: string) => claude.read(`${taxes}/${name}`, text);
    const { file } = await desk.record([
      claude.prompt('add up'),
      ...read('a.csv', '1'),
      ...read('b.csv', '2'),
    ]);
    await erase('directory', diary);
    await desk.unset(diary);
    await desk.record([claude.prompt('again'), ...read('a.csv', held()), claude.say(held())], file);
    await desk.work(['full', shop]);
    await desk.expectMarksKept();
  });

  it('is not one that was only told a private path, or was given a title', async () => {
    const claude = claudeAgent(shop);
    await desk.record([
      claude.prompt(`${held()} keep out of ${diary}/tuesday.md`),
      claude.title(held()),
      claude.say(open()),
    ]);
    await desk.expectMarksKept();
  });

  it('is split row by row where it worked in a private directory, from the next prompt on', async () => {
    const claude = claudeAgent(diary);
    const lines = [claude.prompt(held()), ...claude.read(`${diary}/tuesday.md`, held())];
    const [call, result] = claude.use('Bash', { command: `cd ${shop}` }, held());
    claude.cwd = shop;
    const { file } = await desk.record([...lines, call, { ...result, cwd: shop }, claude.say(held())]);
    await desk.record([claude.prompt(`<task-notification>${held()}</task-notification>`)], file);
    await desk.record(
      [claude.prompt(open()), ...claude.read(`${shop}/cart.js`, open()), claude.say(open())],
      file,
    );
    await desk.expectMarksKept();

    await erase('directory', diary);
    expect((await desk.ship()).marks).toEqual(desk.marksOf('full'));
  });

  it('is withheld from a narrowed sink once it has seen what lies outside', async () => {
    const claude = claudeAgent(shop);
    const [before, after] = [open(), open()];
    await desk.record([
      claude.prompt(before),
      ...claude.read('/srv/other/plan.md', 'plan'),
      claude.say(after),
    ]);
    expect(await desk.ship({ only: [shop] })).toMatchObject({
      marks: [before],
      withheldBy: { 'sink-scope': 3 },
    });
    expect((await desk.ship()).marks).toEqual([before, after]);
  });

  it('is told by a call that was written ahead of its place', async () => {
    const claude = claudeAgent(shop);
    const write = (content: string) => {
      const lines = claude.use('Write', { file_path: 'notes.md', content }, 'done');
      const { id, name, input } = lines[0]['message'].content[0];
      return { lines, started: { type: 'call-started', sessionId: claude.id, toolUseId: id, name, input } };
    };
    const [first, second] = [write(open()), write(held())];
    const early = desk.write([second.started]);
    desk.write([claude.prompt(open())], early);
    expect(await desk.import(early)).toMatchObject({ rows: 0, pending: 2 });
    await desk.record(
      [...first.lines, ...claude.read(`${diary}/tuesday.md`, held()), ...second.lines],
      early,
    );
    await desk.expectMarksKept();
  });
});

describe('sub-agents', () => {
  const fileOf = (name: string) => desk.at(`projects/shop/${name}`);

  it('are withheld if they start after an exposure, and ship if they started before', async () => {
    const claude = claudeAgent(shop);
    const lines = [claude.prompt(open())];
    const early = claude.delegate('look');
    desk.write([early.child.prompt(open())], fileOf(early.file));
    lines.push(early.call, ...claude.read(`${diary}/tuesday.md`, held()));
    desk.write([early.child.say(open())], fileOf(early.file));
    const late = claude.delegate(held());
    await desk.record([late.child.prompt(held()), late.child.say(held())], fileOf(late.file));
    expect((await desk.ship()).marks).toEqual([]);

    desk.write([...lines, late.call], fileOf(`${claude.id}.jsonl`));
    await desk.import(fileOf(''));
    await desk.expectMarksKept();
  });

  it.each([
    ['reads a private file', 'local-only'],
    ['works in a private directory', 'local-only'],
    ['sees nothing private', 'full'],
  ] as const)(
    'give their places to their report, which waits for them: one that %s',
    async (what, expected) => {
      const claude = claudeAgent(shop);
      const first = claude.prompt(open());
      const { call, child, file, report } = claude.delegate('look');
      const place = expected === 'full' ? shop : diary;
      const work = [child.prompt(open())];
      if (what.startsWith('works')) child.cwd = diary;
      work.push(...child.read(`${place}/a.md`, desk.mark(expected)), child.say(desk.mark(expected)));
      const parent = fileOf(`${claude.id}.jsonl`);
      const after = [
        report(desk.mark(expected)),
        claude.say(desk.mark(expected)),
        claude.title(desk.mark(expected)),
      ];

      expect(await desk.record([first, call, ...after], parent)).toMatchObject({ rows: 2, pending: 3 });
      await desk.record(work.slice(0, 2), fileOf(file));
      expect(await desk.import(parent)).toMatchObject({ rows: 0, duplicates: 0, pending: 3 });
      desk.write(work.slice(2), fileOf(file));
      expect(await desk.import(parent)).toMatchObject({ rows: 3, duplicates: 0, pending: 0 });
      const { text } = await desk.query({ includeLocalOnly: 'true' });
      const reported = text.split('\n').find((row) => row.includes('"status":"completed"'));
      expect(JSON.parse(reported).paths).toContain(`${place}/a.md`);

      await desk.import(fileOf(file));
      await desk.work(['local-only', diary]);
      await desk.expectMarksKept();
    },
  );

  it.each([
    ['back', -1],
    ['nowhere', 0],
  ])('are ordered by their calls where the clock goes %s', async (_, stepMs) => {
    const claude = claudeAgent(shop);
    const [early, late] = [claude.delegate(open()), claude.delegate(held())];
    const at = (ms: number, lines: object[]) =>
      lines.map((line) => ({ ...line, timestamp: new Date(1e12 + ms).toISOString() }));
    const read = at(0, claude.read(`${diary}/tuesday.md`, held()));
    const { file } = await desk.record([...at(stepMs, [early.call]), ...read]);
    await desk.record(at(stepMs, [early.child.prompt(open())]));
    expect((await desk.ship()).marks).toEqual(desk.marksOf('full'));

    await desk.record(at(stepMs, [late.call]), file);
    await desk.record(at(stepMs, [late.child.prompt(held())]));
    expect((await desk.ship()).marks.filter((mark) => mark.endsWith('local-only'))).toEqual([]);
  });

  it('follow an exposure though they begin with a reply', async () => {
    const claude = claudeAgent(shop);
    await desk.record([claude.prompt(open()), ...claude.read(`${diary}/tuesday.md`, held())]);
    await desk.record([claudeAgent(shop, claude.id, 'compact').say(held())]);
    await desk.expectMarksKept();
  });

  it('bring their parent in with them', async () => {
    const claude = claudeAgent(shop);
    const parent = fileOf(`${claude.id}.jsonl`);
    await desk.record([claude.prompt(open())], parent);
    const { call, child, file } = claude.delegate(held());
    const prompt = child.prompt(held());
    desk.write([...claude.read(`${diary}/tuesday.md`, held()), call], parent);
    await desk.record([prompt], fileOf(file));
    await desk.expectMarksKept();
  });

  it("wait for their parent's transcript while they are new", async () => {
    const claude = claudeAgent(shop);
    const { call, child, file } = claude.delegate('look');
    const prompt = { ...child.prompt(open()), timestamp: new Date().toISOString() };
    expect(await desk.record([prompt], fileOf(file))).toMatchObject({ rows: 0, pending: 1 });
    desk.write([claude.prompt('delegate')], fileOf(`${claude.id}.jsonl`));
    expect(await desk.import(fileOf(''))).toMatchObject({ rows: 1, pending: 1 });
    desk.write([{ ...call, timestamp: prompt.timestamp }], fileOf(`${claude.id}.jsonl`));
    expect(await desk.import(fileOf(''))).toMatchObject({ rows: 2, pending: 0 });
    expect((await desk.ship()).marks).toEqual(desk.marksOf('full'));
  });

  it('hold what follows their report while their transcript is missing, rule or no rule', async () => {
    await desk.unset(diary);
    const claude = claudeAgent(shop);
    const [before, later] = [open(), open()];
    const first = claude.prompt(before);
    const { call, child, file, report } = claude.delegate('look');
    const work = [child.prompt('look'), child.say('nothing')];
    const parent = desk.write(
      [first, call, report('nothing'), claude.say(later)],
      fileOf(`${claude.id}.jsonl`),
    );
    utimesSync(parent, 0, 0);
    await desk.import(parent);
    expect(await desk.ship()).toMatchObject({ marks: [before], withheldBy: { 'unknown-session': 2 } });
    expect((await desk.query()).marks).toEqual([before, later]);

    await desk.record(work, fileOf(file));
    expect(await desk.ship()).toMatchObject({ marks: [before, later], withheld: 0 });
  });

  it('of Codex follow the directory that their parent is in, also one that it has come back to', async () => {
    const parent = codexThread(shop);
    const turnIn = (cwd: string, text: string) => [parent.line('turn_context', { cwd }), parent.prompt(text)];
    const spawn = (text: string) => {
      const child = codexThread(shop, { parent_thread_id: parent.id });
      return desk.record([...child.start(), child.prompt(text)]);
    };
    const { file } = await desk.record([
      ...parent.start(),
      ...turnIn(diary, held()),
      ...turnIn(shop, open()),
    ]);
    await spawn(open());
    await desk.record(turnIn(diary, held()), file);
    await spawn(held());
    await desk.expectMarksKept();
  });

  it("that report outside a sink's scope leave their parent's later rows within it", async () => {
    const claude = claudeAgent(desk.mkdir('work/site'));
    const lines = [claude.prompt('look')];
    const { call, child, file, report } = claude.delegate('look');
    desk.write([child.prompt('look'), child.say('nothing')], fileOf(file));
    lines.push(call, report('nothing'));
    claude.cwd = shop;
    desk.write([...lines, claude.prompt(open())], fileOf(`${claude.id}.jsonl`));
    await desk.import(fileOf(''));
    expect((await desk.ship({ only: [shop] })).marks).toEqual(desk.marksOf('full'));
  });

  it('of Codex follow what their parent had seen at each prompt, and its reviewer all that it did', async () => {
    const parent = codexThread(shop);
    const child = codexThread(shop, { parent_thread_id: parent.id });
    const reviewer = codexThread(shop, {
      parent_thread_id: parent.id,
      source: { subagent: { other: 'guardian' } },
    });
    await desk.record([...parent.start(), parent.prompt(open())], desk.at('parent.jsonl'));
    await desk.record([...child.start(), child.prompt(open()), child.say(open())], desk.at('child.jsonl'));
    await desk.record([...reviewer.start(), reviewer.prompt(open())], desk.at('reviewer.jsonl'));
    await desk.record(parent.run(`cat ${diary}/tuesday.md`, held()), desk.at('parent.jsonl'));
    await desk.record([child.say(open()), child.prompt(held()), child.say(held())], desk.at('child.jsonl'));
    await desk.record([reviewer.prompt(held()), reviewer.say(held())], desk.at('reviewer.jsonl'));
    await desk.expectMarksKept();
  });
});

describe('forks', () => {
  it.each([['replays'], ['points at']])(
    'that start later are exposed, where one %s its parent',
    async (how) => {
      const parent = codexThread(shop);
      const forkOf = () =>
        codexThread(shop, {
          forked_from_id: parent.id,
          history_base: how === 'replays' ? undefined : { thread_id: parent.id },
        });
      const [early, late] = [forkOf(), forkOf()];
      const lines = [...parent.start(), parent.prompt(open())];
      const { file } = await desk.record(early.start());
      await desk.record([...lines, ...parent.run(`cat ${diary}/tuesday.md`, held())]);
      await desk.record([early.prompt(open())], file);
      await desk.record([...late.start(), late.prompt(held())]);
      await desk.expectMarksKept();
    },
  );

  it('that point at a session in a private directory are withheld, with their compactions', async () => {
    const parent = codexThread(diary);
    const fork = codexThread(shop, { history_base: { thread_id: parent.id } });
    await desk.record([...parent.start(), parent.prompt(held())]);
    await desk.record([...fork.start(), fork.say(held()), fork.line('compacted', { message: held() })]);
    await desk.work(['full', shop]);
    const { withheldBy } = await desk.expectMarksKept();
    expect(withheldBy).toMatchObject({ 'retells-session': 2, 'after-private': 2 });
  });

  describe('of Claude Code that name no parent', () => {
    function forked(mark: () => string, cwd = shop) {
      const parent = claudeAgent(cwd);
      const lines = [parent.prompt(mark(), { promptId: 'first', turnPromptId: 'first' }), parent.say(mark())];
      const fork = (own: () => string) => {
        const agent = claudeAgent(shop);
        const copied = lines.map((line) => ({ ...line, sessionId: agent.id, promptId: agent.id }));
        return {
          id: agent.id,
          lines: [...copied, agent.prompt(own(), { promptId: agent.id, turnPromptId: agent.id })],
        };
      };
      return { parent, lines, fork };
    }

    it("fall under a rule on their parent, whichever is read first, and not under a sibling's", async () => {
      const [closed, other] = [forked(held), forked(open)];
      const sibling = other.fork(held);
      for (const lines of [
        closed.fork(held).lines,
        closed.lines,
        other.lines,
        sibling.lines,
        other.fork(open).lines,
      ])
        await desk.record(lines);
      for (const id of [closed.parent.id, sibling.id]) await desk.rule(id, 'local-only', 'session');
      await desk.expectMarksKept();
    });

    it.each(['session', 'directory'])(
      'bring back no row of an erased %s, and take no parent with them',
      async (kind) => {
        const gone = () => desk.mark('ignore');
        const [erased, kept] = [forked(gone, diary), forked(open)];
        const [fork, sibling] = [kept.fork(gone), kept.fork(open)];
        for (const lines of [erased.lines, kept.lines, fork.lines, sibling.lines]) await desk.record(lines);
        await erase('session', fork.id);
        await erase(kind, kind === 'session' ? erased.parent.id : diary);
        await desk.record(erased.fork(kind === 'session' ? gone : open).lines);
        await desk.expectMarksKept();
      },
    );
  });

  it("of Claude Code are known by their parent's compaction", async () => {
    const [parent, fork] = [claudeAgent(shop), claudeAgent(shop)];
    const lines = [parent.prompt(open()), ...parent.read(`${diary}/tuesday.md`, held())];
    const summary = parent.prompt(held(), { isCompactSummary: true });
    await desk.record([...lines, summary]);
    await desk.record([{ ...summary, sessionId: fork.id }, fork.prompt(held())]);
    await desk.expectMarksKept();
  });
});

it('counts what a side file shows for its result, though it comes later', async () => {
  const claude = claudeAgent(shop);
  const [file, output] = [
    desk.at(`projects/shop/${claude.id}.jsonl`),
    desk.at(`projects/shop/${claude.id}/tool-results/b1.txt`),
  ];
  const preview = `<persisted-output>\nOutput too large. Full output saved to: ${output}\n\nPreview:\n`;
  const first = claude.prompt(open());
  await desk.record(
    [first, ...claude.use('Bash', { command: './report' }, preview + held()), claude.say(held())],
    file,
  );
  desk.mkdir(`projects/shop/${claude.id}/tool-results`);
  writeFileSync(output, `${diary}/tuesday.md: ${held()}\n`);
  await desk.import(desk.at('projects'));
  await desk.expectMarksKept();
});

describe('posted rows', () => {
  it('are withheld after one that touched something private, and split by their directories', async () => {
    const post = (session: string, rows: object[]) =>
      desk.api.postRows(rows.map((row) => ({ source: 'bot', session, ...row })));
    await post('moves', [
      desk.row('local-only', diary, { paths: [`${diary}/a.md`] }),
      desk.row('full', shop),
    ]);
    await post('reads', [desk.row('full', shop), desk.row('local-only', shop, { paths: [`${diary}/a.md`] })]);
    await post('reads', [desk.row('local-only', shop)]);
    const claude = claudeAgent(shop);
    const { child, report } = claude.delegate('look');
    const thread = codexThread(diary);
    await desk.record([...thread.start(), thread.prompt(desk.mark('local-only'))]);
    const rollout = `/home/ada/.codex/sessions/rollout-2026-03-01T09-30-00-${thread.id}.jsonl`;
    const lines = [claude.prompt(open()), child.read(rollout, held())[1], report(held()), claude.say(held())];
    await post(
      claude.id,
      lines.map((data, at) => ({ source: 'claude-code', cwd: shop, data, paths: at === 1 ? [rollout] : [] })),
    );
    await post('fork', [desk.row('local-only', shop, { origins: ['reads'] })]);
    await desk.expectMarksKept();
  });

  it('keep their order around such a row when their session has several sources', async () => {
    await desk.api.postRows(
      [
        desk.row('full', shop, { source: 'chat' }),
        desk.row('full', shop, { source: 'tools' }),
        desk.row('full', shop, { source: 'log' }),
        desk.row('local-only', shop, { source: 'tools', paths: [`${diary}/a.md`] }),
        desk.row('local-only', shop, { source: 'chat' }),
      ].map((row) => ({ session: 'shared', ...row })),
    );
    await desk.expectMarksKept();
  });
});
