import { asList, asObject, asText, isObject, type JsonObject } from '@weir/agents/json';
import type { UsageCounts } from '@weir/shared/contracts/api';
import { asModel, asTokens, digestOf, type Marks, NO_TOKENS, plainMark } from './mark';

/** Older clients do not name their sub-agents. */
const UNNAMED_AGENT = 1;

/** A sub-agent's lines are wrapped in its parent's `progress` lines too, which may be all that is left of them. */
export function claudeMarks(line: JsonObject, rowId: string): Marks | undefined {
  if (line.type !== 'progress')
    return messageMarks(line, rowId, line.isSidechain === true ? agentOf(line) : 0, Boolean(line.forkedFrom));
  const { data } = line;
  return isObject(data) && isObject(data.message)
    ? messageMarks(data.message, rowId, agentOf(data), true)
    : undefined;
}

/** The usage in a sub-agent's result is left out: it repeats that of its last reply. */
function messageMarks(line: JsonObject, rowId: string, agent: number, isCopy: boolean): Marks | undefined {
  const { type, message } = line;
  if (!isObject(message)) return undefined;
  if (type === 'user') {
    // What a tool adds to its result, such as a skill's text, is marked as meta.
    const isResult =
      line.isMeta === true ||
      asList(message.content).some((block) => asObject(block)?.type === 'tool_result');
    return [plainMark(isResult ? 'result' : 'prompt', 0, 0, null, NO_TOKENS, agent)];
  }
  const { usage } = message;
  if (type !== 'assistant' || !isObject(usage) || message.model === '<synthetic>') return undefined;
  // Newer clients name each request themselves, also when the server does not.
  const request = asText(line.requestId) ?? asText(line.requestRef);
  const id = digestOf(asText(message.id) ?? request ?? asText(line.uuid) ?? rowId);
  const marks: Marks = [
    plainMark(
      isCopy ? 'copy' : 'reply',
      id,
      digestOf(request),
      asModel(message.model),
      tokensIn(usage),
      agent,
    ),
  ];
  for (const part of asList(usage.iterations)) {
    if (isObject(part) && part.type === 'advisor_message')
      marks.push(plainMark('advice', 0, 0, asModel(part.model ?? line.advisorModel), tokensIn(part), agent));
  }
  return marks;
}

function agentOf({ agentId }: JsonObject): number {
  return digestOf(asText(agentId)) || UNNAMED_AGENT;
}

function tokensIn(usage: JsonObject): UsageCounts {
  return {
    input: asTokens(usage.input_tokens),
    output: asTokens(usage.output_tokens),
    cacheRead: asTokens(usage.cache_read_input_tokens),
    cacheWrite: asTokens(usage.cache_creation_input_tokens),
  };
}
