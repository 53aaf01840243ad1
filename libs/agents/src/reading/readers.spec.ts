import fc from 'fast-check';
import { claudeCodeFormat } from '../claude-code/reader/line-reader';
import { CLIENTS } from '../clients';
import { codexFormat } from '../codex/reader/line-reader';
import { claudeLines, codexLines, CONTEXT, DIARY, ENTRY, readAll, SHOP } from './lines.fixture';

it.each([
  [claudeLines.prompt('hello'), ['claude-code']],
  [{ type: 'summary', summary: 'Title', leafUuid: 'u' }, ['claude-code']],
  [{ type: 'custom-title', customTitle: 'Title', sessionId: 's' }, ['claude-code']],
  [{ type: 'queue-operation', operation: 'enqueue', sessionId: 's' }, ['claude-code']],
  [codexLines.meta(), ['codex']],
  [{ id: 's', timestamp: 't', instructions: null }, ['codex']],
  [{ display: 'prompt history', timestamp: 1, project: SHOP, sessionId: 's' }, []],
  [{ session_id: 's', ts: 1, text: 'prompt history' }, []],
  [{ id: 'r', source: 'claude-code', session: 's', cwd: SHOP, type: 'user', data: {} }, []],
  [{ id: 'r', timestamp: 't', message: 'some log' }, []],
])('%j is claimed by %j', (line, sources) => {
  expect(CLIENTS.filter(({ reader }) => reader.recognises(line)).map(({ source }) => source)).toEqual(
    sources,
  );
});

const id = fc.constantFrom('a', 'b', 'c', 'd', 'e');
const cwd = fc.constantFrom(SHOP, DIARY, 'relative', 'C:\\shop');
// The long ones push others out of the saved state.
const command = fc.constantFrom(
  'make',
  `cat ${ENTRY}`,
  'rg x ..',
  `cat /${'x'.repeat(1800)}`,
  `cat /${'y'.repeat(3500)}`,
);

const claudeLine = fc.tuple(id, id, cwd, command).chain(([id, handle, cwd, command]) =>
  fc.constantFrom<object>(
    claudeLines.call(id, 'Bash', { command }, { cwd }),
    claudeLines.call(id, 'BashOutput', { bash_id: handle }),
    claudeLines.result(id, { cwd }),
    claudeLines.result(id, { toolUseResult: { backgroundTaskId: handle } }),
    claudeLines.line('progress', { parentToolUseID: id }),
    claudeLines.prompt(`<bash-input>${command}</bash-input>`, {
      sessionId: id,
      forkedFrom: { sessionId: handle },
    }),
    claudeLines.prompt('<bash-stdout></bash-stdout>'),
    claudeLines.output(id, `diary/monday.md:${command}`),
    claudeLines.call(id, 'Task', { prompt: command }),
    claudeLines.call(id, 'Bash', { command }, { isSidechain: true, cwd }),
    { type: 'api-request-blob', message: claudeLines.result(id).message },
    { type: 'call-started', toolUseId: id, name: 'Bash', input: { command } },
    { type: 'file-history-snapshot', snapshot: { trackedFileBackups: { a: {} } } },
  ),
);

const codexLine = fc
  .tuple(id, id, cwd, command)
  .chain(([id, handle, cwd, cmd]) =>
    fc.constantFrom<object>(
      codexLines.meta({ id, cwd }),
      codexLines.turn(cwd),
      codexLines.message('user', codexLines.environment(cwd)),
      codexLines.message('user', 'prompt'),
      codexLines.event('task_started'),
      codexLines.event('task_complete'),
      codexLines.event('exec_command_end', { call_id: id, cwd }),
      codexLines.event('exec_command_end', { call_id: id, aggregated_output: `${ENTRY}:${handle}` }),
      codexLines.call(id, 'exec_command', { cmd, workdir: cwd }),
      codexLines.call(id, 'write_stdin', { session_id: handle, chars: cmd }),
      codexLines.item('custom_tool_call', { call_id: id, name: 'exec', input: `run({cmd: "${cmd}"})` }),
      codexLines.output(id, `Process running with session ID ${handle}`),
    ),
  );

describe.each([
  ['Claude Code', claudeCodeFormat, claudeLine],
  ['Codex', codexFormat, codexLine],
])('%s', (_, format, goodLine) => {
  const rejected = fc
    .tuple(goodLine, fc.nat(250))
    .map(([line, length]) => JSON.stringify(line).slice(0, length));

  it('gives the same facts wherever it is saved and reopened', () => {
    const line = fc.oneof({ arbitrary: goodLine, weight: 8 }, { arbitrary: rejected, weight: 1 });
    const steps = fc.array(fc.tuple(line, fc.boolean()), { maxLength: 80, size: 'max' });
    fc.assert(
      fc.property(steps, (steps) => {
        const lines = steps.map(([line]) => line);
        expect(readAll(format, lines, (index) => steps[index][1])).toEqual(
          readAll(format, lines, () => false),
        );
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  it('says the same of other sessions when a line arrives on its own', () => {
    fc.assert(
      fc.property(goodLine, id, (line, parent) => {
        const forked = line.payload
          ? { ...line, payload: { ...line.payload, forked_from_id: parent } }
          : line;
        const [{ origins, messageId, summarises }] = readAll(format, [forked]);
        expect(format.kinship(forked)).toEqual({
          retells: expect.any(Boolean),
          origins,
          messageId,
          summarises,
        });
      }),
      { seed: 1 },
    );
  });
});

it('forgets old calls rather than let its saved state grow, and their results then retell', () => {
  const reader = claudeCodeFormat.open(CONTEXT);
  for (let n = 0; n < 5000; n++)
    reader.read(claudeLines.call(`t${n}`, 'Read', { file_path: `${ENTRY}${n}` }));
  expect(JSON.stringify(reader.save()).length).toBeLessThan(40_000);
  expect(reader.read(claudeLines.result('t0')).retells).toBe(true);
  expect(reader.read(claudeLines.result('t4999'))).toMatchObject({
    touched: [`${ENTRY}4999`],
    retells: false,
  });
});

it('lets the whole session judge arguments that are nested too deeply to read', () => {
  const input = JSON.parse(`${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`);
  expect(claudeCodeFormat.open(CONTEXT).read(claudeLines.call('t', 'Tool', input)).retells).toBe(true);
});

it('refuses a state that a newer version saved', () => {
  expect(() => codexFormat.open(CONTEXT, { version: 3 })).toThrow('Upgrade Weir');
});
