import { asText } from '@weir/agents/json';
import type { UsageCounts } from '@weir/shared/api';
import { messageHash } from '@weir/shared/segments';

/**
 * Stored summaries name a kind by its place here.
 *
 * | kind | line | `id` | `link` |
 * |---|---|---|---|
 * | `reply` | a record of a Claude reply | its message | its request |
 * | `copy` | the same, saying that it came from another session | its message | its request |
 * | `start` | a Codex thread's header | | |
 * | `fork` | the same, naming a parent | | the parent |
 * | `header` | another thread's header | when that thread began | |
 * | `turn` | the start or context of a turn | when it began | |
 * | `count` | a token event, with the last reply's tokens | the running total | |
 * | `total` | a token event with only the running total | the running total | |
 */
export const KINDS = ['reply', 'copy', 'start', 'fork', 'header', 'turn', 'count', 'total'] as const;

/**
 * What one line says about tokens, taken alone. What it means among other lines is worked out when they are
 * counted, so it does not matter how, or in which order, they arrived.
 */
export interface Mark extends UsageCounts {
  kind: (typeof KINDS)[number];
  /** Digests or times, as above, and 0 for none. */
  id: number;
  link: number;
  model: string | null;
}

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
