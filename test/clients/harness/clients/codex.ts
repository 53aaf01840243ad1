import { readFileSync } from 'node:fs';
import { quote } from 'shell-quote';
import { openaiResponses } from '../dialects/openai-responses';
import { awaitNotice, call, capture, type Client, type Exchange } from './client';

const AGENT_TOOLS = 'multi_agent_v1';

export const codex: Client = {
  name: 'codex',
  dialect: openaiResponses,
  transcripts: '.codex/sessions',
  isOfSubAgent: (file) => /^.*"thread_source":"subagent"/.test(readFileSync(file, 'utf8')),

  launch(turn, modelUrl, session) {
    const settings = [
      'model_provider="scripted"',
      `model_providers.scripted={name="scripted",base_url="${modelUrl}/v1",wire_api="responses"}`,
      'check_for_update_on_startup=false',
      'analytics.enabled=false',
      // It has no command for this, but compacts before a prompt when the last reply went over the limit.
      ...(turn.session === 'compact' ? ['model_auto_compact_token_limit=500'] : []),
    ];
    return {
      program: '.bin/codex',
      args: [
        ...['exec', '--json', '--skip-git-repo-check', '--sandbox', 'danger-full-access'],
        ...['--model', 'gpt-5', '--cd', turn.cwd],
        ...settings.flatMap((setting) => ['--config', setting]),
        ...(session ? [turn.session === 'fork' ? 'fork' : 'resume', session] : []),
        turn.session === 'compact' ? 'Go on.' : turn.prompt,
      ],
      env: {},
    };
  },

  sessionIn: (stdout) => capture(/"thread_id":"([^"]+)"/, stdout),

  take(step) {
    switch (step.do) {
      case 'read':
        return shell(quote(['cat', step.file]));
      case 'write':
        return shell(
          `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${step.file}\n${step.text.replace(/^/gm, '+')}\n*** End Patch\nEOF`,
        );
      case 'search':
        return shell(quote(['grep', '-rn', step.pattern, step.dir]));
      case 'shell':
        return shell(step.command, step.dir);
      case 'delegate':
        return delegate(step.script.prompt, step.background ?? false);
    }
  },
};

function shell(cmd: string, workdir?: string): Exchange {
  return call('exec_command', { cmd, workdir, yield_time_ms: 30_000 });
}

function* delegate(message: string, background: boolean): Exchange {
  const agent = capture(/"agent_id":"([^"]+)"/, yield* call('spawn_agent', { message }, AGENT_TOOLS));
  if (!background) return yield* call('wait_agent', { targets: [agent], timeout_ms: 120_000 }, AGENT_TOOLS);
  const notice = new RegExp(`<subagent_notification>\\s*(.*${agent}.*)`);
  return yield* awaitNotice(notice, { tool: 'exec_command', input: { cmd: 'sleep 0.1' } });
}
