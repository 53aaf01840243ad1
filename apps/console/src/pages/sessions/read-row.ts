import { clientOf } from '@weir/agents/clients';
import type { ConversationEvent, Title } from '@weir/agents/events';
import { asObject, asString, asText } from '@weir/agents/json';
import { tryParseJson } from '../../ui/json';

/** A title heads the page, and its row is shown raw. */
export type ShownEvent = Exclude<ConversationEvent, Title>;

export interface SessionRow {
  /** Its JSON text, as a sink would get it. */
  line: string;
  type: string;
  time: string;
  events: ShownEvent[];
}

/** A row with more is shown raw, which costs the page one element. */
const MOST_BLOCKS = 100;

export function readRow(line: string): SessionRow {
  const parsed = tryParseJson(line);
  const { source, type, time, data } = asObject(parsed) ?? {};
  const members = asObject(data) ?? {};
  const format = clientOf(asString(source))?.conversation;
  const events = format?.eventsOf(members).filter((event) => event.kind !== 'title') ?? [];
  const blocks = events.reduce((sum, event) => sum + (event.kind === 'result' ? event.content.length : 1), 0);
  return {
    line,
    type: parsed === undefined ? 'very long row' : (format?.innerTypeOf?.(members) ?? asText(type) ?? 'row'),
    time: asString(time),
    events: blocks > MOST_BLOCKS ? [] : events,
  };
}
