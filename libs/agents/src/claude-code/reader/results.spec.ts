import { claudeCodeContext } from './context';
import { claudeLines, CONTEXT, cutAfter, DIARY, ENTRY, readAll, SHOP } from '../../reading/lines.fixture';
import { claudeCodeFormat } from './line-reader';

const { line, prompt, call, result, output } = claudeLines;
const readWith = (hooks, ...lines) => readAll(claudeCodeFormat, lines, undefined, hooks);
const read = (...lines) => readWith({}, ...lines);
const last = (...lines) => read(...lines).at(-1);
const bash = (command: string, fields = {}) => call('t', 'Bash', { command }, fields);
const reply = line('assistant', { message: { content: [{ type: 'text', text: 'ok' }] } });
const readEntry = call('t', 'Read', { file_path: ENTRY });

describe('a search from above', () => {
  it.each([bash('find ~'), call('t', 'Grep', { path: '~' }), call('t', 'Glob', { pattern: '~/**/*.md' })])(
    'touches just what %j shows',
    (search) => {
      const outputs = ['', 'src/a.ts', ENTRY].map((text) => read(search, output('t', text)));
      expect(outputs.flat().flatMap(({ searched }) => searched)).toEqual([]);
      expect(outputs.map((facts) => facts.flatMap(({ touched }) => touched))).toEqual([
        [],
        [`${SHOP}/src`],
        [DIARY],
      ]);
    },
  );

  it('keeps the directories of its files, and each file that only the line’s details name', () => {
    const [grep, details] = [call('t', 'Grep', {}), { toolUseResult: { filenames: [ENTRY] } }];
    expect([ENTRY, ''].map((text) => last(grep, output('t', text, details)).touched)).toEqual([
      [DIARY],
      [ENTRY],
    ]);
  });

  it('counts for its result if that was cut', () => {
    const facts = read(bash('find ~'), output('t', 'a\n... [9 characters truncated] ...\nb'));
    expect(facts.map(({ searched }) => searched)).toEqual([[], ['/home/ada']]);
  });

  it.each([
    [[call('p', 'BashOutput', { bash_id: 'b1' }), output('p', 'diary/monday.md:Dear')]],
    [[call('p', 'Read', { file_path: '/tmp/tasks/b1.output' }), output('p', '1\tdiary/monday.md:Dear')]],
    [[line('progress', { parentToolUseID: 't', data: { output: 'diary/monday.md:Dear' } })]],
  ])('is followed in the background to %j', (later) => {
    const started = result('t', { toolUseResult: { backgroundTaskId: 'b1' } });
    expect(last(bash('cd ~; rg Dear'), started, ...later)).toMatchObject({
      touched: expect.arrayContaining([ENTRY]),
      searched: [],
    });
  });

  it('is read when the user runs it', () => {
    const facts = last(
      prompt('<bash-input>find ~</bash-input>'),
      prompt(`<bash-stdout>${ENTRY}</bash-stdout>`),
    );
    expect(facts).toMatchObject({ touched: [DIARY], searched: [] });
  });
});

it('takes no places from the content of a file or a page', () => {
  for (const tool of ['Read', 'WebFetch'])
    expect(last(call('t', tool, {}), output('t', ENTRY)).touched).toEqual([]);
  expect(
    last(call('t', 'mcp__notes__find', {}), output('t', [{ type: 'text', text: ENTRY }])).touched,
  ).toEqual([DIARY]);
});

describe('a side file', () => {
  const path = '/home/ada/.claude/projects/shop/s/tool-results/b1.txt';
  const saved = output(
    't',
    `<persisted-output>\nFull output saved to: ${path}\n\nPreview:\n/home/ada/sh\n...\n</persisted-output>`,
  );
  const hooks = { sideFile: (name: string) => (name === 'b1.txt' ? `${SHOP}/a.ts\n${ENTRY}` : undefined) };

  it('counts for its result, and for a later read of it', () => {
    const [, first, , again] = readWith(
      hooks,
      bash('find ~'),
      saved,
      call('r', 'Read', { file_path: path }),
      result('r'),
    );
    expect(first).toMatchObject({ sideFiles: ['b1.txt'], touched: [DIARY], searched: [] });
    expect(again).toMatchObject({ touched: expect.arrayContaining([DIARY]), retells: false });
  });

  it('leaves the output unknown if it is gone', () => {
    expect(last(bash('find ~'), saved)).toMatchObject({ sideFiles: ['b1.txt'], searched: ['/home/ada'] });
  });

  it('is not named by an output that only mentions one', () => {
    expect(last(bash('cat log'), output('t', `It was saved to: ${path}`)).sideFiles).toBeUndefined();
  });
});

describe('a sub-agent’s report', () => {
  const task = call('t', 'Agent', { prompt: 'Look' });
  const text = [{ type: 'text', text: 'Found' }];
  const done = output('t', text, { toolUseResult: { agentId: 'a1', content: text } });
  const launched = output('t', 'Started', { toolUseResult: { isAsync: true, agentId: 'a1' } });
  const notice = '<task-notification><task-id>a1</task-id><result>Found</result></task-notification>';
  const poll = { task: { task_id: 'a1', task_type: 'local_agent', output: 'Found' } };

  it.each([
    [[done]],
    [[launched, prompt(notice)]],
    [[launched, { type: 'queue-operation', content: notice }]],
    [[launched, line('attachment', { attachment: { type: 'queued_command', prompt: notice } })]],
    [[launched, call('p', 'TaskOutput', { task_id: 'a1' }), result('p', { toolUseResult: poll })]],
  ])('carries that agent’s places in %j', (lines) => {
    const agentPlaces = jest.fn(() => ({ cwd: DIARY }));
    const facts = readWith({ agentPlaces }, task, ...lines).at(-1);
    expect(agentPlaces.mock.calls).toEqual([['a1', 'Found', false]]);
    expect([facts.touched, facts.isReportUnknown]).toEqual([[DIARY], undefined]);
    expect(last(task, ...lines).isReportUnknown).toBe(true);
  });

  it.each([
    line('progress', { parentToolUseID: 't', data: { message: call('i', 'Read', { file_path: ENTRY }) } }),
    call('i', 'Read', { file_path: ENTRY }, { isSidechain: true }),
  ])('is told by the parent’s own %j', (inner) => {
    const agentPlaces = jest.fn();
    const facts = readWith({ agentPlaces }, task, inner, done).at(-1);
    expect(agentPlaces).toHaveBeenCalledWith('a1', 'Found', true);
    expect([facts.touched, facts.isReportUnknown]).toEqual([[ENTRY], undefined]);
  });

  it('can wait, and leave the reader as it was', () => {
    const agentPlaces = () => {
      throw new Error('Wait');
    };
    const reader = claudeCodeFormat.open({ ...CONTEXT, agentPlaces });
    reader.read(task);
    const before = JSON.stringify(reader.save());
    expect(() => reader.read({ ...done, cwd: DIARY })).toThrow('Wait');
    expect(JSON.stringify(reader.save())).toBe(before);
  });
});

describe('a line with no cwd', () => {
  const blob = (content: unknown, role = 'user') => ({
    type: 'api-request-blob',
    message: { role, content },
  });
  const started = { type: 'call-started', toolUseId: 't', name: 'Read', input: { file_path: ENTRY } };

  it.each([
    { type: 'api-request', cacheControl: [{ path: ['system', 0] }] },
    { type: 'cost-state' },
    { type: 'permission-mode' },
    { type: 'queue-operation', operation: 'dequeue' },
  ])('is judged by the cwd in force if it is %j', (given) => {
    expect(last(prompt('a'), given)).toMatchObject({ cwd: SHOP, touched: [], retells: false });
    expect(claudeCodeFormat.kinship(given).retells).toBe(false);
  });

  it.each([
    [[readEntry, result('t'), blob(result('t').message.content)]],
    [[prompt(`See ${ENTRY}`), blob([{ type: 'text', text: `See ${ENTRY}\n` }])]],
    [[readEntry, started]],
  ])('takes the places of what it repeats in %j', (lines) => {
    expect(last(...lines)).toMatchObject({ touched: [ENTRY], retells: false });
    expect(claudeCodeFormat.kinship(lines.at(-1)).retells).toBe(true);
  });

  it.each([
    ['an earlier prompt', [prompt('Dear', { cwd: DIARY }), reply, prompt('b'), blob('Dear')]],
    ['an earlier result', [readEntry, result('t'), reply, prompt('b'), blob(result('t').message.content)]],
    ['a summary', [prompt('Dear', { isCompactSummary: true }), blob('Dear')]],
    ['a reply', [prompt('ok'), blob('ok', 'assistant')]],
    ['a call that is yet to be written', [prompt('a'), started]],
    [
      'a prompt that may be for another directory',
      [prompt('a'), { type: 'queue-operation', content: 'Dear' }],
    ],
    ['what no one knows', [prompt('a'), { type: 'type-yet-to-come' }]],
  ])('retells if it holds %s', (_, lines) => {
    expect(last(...lines).retells).toBe(true);
  });

  it('lists a snapshot’s files from where the client started, without their backups', () => {
    const trackedFileBackups = { 'src/a.ts': { backupFileName: 'c0ffee@v1' } };
    const snapshot = { type: 'file-history-snapshot', snapshot: { trackedFileBackups } };
    expect(last(prompt('a'), prompt('b', { cwd: `${SHOP}/src` }), snapshot)).toMatchObject({
      touched: [`${SHOP}/src/a.ts`],
      retells: false,
    });
  });
});

it('takes a `cd` once, though the call’s line has the new cwd already', () => {
  const moved = bash('cd src && cat a.ts', { cwd: `${SHOP}/src` });
  expect(last(prompt('a'), moved).touched).toEqual([SHOP, `${SHOP}/src/a.ts`]);
  const ended = result('t', { cwd: `${SHOP}/src`, toolUseResult: { stdout: '' } });
  expect(last(bash('cd src'), ended, moved).touched).toContain(`${SHOP}/src/src/a.ts`);
});

it.each([
  [prompt(`See ${ENTRY}`), [ENTRY]],
  [prompt(`<command-name>/sum</command-name><command-args>${ENTRY}</command-args>`), [ENTRY]],
  [call('t', 'Task', { prompt: `See ${ENTRY}` }), [ENTRY]],
  [{ type: 'last-prompt', lastPrompt: `See ${ENTRY}` }, [ENTRY]],
  [prompt(`<system-reminder>Notes go in ${DIARY}</system-reminder>`), []],
  [line('attachment', { attachment: { type: 'skill_listing', content: `See ${ENTRY}` } }), []],
  [{ type: 'api-request-shape', shape: { system: [{ text: `See ${ENTRY}` }] } }, []],
])('finds only a prompt’s own paths in %j', (given, paths) => {
  expect(last(given).touched).toEqual(paths);
});

it('reads the files in the status with which a session opens', () => {
  const attachment = { type: 'session_context', context: { gitStatus: 'Status:\n M notes/day.md' } };
  expect(last(line('attachment', { attachment })).touched).toEqual([`${SHOP}/notes`]);
});

describe('a rejected result', () => {
  it.each([
    ['its call', [readEntry, cutAfter(result('t'), '"tex')], ENTRY],
    ['any open call', [readEntry, '{"type":"user","mess'], ENTRY],
    ['what it still shows', [bash('./run'), cutAfter(output('t', `${ENTRY}: Dear`), 'De')], ENTRY],
  ])('leaves the places of %s to the lines up to the next answer', (_, lines, path) => {
    const facts = read(...lines, prompt('go on'), call('n', 'Bash', {}), reply, reply).slice(1);
    expect(facts.map(({ touched }) => touched.includes(path))).toEqual([true, true, true, false]);
  });

  it('leaves a report unknown if it may have been one', () => {
    const facts = read(call('t', 'Agent', {}), cutAfter(result('t'), '"tex'), reply, reply);
    expect(facts.map(({ isReportUnknown }) => isReportUnknown)).toEqual([undefined, true, undefined]);
  });

  it('counts a search whose output is lost', () => {
    expect(last(bash('find ~'), cutAfter(result('t'), '"tex'), reply).searched).toEqual(['/home/ada']);
  });
});

it('carries on from a cursor of the first version', () => {
  const open = [['t', { cwd: SHOP, touched: ['/home/ada'], searched: ['/home/ada'] }]];
  const reader = claudeCodeFormat.open(CONTEXT, {
    version: 1,
    session: 's',
    cwd: SHOP,
    calls: { open, answered: [], background: [] },
  });
  expect(reader.read(output('t', ENTRY))).toMatchObject({
    touched: ['/home/ada', DIARY],
    searched: ['/home/ada'],
  });
  expect(
    reader.read({ type: 'file-history-snapshot', snapshot: { trackedFileBackups: { a: {} } } }).retells,
  ).toBe(true);
});

describe('a forked skill', () => {
  const skill = call('t', 'Skill', { skill: 'dig' });
  const hooks = { agentPlaces: (id) => (id === 'dig-1' ? { touched: [ENTRY] } : undefined) };
  const forked = (fields) =>
    output('t', 'done', { toolUseResult: { status: 'forked', agentId: 'dig-1', ...fields } });

  it('reports in its result', () => {
    expect(readWith(hooks, skill, forked({ result: 'done' }))[1].touched).toEqual([ENTRY]);
  });

  it('reports in a notice if it runs in the background', () => {
    const notice = prompt('<task-notification><task-id>dig-1</task-id><result>done</result>');
    const facts = readWith(hooks, skill, forked({ background: true }), notice);
    expect(facts.map(({ touched }) => touched)).toEqual([[], [], [ENTRY]]);
  });
});

it.each([
  line('attachment', { attachment: { type: 'hook_success', stdout: `${ENTRY}: Dear`, command: '/opt/a/b' } }),
  line('attachment', { attachment: { type: 'hook_additional_context', content: [`${ENTRY}: Dear`] } }),
  line('attachment', {
    attachment: { type: 'hook_blocking_error', blockingError: { blockingError: `${ENTRY}: a` } },
  }),
  line('system', { subtype: 'stop_hook_summary', hookErrors: [`${ENTRY}: Dear`] }),
  line('system', { content: `<local-command-stdout>${ENTRY}: Dear</local-command-stdout>` }),
  prompt(`<local-command-stdout>${ENTRY}: Dear</local-command-stdout>`),
  prompt(`Stop hook feedback:\n${ENTRY}: Dear`, { isMeta: true }),
])('reads what a hook or a slash command printed in %j', (printed) => {
  expect(last(printed).touched).toEqual([ENTRY]);
});

describe('a path that is only spelt', () => {
  const words = `never open ${ENTRY}`;
  const selection = (file) => ({
    type: 'text',
    text: `<ide_selection>The user selected the lines 1 to 2 from ${file}:\na`,
  });

  it.each([
    line('attachment', { attachment: { type: 'queued_command', prompt: words } }),
    prompt([selection(`${SHOP}/a.js`), { type: 'text', text: words }]),
    prompt(`<ide_opened_file>The user opened the file ${ENTRY} in the IDE.</ide_opened_file>`),
    prompt(words, { isMeta: true }),
    call('t', 'Agent', { prompt: words }),
  ])('is kept apart in %j', (spelling) => {
    expect(last(spelling)).toMatchObject({ touched: expect.arrayContaining([ENTRY]), spelt: [ENTRY] });
  });

  it('is not one whose content the line shows too', () => {
    expect(last(prompt([selection(ENTRY), { type: 'text', text: words }])).spelt).toBeUndefined();
  });

  it('is a report’s only if that repeats it, and as shown only if the agent read it', () => {
    const report = (touched, fields) =>
      readWith(
        { agentPlaces: () => ({ touched }) },
        call('t', 'Agent', { prompt: words }),
        output('t', 'done', { toolUseResult: { agentId: 'a1', content: 'done', ...fields } }),
      )[1];
    const facts = [report([], {}), report([], { prompt: words }), report([ENTRY], { prompt: words })];
    expect(facts.map(({ touched, spelt }) => [touched, spelt])).toEqual([
      [[], undefined],
      [[ENTRY], [ENTRY]],
      [[ENTRY], undefined],
    ]);
  });
});

describe('a refusal', () => {
  const rejected = "The user doesn't want to proceed with this tool use. The user said: no";
  const denied = 'Permission to use Bash with command cat a has been denied.';
  const answer = (content, is_error, fields = {}) =>
    prompt([{ type: 'tool_result', tool_use_id: 't', content, is_error }], fields);

  it.each([
    [answer(rejected, true, { toolUseResult: 'User rejected tool use' }), false],
    [answer(rejected, true, { toolDenialKind: 'user-rejected' }), false],
    [answer(denied, true), false],
    [answer(rejected, true), true],
    [answer(denied, false), true],
    [answer(`${denied}\nDear`, true), true],
    [answer(`Exit code 1\n${denied}`, true), true],
    [answer('Dear', true, { toolDenialKind: 'permission-rule' }), true],
  ])('is told from output in %j', (refusal, shows) => {
    expect(claudeCodeContext.contextOf(refusal, 's').shows).toBe(shows);
    expect(last(readEntry, refusal).touched).toEqual([ENTRY]);
  });
});

it('passes over the name of its own project folder in a listing, but no other, and no file in it', () => {
  const folder = '/home/ada/.claude/projects/-home-ada-shop';
  const names = [folder, `${folder}-hr`, `${folder}/a.jsonl`];
  expect(last(bash('find ~'), output('t', names.join('\n'))).touched).toEqual(names.slice(1));
});
