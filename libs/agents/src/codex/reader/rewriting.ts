import { asObject, asText, type JsonObject } from '../../json';
import { plainMembersOf, type Rewriting } from '../../rewriting';

// `codex migrate-rollouts` keeps each line's time and gives it an `ordinal`. It writes every line again from today's
// types, turns most events into `item_completed`, drops some lines, and marks the turns that had no marks.

const KEPT_EVENTS: ReadonlySet<unknown> = new Set([
  'token_count',
  'task_started',
  'task_complete',
  'turn_aborted',
]);
const ITEM_MEMBERS = ['role', 'call_id', 'content', 'arguments', 'input', 'action', 'output', 'summary'];

export const codexRewriting: Rewriting = {
  anchorOf(line) {
    const payload = asObject(line.payload);
    if (!payload) return plainMembersOf(line);
    if (line.type !== 'event_msg')
      return JSON.stringify([line.type, payload.type, payload.role, payload.call_id]);
    if ('ordinal' in line && isAdded(payload)) return undefined;
    return KEPT_EVENTS.has(payload.type) ? (payload.type as string) : 'event';
  },
  contentOf(line) {
    const payload = asObject(line.payload);
    return payload && line.type === 'response_item' ? ITEM_MEMBERS.map((name) => payload[name]) : line;
  },
  mayBeConverted: (line) => 'ordinal' in line && line.type !== 'response_item',
  earlierForms(text) {
    const unnumbered = text.replace(/"ordinal":\d+,|,"ordinal":\d+(?=\}$)/, '');
    const modes = ['', ',"history_mode":"legacy"'];
    return modes.map((mode) => unnumbered.replace(',"history_mode":"paginated"', mode));
  },
};

function isAdded(event: JsonObject): boolean {
  if (event.type === 'item_completed') return asObject(event.item)?.type === 'HookPrompt';
  if (event.type !== 'task_started' && event.type !== 'task_complete') return false;
  if (asText(event.turn_id)?.startsWith('rollout-')) return true;
  // The marks of a turn whose id is known lack what only a running client knows.
  return event.type === 'task_started'
    ? event.model_context_window === null && 'started_at' in event
    : event.last_agent_message === null && 'completed_at' in event && !('duration_ms' in event);
}
