import { secretCases } from '../../services/capture/src/rows/redaction/secrets.fixture';
import { claudeSession, codexSession } from '../support/transcripts';
import type { Random } from './fuzz.fixture';

/** Marks the text that must never reach a sink. */
export const CANARY = 'CANARY';
export const SECRETS = secretCases(1);

export interface Directories {
  open: string;
  closed: string;
}

/** Text that is private or not, and now and then holds a secret. */
function speaker(random: Random) {
  return (isPrivate: boolean) =>
    `${isPrivate ? CANARY : 'words'} ${random.string(8)} é\n${random.chance(0.1) ? random.pick(SECRETS).text : ''}`;
}

/** A valid session that starts in the open directory, and may read from, search or move to the closed one. */
export function claudeLines(random: Random, { open, closed }: Directories): object[] {
  const session = claudeSession(random.uuid());
  const say = speaker(random);
  const lines: object[] = [session.user(open, say(false))];
  let cwd = open;
  for (let turn = 0; turn < 3; turn++) {
    if (random.chance(0.3)) cwd = cwd === open ? closed : open;
    const target = random.pick([open, closed]);
    const output = () => say(cwd === closed || target === closed);
    const [id, poll, task] = [1, 2, 3].map(() => `toolu_${random.string(6)}`);
    const [name, input] = random.pick<[string, object]>([
      ['Read', { file_path: `${target}/a.md` }],
      ['Grep', { pattern: 'x', path: target }],
      ['Bash', { command: `cd "${target}" && cat a.md | head`, description: 'Look' }],
    ]);
    const call = session.call(cwd, id, name, input);
    const usage = { input_tokens: 7, output_tokens: 11, cache_read_input_tokens: 13 };
    const reply = {
      ...call,
      requestId: id,
      message: { id: `msg_${id}`, model: 'm', ...call.message, usage },
    };
    lines.push(
      session.user(cwd, say(cwd === closed)),
      ...random.pick<object[]>([
        [reply, { ...session.result(cwd, id, output()), toolUseResult: { stdout: output() } }],
        [
          reply,
          { type: 'progress', sessionId: session.id, cwd, parentToolUseID: id, data: { output: output() } },
        ],
        [
          reply,
          { ...session.result(cwd, id, 'Started'), toolUseResult: { backgroundTaskId: task } },
          session.call(cwd, poll, 'BashOutput', { bash_id: task }),
          session.result(cwd, poll, output()),
        ],
        [
          session.user(cwd, `<bash-input>cat ${target}/a.md</bash-input>`),
          session.user(cwd, `<bash-stdout>${output()}</bash-stdout>`),
        ],
      ]),
    );
  }
  lines.push(
    random.pick([
      session.title('A title'),
      session.summary('A summary', random.uuid()),
      { type: 'file-history-snapshot', snapshot: { trackedFileBackups: { 'a.md': { version: 1 } } } },
      session.user(cwd, 'A fork', { forkedFrom: { sessionId: random.uuid() } }),
    ]),
  );
  return lines.map((line) => ('uuid' in line ? { ...line, uuid: random.uuid() } : line));
}

export function codexLines(random: Random, { open, closed }: Directories): object[] {
  const session = codexSession(random.uuid());
  const say = speaker(random);
  const event = (type: string, more = {}) => session.line('event_msg', { type, ...more });
  const tokens = { input_tokens: 20, cached_input_tokens: 13, output_tokens: 11 };
  let cwd = random.pick([open, open, closed]);
  const lines: object[] = [session.meta(cwd)];
  for (let turn = 0; turn < 2; turn++) {
    if (random.chance(0.4)) cwd = cwd === open ? closed : open;
    const target = random.pick([open, closed]);
    const output = () => say(cwd === closed || target === closed);
    const [id, poll] = [1, 2].map(() => `call_${random.string(6)}`);
    const custom = (name: string, input: string) =>
      session.line('response_item', { type: 'custom_tool_call', name, call_id: id, input });
    lines.push(
      event('task_started', { turn_id: random.uuid() }),
      session.turn(cwd),
      session.user(say(cwd === closed)),
      random.pick([
        session.call(id, { cmd: 'cat a.md', workdir: target }),
        session.call(id, { command: ['bash', '-lc', `rg x ${target}`] }),
        custom('apply_patch', `*** Begin Patch\n*** Update File: ${target}/a.md\n*** End Patch`),
        custom('exec', `await tools.exec_command({cmd: "cat a.md", workdir: "${target}"})`),
      ]),
      ...random.pick<object[]>([
        [session.result(id, output())],
        [event('exec_command_end', { call_id: id, stdout: output() }), session.result(id, output())],
        [
          session.result(id, `Process running with session ID ${turn}`),
          session.line('response_item', {
            type: 'function_call',
            name: 'write_stdin',
            call_id: poll,
            arguments: `{"session_id":${turn}}`,
          }),
          session.result(poll, output()),
        ],
      ]),
      event('token_count', { info: { total_token_usage: tokens, last_token_usage: tokens } }),
      event('task_complete'),
    );
  }
  return lines;
}

/** Rows in Weir's own format, with a sender's own data or a transcript's. */
export function sentRows(random: Random, directories: Directories): object[] {
  const say = speaker(random);
  const session = random.uuid();
  const [source, data] = random.pick<[string, () => unknown[]]>([
    ['claude-code', () => claudeLines(random, { ...directories, closed: '/elsewhere' })],
    ['codex', () => codexLines(random, { ...directories, closed: '/elsewhere' })],
    ['sender', () => [1, null, 'text', [{ data: 1 }]]],
  ]);
  const all = data();
  return [1, 2, 3, 4].map((id) => {
    const [cwd, touched] = [1, 2].map(() => random.pick([directories.open, directories.closed]));
    const inner = JSON.parse(JSON.stringify(random.pick(all)).replaceAll(CANARY, 'words'));
    const type = say([cwd, touched].includes(directories.closed)).slice(0, 12);
    const time = random.pick(['2026-03-01T09:30:00+01:00', 1_772_357_400, null]);
    const paths = [`${touched}${random.pick(['/a.md', '/**'])}`];
    return { id, source, machine: 'm', session, cwd, time, type, paths, origins: ['parent'], data: inner };
  });
}

export const TRANSCRIPTS = [
  ['Claude Code', claudeLines],
  ['Codex', codexLines],
] as const;
export const FORMATS = [...TRANSCRIPTS, ["Weir's own format", sentRows]] as const;

export function trajectory(random: Random, depth = 0): object {
  const say = speaker(random);
  const metrics = { prompt_tokens: 20, completion_tokens: 11, cached_tokens: 13 };
  const called = [{ trajectory_id: `t${depth + 1}`, trajectory_path: 'sub.json' }];
  return {
    schema_version: 'ATIF-v1.7',
    session_id: random.uuid(),
    trajectory_id: `t${depth}`,
    agent: { name: 'tinker', version: '1', model_name: 'm' },
    steps: [
      { step_id: 1, source: 'user', message: say(false), timestamp: '2026-03-01T09:30:00Z' },
      {
        step_id: 2,
        model_name: 'n',
        metrics,
        observation: { results: [{ subagent_trajectory_ref: called }] },
      },
    ],
    final_metrics: { total_prompt_tokens: 20 },
    continued_trajectory_ref: null,
    subagent_trajectories: depth === 0 ? [trajectory(random, 1)] : [],
  };
}

/** The files of a Harbor job with one finished trial. */
export function harborJob(random: Random): Record<string, unknown> {
  const times = { started_at: '2026-03-01T09:30:00Z', finished_at: '2026-03-01T09:40:00Z' };
  const config = { job_id: 'j', task: { name: 'sort', path: 'tasks/sort' } };
  return {
    'config.json': { job_name: 'job', agents: [{ name: 'tinker' }] },
    'result.json': {
      id: random.uuid(),
      ...times,
      stats: { n: 1, evals: { a: { reward_stats: { 1: ['sort__a'] } } } },
    },
    'sort__a/config.json': { trial_name: 'sort__a', ...config },
    'sort__a/agent/trajectory.json': trajectory(random),
    'sort__a/verifier/reward.json': { reward: 1, speed: 0.5 },
    'sort__a/result.json': {
      trial_name: 'sort__a',
      ...times,
      ...(random.chance(0.5)
        ? { config, verifier_result: { rewards: { reward: 1 } } }
        : { task_name: 'sort' }),
      agent_info: { name: 'tinker', model_info: { name: 'm' } },
      step_results: [{ step_name: 'one' }],
    },
  };
}
