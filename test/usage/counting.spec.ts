import fc from 'fast-check';
import { seal } from '@weir/shared/platform/sealing';
import { DraftBuilder } from '../../services/capture/src/rows/drafts/draft-builder';
import { scopeOfRows } from '../../services/capture/src/rows/drafts/draft';
import { addUp } from '../../services/capture/src/read/usage/add-up';
import { Calendar } from '../../services/capture/src/read/usage/calendar';
import { markOf } from '../../services/capture/src/rows/usage/mark';
import { placed } from '../../services/capture/src/read/usage/marked-segment';
import { openSummary } from '../../services/capture/src/rows/usage/summary';
import { at, claudeRows, outputs, progress, record, Thread, userLine } from './lines.fixture';

/** Each list of rows is one append. */
async function count(by: 'session' | 'model', ...appends) {
  const segments: Parameters<typeof addUp>[0] = [];
  for (const rows of appends) {
    const builder = new DraftBuilder('ada');
    rows.forEach(({ source, session, cwd, time = null, data }, line) => {
      const [id, usage] = [`${line}`, markOf(source, session, `${line}`, data)];
      const plain = { machine: null, type: null, paths: [], data: Buffer.from('{}'), isRedacted: false };
      builder.add({ ...plain, id, key: id, source, session, time, scope: { cwd }, usage });
    });
    for (const { index, key, usage } of await builder.take()) {
      const marks = placed(openSummary(key, usage)!, index, scopeOfRows(index));
      segments.push({ index, marks, shown: index.scopes.map(() => true) });
    }
  }
  return outputs(addUp(segments, { by, calendar: new Calendar('UTC'), isWanted: () => true }));
}

it('takes a summary of the first version for none, so that it is made again from its rows', () => {
  const key = Buffer.alloc(32, 7);
  const empty = Buffer.from('\0\0\0\0[]');
  expect(openSummary(key, seal(key, empty, 'usage/1'))).toBeUndefined();
  expect(openSummary(key, seal(key, empty, 'usage/2'))).toEqual([]);
});

describe('a Claude reply', () => {
  const bare = { requestId: undefined };
  const { message } = record('one', 'b', 50);

  it.each([
    ['counts by its last record', [record('one', 'a', 1), record('one', 'a', 7)], 7],
    [
      'also when the clock stepped back',
      [record('one', 'a', 1), record('one', 'a', 7, { timestamp: at(0) })],
      7,
    ],
    ['also when that is smaller', [record('one', 'a', 7), record('one', 'a', 2, { timestamp: at(9) })], 2],
    ['is not set back by an early record that comes late', [record('one', 'a', 7), record('one', 'a', 1)], 7],
    [
      'needs no request id',
      [record('one', 'a', 1, bare), record('one', 'a', 7, bare), record('one', 'b', 20, bare)],
      27,
    ],
    ['may have one in only some records', [record('one', 'a', 1), record('one', 'a', 7, bare)], 7],
    [
      'is told from another by its request',
      [record('one', 'a', 1), record('one', 'a', 7, { requestId: 'next' })],
      8,
    ],
    ['needs no id at all', [1, 7].map((output) => record('one', 'a', output, bare, { id: undefined })), 8],
    ['is not synthetic', [record('one', 'a', 1), record('one', 'b', 7, {}, { model: '<synthetic>' })], 1],
    [
      "is not a sub-agent's result",
      [
        record('one', 'a', 1),
        record('one', 'b', 50, { type: 'user', message: {}, toolUseResult: { usage: message.usage } }),
      ],
      1,
    ],
    [
      'takes nonsense for no tokens',
      [1, -5, 2.5, '9', 1e300, null].map((output_tokens, id) =>
        record('one', `m${id}`, 1, {}, { usage: { output_tokens } }),
      ),
      1,
    ],
  ])('%s', async (_, lines, output) => {
    expect(await count('session', claudeRows(...lines))).toEqual({ one: output });
    expect(await count('session', ...lines.map((line) => claudeRows(line)))).toEqual({ one: output });
  });

  it.each([
    ['the fuller', record('z', 'a', 7, { forkedFrom: 'a' }), record('a', 'a', 1)],
    ['the one that is not marked as a copy', record('z', 'a', 7), record('a', 'a', 7, { forkedFrom: 'z' })],
    ['the older', record('z', 'a', 7), record('a', 'a', 7, { timestamp: at(9e5) })],
    ['the first by name', record('a', 'a', 7), record('z', 'a', 7)],
  ])('in two sessions goes to %s, in either order', async (_, winner, loser) => {
    expect(await count('session', claudeRows(winner, loser))).toEqual({ [winner.sessionId]: 7 });
    expect(await count('session', claudeRows(loser, winner))).toEqual({ [winner.sessionId]: 7 });
  });
});

describe('more of Claude', () => {
  const side = { isSidechain: true, agentId: 'helper' };
  /** A relay's reply, which has read `input_tokens`. */
  const relayed = (second: number, input_tokens: number, output_tokens: number, more = {}) =>
    record(
      'one',
      'relay',
      second,
      { requestId: undefined, ...more },
      { usage: { input_tokens, output_tokens } },
    );
  const [prompt, result] = [false, true].map(
    (isResult) => (second: number) => userLine('one', second, isResult),
  );

  it("counts an advisor's tokens once, under its own model", async () => {
    const iterations = [
      { type: 'message', output_tokens: 20 },
      { type: 'advisor_message', model: 'wise', output_tokens: 3000 },
      { type: 'advisor_message', output_tokens: 500 },
      { type: 'message', output_tokens: 80 },
    ];
    const advised = (session: string, second: number) =>
      record(session, 'a', second, { advisorModel: 'wise' }, { usage: { output_tokens: 100, iterations } });
    const rows = claudeRows(record('one', 'a', 1), advised('one', 2), advised('one', 3), advised('two', 3));
    expect(await count('model', rows)).toEqual({ 'claude-test': 100, wise: 3500 });
    expect(await count('session', ...rows.map((row) => [row]))).toEqual({ one: 3600 });
  });

  it.each([
    ['a reply that is only in progress lines', [1, 7].map((n) => progress(record('one', 'a', n, side))), 7],
    [
      'one that is in its own file too',
      [progress(record('one', 'a', 1, side)), record('one', 'a', 7, side)],
      7,
    ],
    [
      'one that its own file has only in part',
      [progress(record('one', 'a', 7, side)), record('one', 'a', 1, side)],
      7,
    ],
    [
      'one that a side chain repeats under a new request',
      [record('one', 'a', 7), record('one', 'a', 9, { ...side, requestId: 'new' })],
      7,
    ],
    ["a relay's replies that a prompt parts", [relayed(1, 50, 1), prompt(2), relayed(3, 50, 20)], 21],
    ['those that a result parts', [relayed(1, 50, 1), result(2), relayed(3, 60, 20)], 21],
    [
      'those that the client tells apart',
      [relayed(1, 50, 1, { requestRef: 'a' }), result(2), relayed(3, 50, 20, { requestRef: 'b' })],
      21,
    ],
    ['records that no user line parts', [prompt(0), relayed(1, 40, 1), relayed(3, 50, 20)], 20],
    ["records around a parallel call's result", [relayed(1, 50, 1), result(2), relayed(3, 50, 20)], 20],
    [
      "records around another agent's prompt",
      [relayed(1, 50, 1), { ...prompt(2), ...side }, relayed(3, 50, 20)],
      20,
    ],
    [
      "a sub-agent's replies through a relay, with a repeat of the main agent's",
      [
        relayed(1, 50, 1, { requestId: 'a' }),
        relayed(2, 50, 1, { requestId: 'b', ...side }),
        relayed(3, 70, 300, { requestId: 'c' }),
        relayed(3, 9000, 300, { requestId: 'd', ...side, agentId: 'aside' }),
      ],
      302,
    ],
  ])('counts %s, in either order', async (_, lines, output) => {
    const rows = claudeRows(...lines);
    expect(await count('session', rows)).toEqual({ one: output });
    expect(await count('session', ...rows.map((row) => [row]).reverse())).toEqual({ one: output });
  });

  it("keeps two sessions' replies apart that a relay gave one id", async () => {
    const rows = claudeRows(relayed(1, 50, 1), relayed(9, 50, 20, { sessionId: 'two' }));
    expect(await count('session', rows)).toEqual({ one: 1, two: 20 });
  });

  it('counts each reply once, however it is named, copied, wrapped, split and ordered', async () => {
    const reply = fc.record({
      records: fc.integer({ min: 1, max: 3 }),
      isAfterResult: fc.boolean(),
      where: fc.constantFrom('main', 'forked', 'agent', 'progress', 'agent and progress'),
    });
    const story = fc.tuple(
      fc.array(reply, { minLength: 1, maxLength: 7 }),
      fc.boolean(),
      fc.boolean(),
      fc.array(fc.nat(), { minLength: 60, maxLength: 60 }),
    );
    await fc.assert(
      fc.asyncProperty(story, async ([replies, isRelayed, hasRequests, shuffle]) => {
        let expected = 0;
        const lines = replies.flatMap(({ records, isAfterResult, where }, n) => {
          const isMain = where === 'main' || where === 'forked';
          const more = { requestId: hasRequests ? `r${n}` : undefined, ...(isMain ? {} : side) };
          const own = [{ ...userLine('one', 10 * n, isAfterResult), ...more }] as object[];
          for (let part = 1; part <= records; part++) {
            const usage = { input_tokens: 50 + n, output_tokens: 100 * n + part };
            own.push(record('one', isRelayed ? 'relay' : `m${n}`, 10 * n + part, more, { usage }));
          }
          expected += 100 * n + records;
          if (where === 'forked') return [...own, ...own.map((line) => ({ ...line, sessionId: 'two' }))];
          return [
            ...(where === 'progress' ? [] : own),
            ...(where.endsWith('progress') ? own.map(progress) : []),
          ];
        });
        const rows = claudeRows(...lines);
        const shuffled = rows.map((row, n) => ({ row, place: shuffle[n] })).sort((a, b) => a.place - b.place);
        expect(await count('session', rows)).toEqual({ one: expected });
        expect(await count('session', ...shuffled.map(({ row }) => [row]))).toEqual({ one: expected });
      }),
      { seed: 11, numRuns: 150 },
    );
  });
});

describe('a Codex thread', () => {
  it('counts a compaction that has only a record, and a reply with both a record and an event once', async () => {
    const thread = new Thread(0).turn().recorded(1).reply(1).recorded(1).reply(1).recorded(4000, 'compact');
    thread.turn().reply(20).recorded(20);
    expect(await count('model', thread.rows())).toEqual({ 'gpt-test': 22, compact: 4000 });
    const fork = thread.fork(100).turn().recorded(300).reply(300).recorded(50_000);
    expect(await count('session', fork.rows(), thread.rows(), thread.rows())).toEqual({
      [thread.id]: 4022,
      [fork.id]: 50_300,
    });
  });

  it.each([true, false])('counts through repeats, null info and resets (last usage: %s)', async (hasLast) => {
    const thread = new Thread(0).turn('small').reply(1, { hasLast }).reply(20, { hasLast });
    thread.turn('large').reply(300, { hasLast }).reset().turn('large').reply(1, { hasLast });
    expect(await count('model', thread.rows())).toEqual({ small: 21, large: 301 });
    expect(await count('model', thread.rows().slice(6), thread.rows().slice(0, 6))).toEqual({
      small: 21,
      large: 301,
    });
  });

  const parentOf = (isDated: boolean) => new Thread(0, isDated).turn().reply(1).turn().reply(20);

  it.each([
    ['a fork', true, {}],
    ['a sub-agent', true, { isSpawned: true, hasHeaders: false }],
    ['a slow replay', true, { pace: 2 }],
    ['a replay that keeps its times', true, { pace: null }],
    ["an older client's fork", false, { pace: 0.1 }],
    ["an older client's sub-agent", false, { isSpawned: true, hasHeaders: false }],
    ["an older client's replay that keeps its times", false, { pace: null }],
  ])('leaves out the history in %s, with or without its parent', async (_, isDated, options) => {
    const parent = parentOf(isDated);
    const fork = parent.fork(100, options).turn().reply(300);
    const next = fork.fork(900, options).turn().reply(4000);
    const all = { [parent.id]: 21, [fork.id]: 300, [next.id]: 4000 };
    expect(await count('session', fork.rows())).toEqual({ [fork.id]: 300 });
    expect(await count('session', next.rows())).toEqual({ [next.id]: 4000 });
    expect(await count('session', parent.rows(), fork.rows(), next.rows())).toEqual(all);
    expect(await count('session', next.rows(), fork.rows(), parent.rows())).toEqual(all);
  });

  it("tells an older client's slow replay by its parent's counts", async () => {
    const parent = parentOf(false);
    const fork = parent.fork(100, { pace: 2 }).turn().reply(300);
    expect(await count('session', fork.rows(), parent.rows())).toEqual({ [parent.id]: 21, [fork.id]: 300 });
  });

  it('tells a replay whose headers are gone by the age of its turns', async () => {
    const fork = parentOf(true).fork(100).turn().reply(300);
    expect(await count('session', fork.rows().slice(2))).toEqual({ [fork.id]: 300 });
  });

  it.each([true, false])(
    'counts sub-agents that replay nothing, and are alike (dated ids: %s)',
    async (isDated) => {
      const agents = [100, 101].map((now) =>
        new Thread(now, isDated, undefined, { parent_thread_id: 'root' }).turn().reply(7),
      );
      expect(Object.values(await count('session', ...agents.map((agent) => agent.rows())))).toEqual([7, 7]);
    },
  );

  it('counts once when its fork follows it in the same file', async () => {
    const parent = parentOf(true);
    parent.lines.push(...parent.fork(100).turn().reply(300).lines);
    expect(await count('session', parent.rows())).toEqual({ [parent.id]: 321 });
  });
});
