import { randomUUID } from 'node:crypto';
import { claudeSession, codexSession } from '../support';

let clock = Date.parse('2026-03-01T09:30:00.000Z');
let calls = 0;

/** Each line that is made is a second later than the one before. */
const now = () => ({ timestamp: new Date((clock += 1000)).toISOString() });

/** A Claude Code agent's lines. A sub-agent has its parent's session, and an id. */
export function claudeAgent(cwd: string, id: string = randomUUID(), agentId?: string) {
  const session = claudeSession(id);
  const timed = (line: object) => ({ ...line, ...now(), ...(agentId ? { isSidechain: true, agentId } : {}) });
  const agent = {
    id,
    cwd,
    prompt: (text: string, more = {}) => timed(session.user(agent.cwd, text, more)),
    say: (text: string) =>
      timed({
        ...session.user(agent.cwd, ''),
        type: 'assistant',
        message: { role: 'assistant', content: [{ type: 'text', text }] },
      }),
    /** A call and its result. */
    use(name: string, input: object, output: string, more = {}) {
      const call = `toolu_${calls++}`;
      return [
        timed(session.call(agent.cwd, call, name, input)),
        timed({ ...session.result(agent.cwd, call, output), ...more }),
      ];
    },
    read: (file_path: string, output: string) => agent.use('Read', { file_path }, output),
    attach: (attachment: object) =>
      timed({ ...session.user(agent.cwd, ''), type: 'attachment', message: undefined, attachment }),
    delegate(prompt: string) {
      const [call, child] = [`toolu_${calls++}`, `a${calls}`];
      return {
        call: timed(session.call(agent.cwd, call, 'Agent', { prompt })),
        child: claudeAgent(agent.cwd, id, child),
        file: `${id}/subagents/agent-${child}.jsonl`,
        report: (text: string) =>
          timed({
            ...session.result(agent.cwd, call, text),
            toolUseResult: { status: 'completed', agentId: child, content: [{ type: 'text', text }] },
          }),
      };
    },
    title: session.title,
  };
  return agent;
}

export function codexThread(cwd: string, meta = {}) {
  const session = codexSession();
  const line = (type: string, payload: object) => ({ ...session.line(type, payload), ...now() });
  const message = (role: string, text: string) =>
    line('response_item', { type: 'message', role, content: [{ type: 'input_text', text }] });
  const use = (call: object, output: string) => {
    const call_id = `call_${calls++}`;
    return [
      line('response_item', { type: 'function_call', call_id, ...call }),
      line('response_item', { type: 'function_call_output', call_id, output }),
    ];
  };
  return {
    id: session.id,
    line,
    message,
    use,
    start: () => [line('session_meta', { id: session.id, cwd, ...meta }), line('turn_context', { cwd })],
    prompt: (text: string) => message('user', text),
    say: (text: string) => message('assistant', text),
    run: (cmd: string, output: string) =>
      use({ name: 'exec_command', arguments: JSON.stringify({ cmd }) }, output),
  };
}
