import { codexLines, cutAfter, DIARY, ENTRY, readAll, SHOP } from '../../reading/lines.fixture';
import { codexFormat } from './line-reader';

const { meta, turn, event, item, message, environment, call, output } = codexLines;
const read = (...lines) => readAll(codexFormat, [meta(), ...lines]).slice(1);
const last = (...lines) => read(...lines).at(-1);

it('keeps a fork’s own id, and names every origin', () => {
  const source = { subagent: { thread_spawn: { parent_thread_id: 'spawner' } } };
  const facts = readAll(codexFormat, [
    meta({ forked_from_id: 'fork', session_id: 'root', source }),
    meta({ id: 'replayed' }),
  ]);
  expect(facts[1]).toMatchObject({ session: 's', origins: ['fork', 'spawner', 'root', 'replayed'] });
});

it.each([
  turn(DIARY),
  message('user', environment(DIARY)),
  { type: 'world_state', payload: { state: { environments: { environments: { local: { cwd: DIARY } } } } } },
])('holds the cwd that %j states', (statement) => {
  const facts = read(statement, message('assistant', 'ok'));
  expect(facts).toMatchObject(Array(2).fill({ cwd: DIARY, touched: [], retells: false }));
});

it('is not moved by a quoted or pasted environment', () => {
  const quoted = environment(DIARY);
  expect(last(output('c', quoted), message('assistant', quoted), message('user', `See ${quoted}`)).cwd).toBe(
    SHOP,
  );
  expect(last(turn(DIARY), message('user', environment(SHOP)), message('assistant', 'ok')).touched).toEqual([
    DIARY,
  ]);
});

it('lets the whole session judge text that comes before its turn’s cwd', () => {
  const facts = read(
    ...[event('task_started'), message('developer', 'first'), turn(SHOP), message('assistant', 'ok')],
    ...[message('user', 'steer'), event('task_complete'), event('task_started')],
    ...[message('developer', 'early'), event('user_message'), turn(DIARY), message('user', 'placed')],
  );
  expect(facts.flatMap(({ retells }, index) => (retells ? [index] : []))).toEqual([7, 8]);
});

it('reads the legacy layout', () => {
  const facts = readAll(codexFormat, [
    { id: 'old', timestamp: '2025-08-01T10:00:00Z', instructions: null },
    { record_type: 'state' },
    message('user', environment(SHOP)).payload,
    call('c', 'shell', { command: ['bash', '-lc', `cat ${ENTRY}`] }).payload,
    output('c').payload,
    message('user', 'next').payload,
  ]);
  expect(facts).toMatchObject([
    { type: 'session_meta', session: 'old', cwd: undefined, time: '2025-08-01T10:00:00.000Z' },
    { type: 'state', time: null },
    { type: 'message', cwd: SHOP },
    { touched: [ENTRY] },
    { touched: [ENTRY] },
    { touched: [], retells: false },
  ]);
});

it('takes a workdir as the base of one call, not as the cwd', () => {
  const facts = read(
    call('c', 'exec_command', { cmd: 'cat monday.md', workdir: DIARY }),
    event('exec_command_end', { call_id: 'c' }),
    event('item_completed', { item: { type: 'CommandExecution', id: 'c' } }),
    output('c'),
  );
  expect(facts).toMatchObject(Array(4).fill({ cwd: SHOP, touched: [DIARY, ENTRY], retells: false }));
});

it.each([
  item('custom_tool_call', {
    call_id: 'c',
    name: 'apply_patch',
    input: `*** Update File: a\n*** Move to: ${ENTRY}\n`,
  }),
  item('custom_tool_call', {
    call_id: 'c',
    name: 'exec',
    input: `await tools.exec_command({cmd: "cat monday.md", workdir: '${DIARY}'})`,
  }),
  item('local_shell_call', {
    call_id: 'c',
    action: { command: ['cat', 'monday.md'], working_directory: DIARY },
  }),
  call('c', 'view_image', { path: ENTRY }),
  event('patch_apply_begin', { call_id: 'c', changes: { [ENTRY]: {} } }),
  event('mcp_tool_call_begin', { call_id: 'c', invocation: { tool: 'read', arguments: { paths: [ENTRY] } } }),
])('passes the path in %j to the output', (start) => {
  expect(read(start, output('c'))).toMatchObject(
    Array(2).fill({ touched: expect.arrayContaining([ENTRY]), retells: false }),
  );
});

it.each([
  event('user_message', { local_images: [ENTRY] }),
  message('user', `<user_shell_command>\n<command>\ncat ${ENTRY}\n</command>\n<result>Dear</result>`),
  message('user', `# AGENTS.md instructions for ${ENTRY}\n\ntext`),
])('finds the path in %j', (given) => {
  expect(last(given).touched).toEqual([ENTRY]);
});

it('passes what a script’s inner calls touched to the script’s output', () => {
  const script = item('custom_tool_call', { call_id: 'c', name: 'exec', input: 'await run(computed)' });
  const inner = event('exec_command_end', { call_id: 'inner', command: ['make'], cwd: DIARY });
  expect(last(script, inner, output('c'))).toMatchObject({ touched: [DIARY], retells: false });
});

it('follows a running command through write_stdin', () => {
  const facts = last(
    call('c', 'exec_command', { cmd: 'bash', workdir: DIARY }),
    output('c', 'Process running with session ID 7\nOutput:'),
    call('p', 'write_stdin', { session_id: 7, chars: 'cat monday.md\n' }),
    output('p'),
  );
  expect(facts).toMatchObject({ touched: [DIARY, ENTRY], retells: false });
});

it('retells in compactions and in output of unknown calls', () => {
  const compacted = { type: 'compacted', payload: {} };
  const facts = read(
    compacted,
    output('unknown'),
    event('token_count'),
    event('web_search_end', { call_id: 'w' }),
  );
  expect(facts.map(({ retells }) => retells)).toEqual([true, true, false, false]);
  expect([compacted, event('token_count')].map((line) => codexFormat.kinship(line).retells)).toEqual([
    true,
    false,
  ]);
});

const readEntry = call('c', 'exec_command', { cmd: `cat ${ENTRY}` });
const changed = (line, fields) => ({ ...line, payload: { ...line.payload, ...fields } });

it.each([
  ['a list for a cwd', [changed(turn(SHOP), { cwd: [DIARY] }), message('assistant', 'text')], DIARY],
  ['a turn with no type', [{ ...turn(DIARY), type: {} }, message('assistant', 'text')], DIARY],
  ['a list for a payload', [{ ...turn(SHOP), payload: [{ cwd: DIARY }] }, output('c')], DIARY],
  ['a turn that has lost its start', [`:"${DIARY}","model":"m"}}`, message('assistant', 'text')], DIARY],
  ['a call with no type', [changed(readEntry, { type: null }), output('c')], ENTRY],
  [
    'a damaged call id',
    [`${JSON.stringify(changed(readEntry, { call_id: 'c\uFFFD' }))}}`, output('c')],
    ENTRY,
  ],
  ['a call that has lost its start', [`md: \\"cat ${ENTRY}\\"}"}}`, output('c')], ENTRY],
  [
    'a cwd with a stretch doubled',
    [`{"type":"turn_context","payload":{"cwd":"wd":"${DIARY}"}}`, output('c')],
    DIARY,
  ],
])('judges what follows %s by the paths that it spells, and by the whole session', (_, lines, path) => {
  expect(last(...lines)).toMatchObject({ touched: expect.arrayContaining([path]), retells: true });
});

it('lets the whole session judge output that does not say whose it is', () => {
  const outputs = [event('exec_command_end', { call_id: null }), changed(output('c'), { type: false })];
  expect(outputs.map((line) => last(readEntry, line).retells)).toEqual([true, true]);
});

describe('after a rejected line', () => {
  const reply = message('assistant', 'ok');

  it.each([cutAfter(turn(DIARY), 'model'), cutAfter(message('user', environment(DIARY)), '</cwd>')])(
    'suspects the cwd in %j until the next is stated',
    (damaged) => {
      expect(read(damaged, reply, turn(SHOP)).map(({ touched }) => touched)).toEqual([[DIARY], []]);
    },
  );

  it('suspects everything that a cwd cut short could have been', () => {
    expect(last(cutAfter(turn(DIARY), '/dia'), reply)).toMatchObject({
      searched: ['/home/ada'],
      retells: true,
    });
  });

  it('passes its call’s paths to the output alone', () => {
    const facts = read(
      cutAfter(call('c', 'shell', { cmd: `cat ${ENTRY}`, login: true }), 'login'),
      reply,
      output('c'),
    );
    expect(facts.map(({ touched }) => touched)).toEqual([[], [ENTRY]]);
  });
});
