import { utimesSync } from 'node:fs';
import { claudeSession, codexSession } from '../support';
import { type Desk, useDesks } from './desk.fixture';
import type { Class } from './space.fixture';

const openDesk = useDesks();
let desk: Desk;
let [work, diary, vault] = ['', '', ''];
beforeEach(async () => {
  desk = await openDesk();
  [work, diary, vault] = [desk.mkdir('work'), desk.marker('diary', 'local-only'), desk.marker('vault')];
});

const mark = (expected: Class) => desk.mark(expected);

function recordIdle(lines: object[]) {
  const file = desk.write(lines);
  const then = new Date(Date.now() - 11 * 60_000);
  utimesSync(file, then, then);
  return desk.import(file);
}

describe('a session that changes directory', () => {
  it('is judged row by row in Claude Code', async () => {
    await desk.work(['full', work], ['local-only', diary], ['ignore', vault], ['full', work]);
    await desk.expectMarksKept();
  });

  it('is judged turn by turn in Codex, across imports', async () => {
    const codex = codexSession();
    const first = [codex.meta(work), codex.turn(work), codex.user(mark('full')), codex.turn(diary)];
    const { file } = await desk.record(first);
    await desk.record([codex.user(mark('local-only')), codex.turn(work), codex.user(mark('full'))], file);
    await desk.expectMarksKept();
  });
});

describe('lines that retell a session', () => {
  it.each(['full', 'local-only', 'ignore'] as const)(
    'take the class of a %s place that it goes to later',
    async (name) => {
      const [claude, codex] = [claudeSession(), codexSession()];
      const later = { full: desk.mkdir('other'), 'local-only': diary, ignore: vault }[name];
      const one = await desk.record([
        claude.user(work, mark('full')),
        claude.title(mark(name)),
        { type: 'file-history-snapshot', messageId: mark('full'), snapshot: { trackedFileBackups: {} } },
        { type: 'queue-operation', operation: 'enqueue', sessionId: claude.id, content: mark(name) },
        { type: 'last-prompt', sessionId: claude.id, lastPrompt: mark(name) },
        claude.user(work, mark(name), { isCompactSummary: true }),
      ]);
      const two = await desk.record([codex.meta(work), codex.line('compacted', { message: mark(name) })]);
      await desk.record([claude.user(later, mark(name))], one.file);
      await desk.record([codex.call('1', { cmd: `cat ${later}/${mark(name)}` })], two.file);
      await desk.work(['ignore', vault]);
      await desk.expectMarksKept();
    },
  );

  it('are local-only if it has worked where no directory is known', async () => {
    const claude = claudeSession();
    const lines = [claude.user(work, mark('full')), claude.user('../somewhere', mark('local-only'))];
    await desk.record([...lines, claude.user(work, mark('full')), claude.title(mark('local-only'))]);
    await desk.expectMarksKept();
  });

  it('ship if it only sat idle before its first prompt', async () => {
    const claude = claudeSession();
    const { file } = await recordIdle([claude.title(mark('local-only'))]);
    await desk.record([claude.user(work, mark('full')), claude.title(mark('full'))], file);
    await desk.expectMarksKept();
  });
});

describe('a summary', () => {
  const summarise = (expected: Class, leaf: { uuid: string }, cwd = work) => {
    const claude = claudeSession();
    return desk.record([claude.summary(mark(expected), leaf.uuid), claude.user(cwd, 'hello')]);
  };

  it.each(['before', 'after'])('takes the class of a session that is imported %s it', async (when) => {
    for (const [expected, cwd] of [
      ['full', work],
      ['local-only', diary],
      ['ignore', vault],
    ] as const) {
      const other = claudeSession();
      const leaf = other.user(work, mark('full'));
      if (when === 'after') await summarise(expected, leaf);
      await desk.record([other.user(cwd, mark(expected)), leaf]);
      if (when === 'before') await summarise(expected, leaf);
    }
    await desk.expectMarksKept();
  });

  it("takes that session's rule, and the class of its own session too", async () => {
    const [ruled, open] = [claudeSession(), claudeSession()];
    const leaves = [ruled.user(work, mark('local-only')), open.user(work, mark('full'))];
    for (const leaf of leaves) await desk.record([leaf]);
    await summarise('local-only', leaves[0]);
    await summarise('local-only', leaves[1], diary);
    await desk.rule(ruled.id, 'local-only', 'session');
    await desk.expectMarksKept();
  });

  it.each(['../somewhere', undefined])('is local-only if that session has the cwd %s', async (cwd) => {
    const leaf = claudeSession().user(cwd, mark('local-only'));
    await recordIdle([leaf]);
    await summarise('local-only', leaf);
    await desk.work(['full', work]);
    await desk.expectMarksKept();
  });

  it('is withheld while that session is unknown, and then needs a backfill', async () => {
    const leaf = claudeSession().user(work, 'hello');
    await summarise('full', leaf);
    const sink = await desk.addPausedSink();
    expect(await desk.export(sink)).toMatchObject({
      rows: 1,
      marks: [],
      withheldBy: { 'unknown-session': 1 },
    });
    await desk.record([leaf]);
    expect((await desk.export(sink)).marks).toEqual([]);
    await desk.api.call('POST', `/v1/sinks/${sink}/resume`);
    await desk.api.call('POST', `/v1/sinks/${sink}/backfill`, {});
    expect((await desk.export(sink)).marks).toEqual(desk.marksOf('full'));
  });
});

describe("lines before a session's first cwd", () => {
  it('stay pending until it names one, and then get that cwd', async () => {
    for (const [expected, cwd] of [
      ['full', work],
      ['local-only', diary],
      ['ignore', vault],
    ] as const) {
      const claude = claudeSession();
      const { file, ...first } = await desk.record([claude.title(mark(expected))]);
      expect(first).toMatchObject({ rows: 0, pending: 1 });
      await desk.record([claude.user(cwd, 'hello')], file);
    }
    expect((await desk.expectMarksKept()).preview.directories).toMatchObject([
      { directory: diary, withheld: 2 },
      { directory: work, rows: 2 },
    ]);
  });

  it('are local-only once the file has been idle ten minutes with none, or only a relative one', async () => {
    const codex = codexSession();
    await recordIdle([claudeSession().user(undefined, mark('local-only'))]);
    await recordIdle([claudeSession().user('work', mark('local-only'))]);
    await recordIdle([codex.meta(undefined), codex.user(mark('local-only'))]);
    await desk.work(['full', work]);
    expect((await desk.expectMarksKept()).withheldBy).toEqual({ 'no-directory': 4 });
  });
});

it('keeps to a session rule in sub-agents, forks and their forks, after a restart', async () => {
  const [claude, claudeFork] = [claudeSession(), claudeSession()];
  const [parent, ruled, fork, agent] = [codexSession(), codexSession(), codexSession(), codexSession()];
  const spawn = { subagent: { thread_spawn: { parent_thread_id: fork.id } } };
  for (const lines of [
    [claude.user(work, mark('local-only'), { isSidechain: true, agentId: 'a1' })],
    [claudeFork.user(work, mark('local-only'), { forkedFrom: { sessionId: claude.id } })],
    [agent.meta(work, { source: spawn }), agent.user(mark('local-only'))],
    [fork.meta(work, { forked_from_id: ruled.id }), fork.user(mark('local-only'))],
    [ruled.meta(work, { forked_from_id: parent.id }), ruled.user(mark('local-only'))],
    [parent.meta(work), parent.user(mark('full'))],
  ]) {
    await desk.record(lines);
  }
  await desk.tenant.weir.json('policy', 'set', '--session', claude.id, 'local-only');
  await desk.rule(ruled.id.toUpperCase(), 'local-only', 'session');
  await desk.weir.kill();
  await desk.weir.restart();
  await desk.expectMarksKept();
});
