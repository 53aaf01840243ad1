import { asList, asObject, asString, asText, isObject, type JsonObject } from '../json';
import { asTokens, type Tokens, type UsageEvent, type UsageFormat } from '../usage';

export const usage: UsageFormat = {
  counting: 'by-message',
  eventsOf(line) {
    const { type, data } = line;
    if (type !== 'progress') {
      const agent = line.isSidechain === true ? asString(line.agentId) : undefined;
      return messageEvents(line, agent, line.forkedFrom ? 'copy' : 'reply');
    }
    // A sub-agent's lines are wrapped in its parent's `progress` lines too, which may be all that is left of them.
    return isObject(data) && isObject(data.message)
      ? messageEvents(data.message, asString(data.agentId), 'copy')
      : undefined;
  },
};

/** The usage in a sub-agent's result is left out: it repeats that of its last reply. */
function messageEvents(
  line: JsonObject,
  agent: string | undefined,
  kind: 'reply' | 'copy',
): UsageEvent[] | undefined {
  const { type, message } = line;
  if (!isObject(message)) return undefined;
  if (type === 'user') {
    // What a tool adds to its result, such as a skill's text, is marked as meta.
    const isResult =
      line.isMeta === true ||
      asList(message.content).some((block) => asObject(block)?.type === 'tool_result');
    return [{ kind: isResult ? 'result' : 'prompt', agent }];
  }
  const counts = message.usage;
  if (type !== 'assistant' || !isObject(counts) || message.model === '<synthetic>') return undefined;
  // Newer clients name each request themselves, also when the server does not.
  const link = asText(line.requestId) ?? asText(line.requestRef);
  const id = asText(message.id) ?? link ?? asText(line.uuid);
  const events: UsageEvent[] = [
    { kind, id, link, agent, model: asText(message.model), tokens: tokensIn(counts) },
  ];
  for (const part of asList(counts.iterations)) {
    if (isObject(part) && part.type === 'advisor_message')
      events.push({
        kind: 'advice',
        agent,
        model: asText(part.model ?? line.advisorModel),
        tokens: tokensIn(part),
      });
  }
  return events;
}

function tokensIn(counts: JsonObject): Tokens {
  return {
    input: asTokens(counts.input_tokens),
    output: asTokens(counts.output_tokens),
    cacheRead: asTokens(counts.cache_read_input_tokens),
    cacheWrite: asTokens(counts.cache_creation_input_tokens),
  };
}
