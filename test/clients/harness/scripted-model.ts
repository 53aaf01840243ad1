import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Exchange } from './clients/client';
import type { Conversation, Reply } from './dialects/dialect';
import { LAST_RESULT, type Script } from './script';

/** No model answers at once, and Weir takes what a Codex fork writes at once for its parent's history. */
const FIRST_REPLY_MS = 150;

/** Decides each reply of one turn, for the agent and its sub-agents. */
export class ScriptedModel {
  private readonly scripts: Script[];
  private readonly begun = new Map<Script, Exchange>();
  private readonly answered = new Set<Script>();

  constructor(
    private readonly client: Client,
    script?: Script,
  ) {
    this.scripts = script ? withSubAgents(script) : [];
  }

  get unanswered(): string[] {
    return this.scripts.filter((script) => !this.answered.has(script)).map(({ prompt }) => prompt);
  }

  async reply(conversation: Conversation): Promise<Reply> {
    const lastResult = conversation.results.at(-1) ?? '';
    const script = conversation.offersTools ? this.scriptOf(conversation) : undefined;
    // A request of the client's own, such as a compaction.
    if (!script) return { text: `In short: ${lastResult}` };
    if (!this.begun.has(script)) {
      this.begun.set(script, this.follow(script, lastResult));
      await sleep(FIRST_REPLY_MS);
    }
    const { done, value } = this.begun.get(script)!.next(conversation);
    if (!done) return value;
    if (this.answered.has(script)) throw new Error(`Asked again after answering "${script.prompt}".`);
    this.answered.add(script);
    return { text: value };
  }

  private scriptOf({ prompts }: Conversation): Script | undefined {
    return prompts.flatMap((text) => this.scripts.filter(({ prompt }) => text.includes(prompt))).at(-1);
  }

  private *follow({ steps = [], answer }: Script, lastResult: string): Exchange {
    const fill = (text: string): string => text.replaceAll(LAST_RESULT, () => lastResult);
    for (const step of steps) {
      lastResult = yield* this.client.take(step.do === 'write' ? { ...step, text: fill(step.text) } : step);
    }
    return fill(answer);
  }
}

function withSubAgents(script: Script): Script[] {
  const delegated = (script.steps ?? []).flatMap((step) => (step.do === 'delegate' ? step.script : []));
  return [script, ...delegated.flatMap(withSubAgents)];
}
