import { clientOf } from '@weir/agents/clients';
import { isObject } from '@weir/agents/json';
import type { Tokens, UsageEvent, UsageFormat } from '@weir/agents/usage';
import { messageHash } from '@weir/shared/store/segments';

/** A `UsageEvent` as it is stored, with digests in place of its names, and 0 for none. */
export interface Mark extends Tokens {
  kind: UsageEvent['kind'];
  /** For a `header` or a `turn`, its `beganMs`. */
  id: number;
  link: number;
  agent: number;
  model: string | null;
}

/** A mark in its segment. */
export interface RowMark extends Mark {
  row: number;
  /** NaN for a row with none. */
  timeMs: number;
}

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

const MAX_MODEL_CHARS = 256;
const UNNAMED_AGENT = 1;

/** Undefined for a source whose tokens are not counted. */
export function usageFormatOf(source: string): UsageFormat | undefined {
  return clientOf(source.toLowerCase())?.usage;
}

/** The marks of a row whose `data` has been parsed. Most rows have none. */
export function markOf(source: string, session: string, rowId: string, data: unknown): Mark[] | undefined {
  const events = isObject(data) ? usageFormatOf(source)?.eventsOf(data, session) : undefined;
  return events?.map(({ kind, id, link, beganMs, agent, model, tokens = NO_TOKENS }) => ({
    kind,
    id: beganMs ?? digestOf(id ?? (isReplyRecord(kind) ? rowId : undefined)),
    link: digestOf(link),
    agent: agent === '' ? UNNAMED_AGENT : digestOf(agent),
    model: model?.slice(0, MAX_MODEL_CHARS) ?? null,
    input: tokens.input,
    output: tokens.output,
    cacheRead: tokens.cacheRead,
    cacheWrite: tokens.cacheWrite,
  }));
}

export function isReplyRecord(kind: Mark['kind']): boolean {
  return kind === 'reply' || kind === 'copy';
}

export function isUserLine(kind: Mark['kind']): boolean {
  return kind === 'prompt' || kind === 'result';
}

/** 53 bits, which a number holds exactly. */
export function digestOf(text: string | undefined): number {
  if (text === undefined) return 0;
  const [low, high] = messageHash(text);
  return (low >>> 11) * 2 ** 32 + high;
}
