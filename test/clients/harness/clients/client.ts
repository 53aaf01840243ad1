import type { Conversation, Dialect, Reply } from '../dialects/dialect';
import type { Step, Turn } from '../script';

/** Yields the model's replies, is given the conversation after each, and returns the result. */
export type Exchange = Generator<Reply, string, Conversation>;

export interface Launch {
  /** Within node_modules. */
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** All that the tests know of one client. */
export interface Client {
  /** Also the source of its rows. */
  name: string;
  dialect: Dialect;
  /** Where in the home it keeps its transcripts. */
  transcripts: string;
  isOfSubAgent(file: string): boolean;
  /** `session` is that of the turn before. */
  launch(turn: Turn, modelUrl: string, session?: string): Launch;
  sessionIn(stdout: string): string;
  /** Takes a step with the client's own tools. */
  take(step: Step): Exchange;
}

export function* call(tool: string, input: object, namespace?: string): Exchange {
  const { results } = yield { tool, input, namespace };
  return results.at(-1) ?? '';
}

/** Replies with `meanwhile` until the client has told the model something that matches, and returns the group. */
export function* awaitNotice(notice: RegExp, meanwhile: Reply): Exchange {
  for (;;) {
    const { prompts, results } = yield meanwhile;
    const found = notice.exec([...prompts, ...results].join('\n'));
    if (found) return found[1]!;
  }
}

export function capture(pattern: RegExp, text: string): string {
  const found = pattern.exec(text)?.[1];
  if (found === undefined) throw new Error(`Expected ${pattern} in: ${text}`);
  return found;
}
