import type { JsonObject } from './json';

/**
 * The one model of a conversation. Events are derived from rows and never stored. They come in the order of their
 * rows, and within a row in the order given. Tokens are told by the events in `usage.ts`.
 */
export type ConversationEvent = (Message | Note | Image | ToolCall | ToolResult | Compaction | Title) & {
  /** The sub-agent, where those share their parent's session. Empty for one with no name. */
  agent?: string;
};

export interface Message {
  kind: 'prompt' | 'reply' | 'thinking';
  text: string;
  /** Of a prompt: the person's own words, without what an editor put around them. Left out, all of the text. */
  typed?: string;
  /** Where a client stores each text twice: whether this is the model's copy or the screen's. */
  copy?: 'model' | 'screen';
}

/** What the client put before the model by itself, or a block of an unknown type. */
export interface Note {
  kind: 'note';
  label: string;
  text: string;
}

/** A raster image whose bytes are in the row. */
export interface Image {
  kind: 'image';
  type: string;
  base64: string;
}

export const ACTIONS = ['read', 'edit', 'search', 'shell', 'web', 'agent', 'other'] as const;
export type Action = (typeof ACTIONS)[number];

export interface ToolCall {
  kind: 'call';
  /** Empty if it has none. */
  id: string;
  name: string;
  action: Action;
  input: unknown;
}

export interface ToolResult {
  kind: 'result';
  /** Its call's. */
  id: string;
  failed: boolean;
  content: (string | Image)[];
}

/** The model's context was cut down here, to this summary if the line has it. */
export interface Compaction {
  kind: 'compaction';
  text: string;
}

export interface Title {
  kind: 'title';
  text: string;
  by: 'user' | 'model';
}

/** How a client's lines become events. */
export interface ConversationFormat {
  /** Takes any object, and depends on no other line. A line of bookkeeping, or of an unknown type, gives none. */
  eventsOf(line: JsonObject): ConversationEvent[];
  /** The types of the rows that may hold a prompt or a title. No other is parsed to list sessions. */
  titleRowTypes: readonly string[];
  /** Where a row's type is only that of a wrapper: the type of what it wraps. */
  innerTypeOf?(line: JsonObject): string | undefined;
}
