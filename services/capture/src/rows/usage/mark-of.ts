import { asText, isObject, type JsonObject } from '@weir/agents/json';
import type { UsageCounts } from '@weir/shared/contracts/api';
import { threadsIn } from '@weir/agents/codex/reader/line-reader';
import { claudeMarks } from './claude-marks';
import { asModel, asTokens, digestOf, type Mark, type Marks, plainMark, tokensKey } from './mark';

type Marker = (line: JsonObject, session: string, rowId: string) => Marks | undefined;

const MARKERS = new Map<string, Marker>([
  ['claude-code', (line, _session, rowId) => claudeMarks(line, rowId)],
  ['codex', codexMarks],
]);
const TIME_ORDERED_ID = /^([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[89ab]/;

export function hasMarks(source: string): boolean {
  return MARKERS.has(source.toLowerCase());
}

/** The marks of a row whose `data` has been parsed. Most rows have none. */
export function markOf(source: string, session: string, rowId: string, data: unknown): Marks | undefined {
  return isObject(data) ? MARKERS.get(source.toLowerCase())?.(data, session, rowId) : undefined;
}

/** Codex names threads and turns by version 7 UUIDs, which a replay does not change. 0 for any other id. */
export function birthOf(id: unknown): number {
  const [, high, low] = TIME_ORDERED_ID.exec(asText(id) ?? '') ?? [];
  return high ? parseInt(high + low!, 16) : 0;
}

function codexMarks(line: JsonObject, session: string): Marks | undefined {
  const mark = codexMark(line, session);
  return mark && [mark];
}

function codexMark({ type, payload }: JsonObject, session: string): Mark | undefined {
  if (!isObject(payload)) return undefined;
  if (type === 'session_meta') return headerMark(payload, session);
  if (type === 'turn_context') return plainMark('turn', birthOf(payload.turn_id), 0, asModel(payload.model));
  if (type === 'token_usage_record') return responseMark(payload, session);
  if (type !== 'event_msg') return undefined;
  if (payload.type === 'task_started' || payload.type === 'turn_started')
    return plainMark('turn', birthOf(payload.turn_id));
  return payload.type === 'token_count' && isObject(payload.info) ? countMark(payload.info) : undefined;
}

function headerMark(meta: JsonObject, session: string): Mark {
  if ((asText(meta.id) ?? session) !== session) return plainMark('header', birthOf(meta.id));
  const parent = threadsIn(meta)
    .map(asText)
    .find((id) => id !== undefined && id !== session);
  return plainMark(parent === undefined ? 'start' : 'fork', 0, digestOf(parent));
}

/** One that a fork replays still names its parent's thread. */
function responseMark(record: JsonObject, session: string): Mark | undefined {
  const tokens = codexTokens(record.usage);
  if (!tokens || record.thread_id !== session) return undefined;
  // A relay may give every response one id.
  const total = codexTokens(record.thread_token_usage) ?? tokens;
  const id = digestOf(`${asText(record.response_id)} ${asText(record.turn_id)} ${tokensKey(total)}`);
  return plainMark('response', id, 0, asModel(record.model), tokens);
}

function countMark(info: JsonObject): Mark | undefined {
  const [total, last] = [codexTokens(info.total_token_usage), codexTokens(info.last_token_usage)];
  const tokens = last ?? total;
  if (!tokens) return undefined;
  const id = digestOf(total && tokensKey(total));
  return plainMark(last ? 'count' : 'total', id, 0, null, tokens);
}

/** Codex counts cached tokens as input too, and Claude does not. */
function codexTokens(usage: unknown): UsageCounts | undefined {
  if (!isObject(usage)) return undefined;
  const cacheRead = asTokens(usage.cached_input_tokens);
  const cacheWrite = asTokens(usage.cache_write_input_tokens);
  const input = Math.max(asTokens(usage.input_tokens) - cacheRead - cacheWrite, 0);
  return { input, output: asTokens(usage.output_tokens), cacheRead, cacheWrite };
}
