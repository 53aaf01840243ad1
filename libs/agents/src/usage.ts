import type { JsonObject } from './json';

/** The counts do not overlap: `input` leaves out what was read from a cache, or written to one. */
export type Tokens = Record<'input' | 'output' | 'cacheRead' | 'cacheWrite', number>;

/**
 * What one line says about tokens, taken alone. Repeats, copies and replays are settled when counting, so it does not
 * matter how, or in which order, lines arrived. Events are stored: to change those of a line, change the version in
 * capture's `rows/usage/summary.ts` too.
 *
 * | counting | kind | line | `id` | `link` |
 * |---|---|---|---|---|
 * | `by-message` | `reply` | a record of a reply, of which the last counts | its message, or else the row | its request |
 * | | `copy` | the same, known to be copied from another session or agent | its message | its request |
 * | | `advice` | another model's part in the record just before it | | |
 * | | `prompt`, `result` | what the model is given; it parts replies that share an id | | |
 * | `by-thread` | `start` | the thread's header | | |
 * | | `fork` | the same, if the thread may begin by replaying a parent | | the parent |
 * | | `header` | another thread's header, which begins a replay | | |
 * | | `turn` | the start of a turn, or its model | | |
 * | | `count` | the last reply's tokens, which may be repeated | the running total | |
 * | | `total` | only the running total | the running total | |
 * | | `response` | the thread's own record of one response | that response | |
 */
export interface UsageEvent {
  kind: (typeof USAGE_KINDS)[keyof typeof USAGE_KINDS][number];
  id?: string;
  link?: string;
  /** For a `header` or a `turn`: when that thread or turn first began, if a replay leaves a sign of it. */
  beganMs?: number;
  /** As in a `ConversationEvent`. */
  agent?: string;
  model?: string;
  tokens?: Tokens;
}

/** By way of counting. Stored summaries name a kind by its position among all of these, so a new one goes last. */
export const USAGE_KINDS = {
  'by-message': ['reply', 'copy', 'advice', 'prompt', 'result'],
  'by-thread': ['start', 'fork', 'header', 'turn', 'count', 'total', 'response'],
} as const;

/** How a client's lines tell of tokens. */
export interface UsageFormat {
  /** `by-message` suits a client that names each reply, and `by-thread` one that reports running totals. */
  counting: keyof typeof USAGE_KINDS;
  /** Takes any object. It runs on every imported line, and so is apart from the events that hold text. */
  eventsOf(line: JsonObject, session: string): UsageEvent[] | undefined;
}

/** No real count comes near, and one that did would make every sum inexact. */
const MAX_TOKENS = 1e12;
const UUID_V7 = /^([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[89ab]/;

export function asTokens(value: unknown): number {
  return typeof value === 'number' && Number.isInteger(value) && value > 0 && value <= MAX_TOKENS ? value : 0;
}

export function tokensKey({ input, output, cacheRead, cacheWrite }: Tokens): string {
  return `${input} ${output} ${cacheRead} ${cacheWrite}`;
}

/** The time in a version 7 UUID, and 0 for any other id. */
export function timeInId(id: unknown): number {
  const [, high, low] = UUID_V7.exec(typeof id === 'string' ? id : '') ?? [];
  return high ? parseInt(high + low!, 16) : 0;
}
