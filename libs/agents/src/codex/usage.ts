import { asText, isObject, type JsonObject } from '../json';
import { asTokens, timeInId, type Tokens, tokensKey, type UsageEvent, type UsageFormat } from '../usage';
import { threadsIn } from './threads';

export const usage: UsageFormat = {
  counting: 'by-thread',
  eventsOf(line, session) {
    const event = eventOf(line, session);
    return event && [event];
  },
};

/** A replay gives lines new times, but keeps the ids of threads and turns, which hold their first. */
function eventOf({ type, payload }: JsonObject, session: string): UsageEvent | undefined {
  if (!isObject(payload)) return undefined;
  if (type === 'session_meta') return headerEvent(payload, session);
  if (type === 'turn_context')
    return { kind: 'turn', beganMs: timeInId(payload.turn_id), model: asText(payload.model) };
  if (type === 'token_usage_record') return responseEvent(payload, session);
  if (type !== 'event_msg') return undefined;
  if (payload.type === 'task_started' || payload.type === 'turn_started')
    return { kind: 'turn', beganMs: timeInId(payload.turn_id) };
  return payload.type === 'token_count' && isObject(payload.info) ? countEvent(payload.info) : undefined;
}

function headerEvent(meta: JsonObject, session: string): UsageEvent {
  if ((asText(meta.id) ?? session) !== session) return { kind: 'header', beganMs: timeInId(meta.id) };
  const parent = threadsIn(meta)
    .map(asText)
    .find((id) => id !== undefined && id !== session);
  return { kind: parent === undefined ? 'start' : 'fork', link: parent };
}

/** One that a fork replays still names its parent's thread. */
function responseEvent(record: JsonObject, session: string): UsageEvent | undefined {
  const tokens = tokensIn(record.usage);
  if (!tokens || record.thread_id !== session) return undefined;
  // A relay may give every response one id.
  const total = tokensIn(record.thread_token_usage) ?? tokens;
  const id = `${asText(record.response_id)} ${asText(record.turn_id)} ${tokensKey(total)}`;
  return { kind: 'response', id, model: asText(record.model), tokens };
}

function countEvent(info: JsonObject): UsageEvent | undefined {
  const [total, last] = [tokensIn(info.total_token_usage), tokensIn(info.last_token_usage)];
  const tokens = last ?? total;
  return tokens && { kind: last ? 'count' : 'total', id: total && tokensKey(total), tokens };
}

/** Codex counts cached tokens as input too. */
function tokensIn(counts: unknown): Tokens | undefined {
  if (!isObject(counts)) return undefined;
  const cacheRead = asTokens(counts.cached_input_tokens);
  const cacheWrite = asTokens(counts.cache_write_input_tokens);
  const input = Math.max(asTokens(counts.input_tokens) - cacheRead - cacheWrite, 0);
  return { input, output: asTokens(counts.output_tokens), cacheRead, cacheWrite };
}
