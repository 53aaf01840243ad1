import type { Usage } from '../script';

/** The conversation so far, as a client sends it. */
export interface Conversation {
  model: string;
  /** What is said in the user's name, which includes the client's own notices. */
  prompts: string[];
  results: string[];
  offersTools: boolean;
}

export type Reply = { text: string } | { tool: string; namespace?: string; input: object };

export type StreamEvent = { type: string } & Record<string, unknown>;

/** One provider's streaming API. */
export interface Dialect {
  path: string;
  parse(body: string): Conversation;
  stream(reply: Reply, about: { id: string; model: string; usage: Usage }): StreamEvent[];
}

export type Content = string | { text?: string }[];

export function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('\n');
}
