import { asText, isObject, type JsonObject } from '@weir/agents/json';
import type { UsageCounts } from '@weir/shared/api';
import { threadsIn } from '../readers/codex/codex';
import { asModel, asTokens, digestOf, type Mark, NO_TOKENS } from './mark';

type Marker = (line: JsonObject, session: string, rowId: string) => Mark | undefined;

const MARKERS = new Map<string, Marker>([
  ['claude-code', claudeMark],
  ['codex', codexMark],
]);
const TIME_ORDERED_ID = /^([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[89ab]/;

export function hasMarks(source: string): boolean {
  return MARKERS.has(source.toLowerCase());
}

/** The mark of a row whose `data` has been parsed. Most rows have none. */
export function markOf(source: string, session: string, rowId: string, data: unknown): Mark | undefined {
  return isObject(data) ? MARKERS.get(source.toLowerCase())?.(data, session, rowId) : undefined;
}

/** Codex names threads and turns by version 7 UUIDs, which a replay does not change. 0 for any other id. */
export function birthOf(id: unknown): number {
  const [, high, low] = TIME_ORDERED_ID.exec(asText(id) ?? '') ?? [];
  return high ? parseInt(high + low!, 16) : 0;
}

/** Only a reply's own lines: a sub-agent's result and progress repeat what its transcript holds. */
function claudeMark(line: JsonObject, _session: string, rowId: string): Mark | undefined {
  const { message } = line;
  if (line.type !== 'assistant' || !isObject(message)) return undefined;
  const { usage } = message;
  if (!isObject(usage) || message.model === '<synthetic>') return undefined;
  const request = asText(line.requestId);
  return {
    kind: line.forkedFrom ? 'copy' : 'reply',
    id: digestOf(asText(message.id) ?? request ?? asText(line.uuid) ?? rowId),
    link: digestOf(request),
    model: asModel(message.model),
    input: asTokens(usage.input_tokens),
    output: asTokens(usage.output_tokens),
    cacheRead: asTokens(usage.cache_read_input_tokens),
    cacheWrite: asTokens(usage.cache_creation_input_tokens),
  };
}

function codexMark({ type, payload }: JsonObject, session: string): Mark | undefined {
  if (!isObject(payload)) return undefined;
  if (type === 'session_meta') return headerMark(payload, session);
  if (type === 'turn_context') return plain('turn', birthOf(payload.turn_id), 0, asModel(payload.model));
  if (type !== 'event_msg') return undefined;
  if (payload.type === 'task_started' || payload.type === 'turn_started')
    return plain('turn', birthOf(payload.turn_id));
  return payload.type === 'token_count' && isObject(payload.info) ? countMark(payload.info) : undefined;
}

function headerMark(meta: JsonObject, session: string): Mark {
  if ((asText(meta.id) ?? session) !== session) return plain('header', birthOf(meta.id));
  const parent = threadsIn(meta)
    .map(asText)
    .find((id) => id !== undefined && id !== session);
  return plain(parent === undefined ? 'start' : 'fork', 0, digestOf(parent));
}

function countMark(info: JsonObject): Mark | undefined {
  const [total, last] = [codexTokens(info.total_token_usage), codexTokens(info.last_token_usage)];
  const tokens = last ?? total;
  if (!tokens) return undefined;
  const id = digestOf(total && `${total.input} ${total.output} ${total.cacheRead} ${total.cacheWrite}`);
  return plain(last ? 'count' : 'total', id, 0, null, tokens);
}

/** Codex counts cached tokens as input too, and Claude does not. */
function codexTokens(usage: unknown): UsageCounts | undefined {
  if (!isObject(usage)) return undefined;
  const cacheRead = asTokens(usage.cached_input_tokens);
  const cacheWrite = asTokens(usage.cache_write_input_tokens);
  const input = Math.max(asTokens(usage.input_tokens) - cacheRead - cacheWrite, 0);
  return { input, output: asTokens(usage.output_tokens), cacheRead, cacheWrite };
}

function plain(
  kind: Mark['kind'],
  id: number,
  link = 0,
  model: string | null = null,
  { input, output, cacheRead, cacheWrite } = NO_TOKENS,
): Mark {
  return { kind, id, link, model, input, output, cacheRead, cacheWrite };
}
