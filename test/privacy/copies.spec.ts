import { claudeAgent, codexThread } from './conversation.fixture';
import { type Desk, useDesks } from './desk.fixture';

const openDesk = useDesks();
let desk: Desk;
let shop: string;
let diary: string;
const open = () => desk.mark('full');
const held = () => desk.mark('local-only');
const inHome = (path: string) => desk.weir.laptop.path(path);

beforeEach(async () => {
  desk = await openDesk();
  [shop, diary] = [desk.mkdir('work/shop'), desk.mkdir('diary')];
  await desk.rule(diary, 'local-only');
});

async function codexIn(cwd: string) {
  const thread = codexThread(cwd);
  await desk.record([...thread.start(), thread.prompt(cwd === diary ? held() : open())]);
  return thread.id;
}

describe("Codex's copies", () => {
  const withMemory = (mark: () => string) => {
    const thread = codexThread(shop);
    const summary = thread.message('developer', `## Memory\n== MEMORY_SUMMARY BEGINS ==\n${mark()}`);
    return desk.record([...thread.start(), summary, thread.prompt(mark())]);
  };

  it('hold a session with memories once an earlier thread was private, also after that is erased', async () => {
    await desk.work(['local-only', diary]);
    await withMemory(open);
    const thread = codexThread(diary);
    await desk.record([...thread.start(), thread.prompt(desk.mark('ignore'))]);
    await withMemory(held);
    await desk.api.call('POST', '/v1/erasures', { kind: 'session', target: thread.id });
    await desk.expectMarksKept();
  });

  it.each([
    ['read_thread of an open thread', 'full'],
    ['read_thread of a private thread', 'local-only'],
    ['read_thread of an unknown thread', 'local-only'],
    ['list_threads', 'local-only'],
    ['search of its memories', 'local-only'],
  ] as const)('take the class of what they copy: %s', async (what, expected) => {
    const ids = { open: await codexIn(shop), private: await codexIn(diary), unknown: codexThread(shop).id };
    const [name, , , kind] = what.split(' ');
    const call = {
      name,
      namespace: name === 'search' ? 'memories' : 'mcp__codex_tui',
      arguments: JSON.stringify({ threadId: ids[kind] }),
    };
    const thread = codexThread(shop);
    const lines = [...thread.start(), thread.prompt(open()), ...thread.use(call, desk.mark(expected))];
    await desk.record([...lines, thread.say(desk.mark(expected))]);
    await desk.expectMarksKept();
  });

  it("take the strictest class of Claude Code's sessions, for one that was imported", async () => {
    const imported = async (mark: () => string) => {
      const thread = codexThread(shop);
      const started = thread.line('event_msg', { type: 'task_started', turn_id: 'external-import-turn-1' });
      await desk.record([...thread.start(), started, thread.prompt(mark()), thread.say(mark())]);
    };
    await codexIn(diary);
    await imported(open);
    await desk.record([claudeAgent(diary).prompt(held())]);
    await imported(held);
    await desk.expectMarksKept();
  });

  it('include the findings of a review, and a message from an exposed thread', async () => {
    const [parent, receiver] = [codexThread(shop), codexThread(shop)];
    const reviewer = codexThread(shop, { parent_thread_id: parent.id, source: { subagent: 'review' } });
    const { file } = await desk.record([...parent.start(), parent.prompt(open())]);
    await desk.record([...reviewer.start(), ...reviewer.run(`cat ${diary}/a.md`, held())]);
    await desk.record(
      [parent.line('event_msg', { type: 'exited_review_mode', review_output: held() }), parent.say(held())],
      file,
    );
    const message = `<codex_delegation>\n  <source_thread_id>${parent.id}</source_thread_id>\n  <input>${held()}`;
    await desk.record([...receiver.start(), receiver.prompt(open()), receiver.prompt(message)]);
    await desk.expectMarksKept();
  });

  it("include an editor's selection", async () => {
    const thread = codexThread(shop);
    const context = `# Context from my IDE setup:\n\n## Active file: ${diary}/may.md\n\n## Active selection of the file:\n${held()}\n## My request for Codex:\nfix it`;
    await desk.record([...thread.start(), thread.prompt(open()), thread.prompt(context), thread.say(held())]);
    await desk.expectMarksKept();
  });
});

describe("Claude Code's copies", () => {
  it.each([
    ['transcript', (id: string) => `.claude/projects/-work-shop/${id}.jsonl`],
    ['long output', (id: string) => `.claude/projects/-work-shop/${id}/tool-results/b1.txt`],
    ['plan', (id: string) => `.claude/plans/plan-${id}.md`],
  ])('take the class of the session whose %s is read', async (_, fileOf) => {
    const [harmless, exposed, unknown] = [claudeAgent(shop), claudeAgent(shop), claudeAgent(shop)];
    await desk.record([harmless.prompt(open(), { slug: `plan-${harmless.id}` })]);
    await desk.record([
      exposed.prompt(open(), { slug: `plan-${exposed.id}` }),
      ...exposed.read(`${diary}/a.md`, held()),
    ]);
    for (const other of [harmless, exposed, unknown]) {
      const [reader, mark] = [claudeAgent(shop), other === harmless ? open : held];
      await desk.record([
        reader.prompt(open()),
        ...reader.read(inHome(fileOf(other.id)), mark()),
        reader.say(mark()),
      ]);
    }
    await desk.expectMarksKept();
  });

  it("include a session's own backups and sub-agents' transcripts, which are open if it is", async () => {
    const [harmless, moved, parent] = [claudeAgent(shop), claudeAgent(diary), claudeAgent(shop)];
    const own = (path: string) => inHome(`.claude/projects/-work-shop/${path}`);
    await desk.record([
      harmless.prompt(open()),
      ...harmless.read(own(`${harmless.id}.jsonl`), open()),
      harmless.say(open()),
    ]);
    const first = moved.prompt(held());
    moved.cwd = shop;
    await desk.record([
      first,
      moved.prompt(open()),
      ...moved.read(inHome(`.claude/file-history/${moved.id}/a1@v1`), held()),
    ]);
    const { call, child, file } = parent.delegate(open());
    await desk.record([
      call,
      ...child.read(`${diary}/a.md`, held()),
      ...parent.read(own(file), held()),
      parent.say(held()),
    ]);
    await desk.expectMarksKept();
  });

  it('leave a session its own plan and scratch files, also under a private default', async () => {
    await desk.setDefault('local-only');
    await desk.rule(shop, 'full');
    const claude = claudeAgent(shop);
    const planFilePath = inHome('.claude/plans/quiet-otter.md');
    await desk.work(['local-only', diary]);
    await desk.record([
      claude.attach({ type: 'plan_mode', planFilePath }),
      ...claude.use('Write', { file_path: planFilePath, content: open() }, open()),
      ...claude.read(inHome(`.claude/todos/${claude.id}-agent-1.json`), open()),
      claude.say(open()),
    ]);
    await desk.expectMarksKept();
    expect((await desk.ship({ only: [shop] })).marks).toEqual(desk.marksOf('full'));
  });

  it("hold a session that is given its project's memory, once an earlier one there was exposed", async () => {
    const remembering = (cwd: string, mark: () => string) => {
      const claude = claudeAgent(cwd);
      const path = inHome(`.claude/projects/${cwd.replace(/[^a-z\d]/gi, '-')}/memory/MEMORY.md`);
      const memory = claude.attach({
        type: 'instructions',
        files: [{ path, type: 'AutoMem', content: mark() }],
      });
      return desk.record([memory, claude.say(mark())]);
    };
    await remembering(shop, open);
    const exposed = claudeAgent(shop);
    await desk.record(exposed.read(`${diary}/a.md`, held()));
    await remembering(shop, held);
    const blog = desk.mkdir('work/blog');
    await remembering(blog, open);
    const memory = inHome(`.claude/projects/${blog.replace(/[^a-z\d]/gi, '-')}/memory/MEMORY.md`);
    await desk.record(claudeAgent(diary).use('Write', { file_path: memory, content: held() }, 'done'));
    await remembering(blog, held);
    await desk.expectMarksKept();
  });
});

describe("a client's folder on another machine", () => {
  it.each([
    ['/Users/bob/diary', 'full'],
    ['/Users/ada/diary', 'local-only'],
    ['/srv/diary', 'local-only'],
  ] as const)(
    'may hold what is private there, and nothing else: a rule on %s',
    async (directory, expected) => {
      const thread = codexThread('/Users/ada/shop');
      const rollout = `~/.codex/sessions/2026/03/01/rollout-2026-03-01T09-30-00-${codexThread(shop).id}.jsonl`;
      await desk.rule(directory, 'local-only');
      await desk.work(['full', shop], ['local-only', diary]);
      await desk.record([
        ...thread.start(),
        ...thread.run(`cat ${rollout} ~/.codex/history.jsonl`, desk.mark(expected)),
      ]);
      await desk.expectMarksKept();
    },
  );
});

it('takes no mention of a settings folder for its content', async () => {
  const claude = claudeAgent(shop);
  await desk.work(['local-only', diary]);
  await desk.record([
    ...claude.use('Bash', { command: 'cat README.md' }, 'It reads ~/.codex/sessions.'),
    claude.say(open()),
  ]);
  await desk.expectMarksKept();
});

describe("Weir's own answers", () => {
  const asking = async (answer: string) => {
    const [claude, mark] = [claudeAgent(shop), open()];
    await desk.record([
      ...claude.use('Bash', { command: 'weir rows --grep cart' }, answer),
      claude.say(mark),
    ]);
    return mark;
  };

  it('follow a later rule on a session that they name', async () => {
    const named = await codexIn(shop);
    const mark = await asking(`${JSON.stringify({ source: 'codex', session: named, data: 'cart' })}\n`);
    expect((await desk.ship({ only: [shop] })).marks).toContain(mark);
    expect((await desk.ship({ sources: ['claude-code'] })).marks).not.toContain(mark);
    await desk.rule(named, 'local-only', 'session');
    expect((await desk.ship()).marks).not.toContain(mark);
  });

  it('are outside every narrowed sink if they name none', async () => {
    const mark = await asking('3 rows');
    expect((await desk.ship()).marks).toEqual([mark]);
    expect((await desk.ship({ only: [shop] })).marks).toEqual([]);
  });

  it('count as copies of any session when they are posted, each row by itself', async () => {
    const [claude, before, after] = [claudeAgent(shop), open(), open()];
    const lines = [
      claude.prompt(before),
      ...claude.use('Bash', { command: 'weir rows' }, after),
      claude.say(open()),
    ];
    for (const data of lines)
      await desk.api.postRows([{ source: 'claude-code', session: data.sessionId, cwd: shop, data }]);
    expect((await desk.ship()).marks).toEqual([before]);

    await desk.rule(diary, 'full');
    expect((await desk.ship()).marks).toEqual(desk.marksOf('full'));
    expect((await desk.ship({ only: [shop] })).marks).toEqual([before]);
  });
});

describe('a directory that is named like a key', () => {
  const keyLike = (digit: string) => `sk-${`${digit}123456789abcdef`.repeat(2)}`;

  it('is judged by its name as it was written, and shown redacted', async () => {
    const [secret, shared] = [desk.marker(keyLike('0'), 'local-only'), desk.mkdir(keyLike('f'))];
    const [codex, reader] = [codexThread(secret), claudeAgent(shop)];
    const { file } = await desk.record([...codex.start(), codex.prompt(held())]);
    await desk.record([codex.say(held())], file);
    await desk.record([
      claudeAgent(secret).prompt(held()),
      { ...claudeAgent(shared).say(''), message: { id: 'm', content: open(), usage: { output_tokens: 1 } } },
    ]);
    await desk.record([...reader.read(`${secret}/a.md`, held()), reader.say(held())]);
    await desk.api.postRows(
      [desk.row('local-only', secret), desk.row('full', shared)].map((row) => ({
        source: 'bot',
        session: 'posted',
        ...row,
      })),
    );
    expect((await desk.export(await desk.addPausedSink())).marks).toEqual(desk.marksOf('full'));
    for (const route of ['rows?', 'sessions?', 'usage?by=dir&']) {
      const { text } = await desk.api.request('GET', `/v1/${route}includeLocalOnly=true`);
      expect([text.includes('[redacted:'), text.includes('123456789abcdef')]).toEqual([true, false]);
    }
  });
});
