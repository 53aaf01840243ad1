import { codexContext } from './context';
import { codexLines, cutAfter, DIARY, ENTRY, readAll, SHOP } from '../../reading/lines.fixture';
import { codexFormat } from './line-reader';

const { meta, event, item, message, call, output } = codexLines;
const readWith = (hooks, ...lines) => readAll(codexFormat, [meta(), ...lines], undefined, hooks).slice(1);
const read = (...lines) => readWith({}, ...lines);
const last = (...lines) => read(...lines).at(-1);

describe('a search from above', () => {
  const find = call('c', 'exec_command', { cmd: 'find ~' });
  const ended = (id: string, aggregated_output: string) =>
    event('item_completed', {
      item: { type: 'CommandExecution', id, command: ['/bin/bash', '-lc', 'find ~'], aggregated_output },
    });
  const cut = output('c', `Exit code: 0\nOutput:\n${SHOP}/a.ts\n/home/ada/sh…9 chars truncated…b.ts`);

  it('gives an output that was cut the places of the event that has it whole', () => {
    expect(read(find, ended('c', `${SHOP}/a.ts\n${ENTRY}`), cut)).toMatchObject([
      { touched: [], searched: [] },
      { touched: [DIARY], searched: [] },
      { touched: [DIARY], searched: [] },
    ]);
  });

  it.each([
    [[]],
    [[ended('c', '')]],
    [[ended('c', 'a\n... command output truncated for persistence ...\nb')]],
  ])('counts for a cut output after %j', (events) => {
    expect(last(find, ...events, cut).searched).toEqual(['/home/ada']);
  });

  it('counts for a script’s output, unless an event showed what the script was given', () => {
    const input = 'print((await tools.exec_command({cmd: "find ~"})).output.slice(9))';
    const script = item('custom_tool_call', { call_id: 'c', name: 'exec', input });
    expect(last(script, output('c')).searched).toEqual(['/home/ada']);
    expect(last(script, ended('inner', ENTRY), output('c'))).toMatchObject({
      touched: [DIARY],
      searched: [],
    });
  });

  it('is read from its own directory in a poll, in the legacy layout, and when the user runs it', () => {
    const search = call('c', 'exec_command', { cmd: 'rg Dear', workdir: '/home/ada' });
    const poll = [
      output('c', 'Process running with session ID 7\nOutput:\n'),
      call('p', 'write_stdin', { session_id: 7 }),
    ];
    const hit = 'diary/monday.md:Dear';
    for (const lines of [
      [search, ...poll, output('p', hit)],
      [search, output('c', JSON.stringify({ output: hit, metadata: { exit_code: 0 } }))],
      [message('user', `<user_shell_command><command>cd ~; rg Dear</command><result>\n${hit}</result>`)],
    ])
      expect(last(...lines)).toMatchObject({ touched: ['/home/ada', ENTRY], searched: [] });
  });
});

const status = { completed: 'Found' };
const started = event('item_completed', { item: { agent_path: '/root/look', agent_thread_id: 'child' } });

it.each([
  [
    [
      call('c', 'wait_agent', { targets: ['child'] }),
      output('c', JSON.stringify({ status: { child: status } })),
    ],
  ],
  [[call('c', 'close_agent', { target: 'child' }), output('c', JSON.stringify({ previous_status: status }))]],
  [[event('item_completed', { item: { type: 'CollabAgentToolCall', agents_states: { child: status } } })]],
  [[event('collab_close_end', { receiver_thread_id: 'child', status })]],
  [
    [
      message(
        'user',
        `<subagent_notification>\n${JSON.stringify({ agent_path: 'child', status })}\n</subagent_notification>`,
      ),
    ],
  ],
  [
    [
      started,
      item('agent_message', { author: '/root/look', recipient: '/root', content: [{ text: 'Found' }] }),
    ],
  ],
  [
    [
      started,
      call('c', 'list_agents', {}),
      output('c', JSON.stringify({ agents: [{ agent_name: '/root/look', agent_status: status }] })),
    ],
  ],
])('carries a sub-agent’s places in %j', (lines) => {
  const agentPlaces = jest.fn(() => ({ touched: [ENTRY] }));
  expect(readWith({ agentPlaces }, ...lines).at(-1).touched).toEqual([ENTRY]);
  expect(agentPlaces.mock.calls).toEqual([['child', 'Found', false]]);
  expect(last(...lines).isReportUnknown).toBe(true);
});

it('knows whose report quotes another notification', () => {
  const notice = (agent_path: string, completed: string) =>
    `<subagent_notification>\n${JSON.stringify({ agent_path, status: { completed } })}\n</subagent_notification>`;
  const agentPlaces = jest.fn(() => ({}));
  readWith({ agentPlaces }, message('user', notice('child', notice('grandchild', 'Found'))));
  expect(agentPlaces.mock.calls).toEqual([['child', notice('grandchild', 'Found'), false]]);
});

it('takes neither a task nor a running agent for a report', () => {
  const facts = read(
    item('agent_message', { author: '/root', recipient: '/root/look', content: [{ text: 'Look' }] }),
    call('c', 'wait_agent', { targets: ['/root/look'] }),
    output('c', '{"status":{"child":"running"},"timed_out":true}'),
  );
  expect(facts.flatMap(({ isReportUnknown, touched }) => isReportUnknown ?? touched)).toEqual([]);
});

const editor = (context: string) =>
  `# Context from my IDE setup:\n\n${context}\n\n## My request for Codex:\nfix it`;

it.each([
  [message('user', `See ${ENTRY}`), ENTRY],
  [event('user_message', { message: `See ${ENTRY}` }), ENTRY],
  [event('item_completed', { item: { type: 'UserMessage', content: [{ text: `See ${ENTRY}` }] } }), ENTRY],
  [call('c', 'spawn_agent', { message: `See ${ENTRY}` }), ENTRY],
  [message('user', editor('## Active file: my notes/day.md')), `${SHOP}/my notes/day.md`],
  [message('user', editor('## Open tabs:\n- day.md: notes/day.md')), `${SHOP}/notes/day.md`],
  [
    message('user', '# Files mentioned by the user:\n\n## day.md: notes/day.md (lines 1-2)'),
    `${SHOP}/notes/day.md`,
  ],
  [message('developer', `In ~/.codex\nMEMORY_SUMMARY BEGINS\n### ${DIARY}\nMEMORY_SUMMARY ENDS`), DIARY],
  [message('user', `[2] tool exec_command call: {"cmd": "cat ${ENTRY}"}`), ENTRY],
])('finds what %j spells', (given, path) => {
  expect(last(given).touched).toEqual([path]);
});

it.each([
  message('developer', `<permissions instructions>Writable: ${DIARY}</permissions instructions>`),
  message('user', `<user_instructions>Skills are in ${DIARY}</user_instructions>`),
  message('user', `<environment_context><root>${DIARY}</root></environment_context>`),
])('finds nothing in the client’s own %j', (given) => {
  expect(last(given).touched).toEqual([]);
});

it('passes an imported call’s paths to its result, and to no later one', () => {
  const imported = (tag: string, body: string) =>
    message(
      'assistant',
      `[external_agent_tool_${tag}]\n${body}\n[/external_agent_tool_${tag.split(':')[0]}]`,
    );
  const facts = read(
    imported('call: Read', `file: ${ENTRY}`),
    imported('result', 'Dear'),
    imported('call: Bash', 'description: Look\ncommand: rg plum'),
    imported('result', 'notes/day.md:plum'),
  );
  expect(facts.map(({ touched }) => touched)).toEqual([[ENTRY], [ENTRY], [], [`${SHOP}/notes/day.md`]]);
});

it('leaves a rejected output’s places to the lines up to the next answer', () => {
  const reply = message('assistant', 'ok');
  const facts = read(
    call('c', 'shell', { cmd: `cat ${ENTRY}` }),
    cutAfter(output('c'), '"tex'),
    event('token_count'),
    reply,
    reply,
  );
  expect(facts.map(({ touched }) => touched)).toEqual([[ENTRY], [ENTRY], [ENTRY], []]);
});

it.each([
  event('exited_review_mode', {
    review_output: { findings: [{ code_location: { absolute_file_path: ENTRY } }] },
  }),
  message('user', `<user_action>\n<results>\n- Typo — ${ENTRY}:1-2\n</results></user_action>`),
])('reads the findings of a review in %j', (review) => {
  expect(last(review).touched).toContain(ENTRY);
});

it.each([
  ['a.js', [ENTRY]],
  [ENTRY, undefined],
])('takes an open tab as only spelt, unless the selection from %j is its own', (file, spelt) => {
  const text = `# Context from my IDE setup:\n\n## Active file: ${file}\n\n## Active selection of the file:\na\n## Open tabs:\n- monday.md: ${ENTRY}\n\n## My request for Codex:\nfix`;
  expect(last(message('user', text)).spelt).toEqual(spelt);
  expect(codexFormat.readPrompt(message('user', text), SHOP, '/home/ada').spelt).toEqual(spelt);
});

it.each([
  [output('c', 'exec command rejected by user'), false],
  [
    event('exec_command_end', { call_id: 'c', status: 'declined', stderr: 'exec command rejected by user' }),
    false,
  ],
  [event('exec_command_end', { call_id: 'c', status: 'declined', stdout: 'Dear' }), true],
  [output('c', 'Exit code: 0\nOutput:\nexec command rejected by user'), true],
  [output('c', 'exec command rejected by user\nDear'), true],
])('tells a refusal from output in %j', (refusal, shows) => {
  expect(codexContext.contextOf(refusal, 's').shows).toBe(shows);
});
