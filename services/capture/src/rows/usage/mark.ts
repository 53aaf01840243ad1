import { asText } from '@weir/agents/json';
import type { UsageCounts } from '@weir/shared/contracts/api';
import { messageHash } from '@weir/shared/store/segments';

/**
 * Stored summaries name a kind by its place here.
 *
 * | kind | line | `id` | `link` |
 * |---|---|---|---|
 * | `reply` | a record of a Claude reply | its message | its request |
 * | `copy` | the same, from another session or in a `progress` line | its message | its request |
 * | `advice` | an advisor's part in the record just before it | | |
 * | `prompt`, `result` | a Claude user line: a tool's result, or anything else | | |
 * | `start` | a Codex thread's header | | |
 * | `fork` | the same, naming a parent | | the parent |
 * | `header` | another thread's header | when that thread began | |
 * | `turn` | the start or context of a turn | when it began | |
 * | `count` | a token event, with the last reply's tokens | the running total | |
 * | `total` | a token event with only the running total | the running total | |
 * | `response` | a thread's own record of one response | that response | |
 */
export const KINDS = [
  'reply',
  'copy',
  'advice',
  'prompt',
  'result',
  'start',
  'fork',
  'header',
  'turn',
  'count',
  'total',
  'response',
] as const;

/**
 * What one line says about tokens, taken alone. What it means among other lines is worked out when they are
 * counted, so it does not matter how, or in which order, they arrived.
 */
export interface Mark extends UsageCounts {
  kind: (typeof KINDS)[number];
  /** Digests or times, as above, and 0 for none. */
  id: number;
  link: number;
  /** A digest of the Claude sub-agent that it is of, and 0 for the main agent. */
  agent: number;
  model: string | null;
}

/** A line's mark, and then its advice. */
export type Marks = [Mark, ...Mark[]];

/** A mark in its segment. */
export interface RowMark extends Mark {
  row: number;
  /** NaN for a row with none. */
  timeMs: number;
}

export const NO_TOKENS: UsageCounts = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

const MAX_MODEL_CHARS = 256;
/** No real count comes near, and one that did would make every sum inexact. */
const MAX_TOKENS = 1e12;

export function plainMark(
  kind: Mark['kind'],
  id: number,
  link = 0,
  model: string | null = null,
  { input, output, cacheRead, cacheWrite } = NO_TOKENS,
  agent = 0,
): Mark {
  return { kind, id, link, agent, model, input, output, cacheRead, cacheWrite };
}

export function isUserLine({ kind }: Pick<Mark, 'kind'>): boolean {
  return kind === 'prompt' || kind === 'result';
}

/** 53 bits, which a number holds exactly. */
export function digestOf(text: string | undefined): number {
  if (text === undefined) return 0;
  const [low, high] = messageHash(text);
  return (low >>> 11) * 2 ** 32 + high;
}

export function asTokens(value: unknown): number {
  return typeof value === 'number' && Number.isInteger(value) && value > 0 && value <= MAX_TOKENS ? value : 0;
}

export function asModel(value: unknown): string | null {
  return asText(value)?.slice(0, MAX_MODEL_CHARS) ?? null;
}

export function addTokens(sum: UsageCounts, more: UsageCounts): void {
  sum.input += more.input;
  sum.output += more.output;
  sum.cacheRead += more.cacheRead;
  sum.cacheWrite += more.cacheWrite;
}

export function allTokens({ input, output, cacheRead, cacheWrite }: UsageCounts): number {
  return input + output + cacheRead + cacheWrite;
}

export function tokensKey({ input, output, cacheRead, cacheWrite }: UsageCounts): string {
  return `${input} ${output} ${cacheRead} ${cacheWrite}`;
}
