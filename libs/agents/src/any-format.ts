import { CLIENTS } from './clients';
import { contentEvents } from './content';
import type { ConversationEvent, ConversationFormat } from './events';
import { asObject, type JsonObject } from './json';

/** A sender with a source of its own may write any client's lines, or plain chat messages. */
export const ANY_FORMAT: ConversationFormat = {
  eventsOf: (line) =>
    CLIENTS.map(({ conversation }) => conversation.eventsOf(line)).find((events) => events.length > 0) ??
    chatEvents(line),
  titleRowTypes: CLIENTS.flatMap(({ conversation }) => conversation.titleRowTypes),
};

function chatEvents(line: JsonObject): ConversationEvent[] {
  const { role, content } = asObject(line.message) ?? asObject(line.payload) ?? line;
  return role === 'user' ? contentEvents(content, 'prompt') : [];
}
