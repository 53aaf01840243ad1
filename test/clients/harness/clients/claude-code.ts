import { quote } from 'shell-quote';
import { anthropicMessages } from '../dialects/anthropic-messages';
import { awaitNotice, call, capture, type Client, type Exchange } from './client';

export const claudeCode: Client = {
  name: 'claude-code',
  dialect: anthropicMessages,
  transcripts: '.claude/projects',
  isOfSubAgent: (file) => file.includes('/subagents/'),

  launch: (turn, modelUrl, session) => ({
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    args: [
      ...['--print', turn.session === 'compact' ? '/compact' : turn.prompt],
      ...['--output-format', 'json', '--model', 'claude-sonnet-4-5'],
      ...['--allowedTools', 'Agent,Bash,Grep,Read,Write'],
      ...(session ? ['--resume', session] : []),
      ...(turn.session === 'fork' ? ['--fork-session'] : []),
    ],
    env: {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: 'placeholder',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
  }),

  sessionIn: (stdout) => capture(/"session_id":"([^"]+)"/, stdout),

  take(step) {
    switch (step.do) {
      case 'read':
        return call('Read', { file_path: step.file });
      case 'write':
        return call('Write', { file_path: step.file, content: step.text });
      case 'search':
        return call('Grep', { pattern: step.pattern, path: step.dir, output_mode: 'content' });
      case 'shell':
        return call('Bash', {
          command: step.dir ? `cd ${quote([step.dir])} && ${step.command}` : step.command,
        });
      case 'delegate':
        return delegate(step.script.prompt, step.background ?? false);
    }
  },
};

function* delegate(prompt: string, background: boolean): Exchange {
  const result = yield* call('Agent', {
    description: 'A task',
    subagent_type: 'general-purpose',
    prompt,
    run_in_background: background,
  });
  if (!background) return result;
  const notice = new RegExp(`<task-id>${capture(/agentId: (\w+)/, result)}<[^]*?<result>([^]*?)</result>`);
  // A call, not an answer: that would end the run if the notice had come already.
  return yield* awaitNotice(notice, { tool: 'Bash', input: { command: 'sleep 0.1' } });
}
