import { claudeLines, cutAfter, DIARY, ENTRY, readAll, SHOP } from '../../reading/lines.fixture';
import { claudeCodeFormat } from './line-reader';

const { line, prompt, call, result } = claudeLines;
const read = (...lines) => readAll(claudeCodeFormat, lines);
const last = (...lines) => read(...lines).at(-1);
const readEntry = call('t1', 'Read', { file_path: ENTRY });

it('judges each line by its own cwd, and one without by the cwd in force', () => {
  const facts = read(
    prompt('a'),
    prompt('b', { cwd: DIARY }),
    { type: 'ai-title' },
    prompt('c', { cwd: 'shop' }),
  );
  expect(facts.map(({ session, cwd, retells }) => [session, cwd, retells])).toEqual([
    ['s', SHOP, false],
    ['s', DIARY, false],
    ['s', DIARY, true],
    ['s', undefined, false],
  ]);
});

it.each([
  [line('system', { subtype: 'compact_boundary' }), true],
  [line('system', { subtype: 'away_summary' }), true],
  [prompt('earlier', { isCompactSummary: true }), true],
  [line('system', { subtype: 'stop_hook_summary', toolUseID: 'made-up' }), false],
  [line('progress', { toolUseID: 'made-up', data: { hookEvent: 'SessionStart' } }), false],
  [line('type-yet-to-come'), false],
])('knows whether %j retells', (given, retells) => {
  expect([last(given).retells, claudeCodeFormat.kinship(given).retells]).toEqual([retells, retells]);
});

it('links summaries to messages, and forks to their origin', () => {
  expect(
    read({ type: 'summary', leafUuid: 'u0' }, prompt('a', { uuid: 'u1', forkedFrom: { sessionId: 'p' } })),
  ).toMatchObject([
    { summarises: 'u0', session: undefined, retells: true },
    { messageId: 'u1', origins: ['p'] },
  ]);
});

it.each([
  readEntry,
  call('t', 'mcp__files__read', { options: { inputFiles: [ENTRY] } }),
  call('t', 'mcp__files__move', { source: '~/diary/monday.md' }),
  call('t', 'Glob', { pattern: `${ENTRY}/**/*.md` }),
  result('t', { toolUseResult: { file: { filePath: ENTRY } } }),
  result('t', { toolUseResult: { filenames: [ENTRY] } }),
  line('attachment', { attachment: { type: 'file', filename: ENTRY } }),
  prompt([{ type: 'text', text: `<ide_selection>The user selected the lines 1 to 2 from ${ENTRY}:\nDear` }]),
  { type: 'file-history-snapshot', snapshot: { trackedFileBackups: { [ENTRY]: { backupFileName: null } } } },
  { type: 'relocated', relocatedCwd: ENTRY },
  { type: 'worktree-state', worktreeSession: { worktreePath: ENTRY } },
])('finds the path in %j', (given) => {
  expect(last(given).touched).toEqual([ENTRY]);
});

it('takes no path from what is written into a file', () => {
  const write = call('t', 'Write', { file_path: 'a.md', content: ENTRY, profile: 'x/y', name: 'z' });
  expect(last(write).touched).toEqual([`${SHOP}/a.md`]);
});

it('passes a call’s paths to its progress, result and hook output, and to nothing else', () => {
  const facts = read(
    readEntry,
    call('t2', 'Bash', { command: 'make' }),
    line('progress', { toolUseID: 'p0', parentToolUseID: 't1', data: {} }),
    result('t2'),
    result('t1'),
    line('attachment', { attachment: { hookEvent: 'PostToolUse', toolUseID: 't1' } }),
    prompt('thanks'),
  );
  expect(facts.map(({ touched }) => touched)).toEqual([[ENTRY], [], [ENTRY], [], [ENTRY], [ENTRY], []]);
  expect(facts.some(({ retells }) => retells)).toBe(false);
});

it('adds the cwd of a call to a result that arrives elsewhere', () => {
  expect(last(call('t', 'Bash', { command: 'make' }, { cwd: DIARY }), result('t')).touched).toEqual([DIARY]);
});

it.each([
  [[call('p', 'BashOutput', { bash_id: 'b1' }), result('p')]],
  [[call('p', 'Read', { file_path: '/tmp/x/tasks/b1.output' }), result('p')]],
  [[prompt('<task-notification>\n<task-id>b1</task-id>\n</task-notification>')]],
])('follows a background command to %j', (later) => {
  const start = [
    call('t', 'Bash', { command: `tail -f ${ENTRY}` }),
    result('t', { toolUseResult: { backgroundTaskId: 'b1' } }),
  ];
  const others = Array.from({ length: 100 }, (_, n) => [call(`o${n}`, 'Bash', {}), result(`o${n}`)]).flat();
  expect(last(...start, ...others, ...later)).toMatchObject({
    touched: expect.arrayContaining([ENTRY]),
    retells: false,
  });
});

it('follows the user’s own command to its output', () => {
  const facts = last(
    prompt(`<bash-input>cat ${ENTRY}</bash-input>`),
    prompt('<bash-stdout>Dear</bash-stdout>'),
  );
  expect(facts.touched).toEqual([ENTRY]);
});

it('lets the whole session judge output whose call is unknown', () => {
  expect(last(result('t')).retells).toBe(true);
  expect(last(call('p', 'TaskOutput', { task_id: 'gone' }), result('p')).retells).toBe(true);
});

it.each([
  ['a result in no block', [prompt('text', { toolUseResult: { stdout: 'text' } })]],
  ['a result whose type is a list', [prompt([{ type: ['tool_result'], tool_use_id: 't1' }])]],
  ['a message that is text', [line('user', { message: 'text' })]],
  ['progress whose call is no id', [line('progress', { parentToolUseID: true })]],
  ['progress that names no call', [line('progress', { parentToolUseID: null })]],
  ['the result of a call with no name', [call('t2', null, { bash_id: 'b' }), result('t2')]],
])('lets the whole session judge %s', (_, lines) => {
  expect(last(readEntry, ...lines).retells).toBe(true);
});

it('counts a command that is too long to take apart as a search of everything', () => {
  const command = (length: number) => `cat ${ENTRY} #`.padEnd(length, 'x');
  const [within, past] = [1e6, 1e6 + 1].map((length) =>
    last(call('t', 'Bash', { command: command(length) })),
  );
  expect(within).toMatchObject({ touched: [ENTRY], searched: [], retells: false });
  expect(past).toMatchObject({ touched: [ENTRY, '/'], searched: ['/'], retells: true });
});

describe('after a rejected line', () => {
  it('suspects its cwd until the next is stated', () => {
    const facts = read(
      prompt('a'),
      cutAfter(prompt('secret', { cwd: DIARY }), 'sec'),
      { type: 'ai-title' },
      prompt('b'),
    );
    expect(facts.map(({ touched }) => touched)).toEqual([[], [DIARY], []]);
  });

  it('passes its call’s paths to the result, even if the id is lost', () => {
    expect(last(prompt('a'), cutAfter(readEntry, '.md"'), result('t1')).touched).toContain(ENTRY);
    expect(last(prompt('a'), `"input":{"command":"cat ${ENTRY}"}}]}}`, result('t1')).touched).toContain(
      ENTRY,
    );
  });

  it('carries on as before if it was only garbage', () => {
    expect(read(readEntry, '\0\0{"oops', result('t1'))).toEqual(read(readEntry, result('t1')));
  });
});
