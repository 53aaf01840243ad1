import { asObject, asText, type JsonObject } from '../json';
import { type TitleParts, untaggedTexts } from '../title';

const CLIENTS_NOTE =
  /^\s*(Caveat: |\[Request interrupted by user|This session is being continued from a previous)/;
/** An editor's notes can share a text with what was typed after them. */
const EDITOR_NOTES = /^(?:\s*<(ide_\w+|system-reminder)>[^]*?<\/\1>)+/;

export function claudeCodeTitle(line: JsonObject): TitleParts {
  if (line.type === 'custom-title') return { chosen: asText(line.customTitle) };
  if (line.type === 'ai-title') return { suggested: asText(line.aiTitle) };
  const message = asObject(line.message);
  // A sub-agent's prompt was written by the agent, or by the client.
  if (message?.role !== 'user' || line.isSidechain || line.isMeta || line.isCompactSummary) return {};
  const { content } = message;
  const texts = untaggedTexts(typeof content === 'string' ? content.replace(EDITOR_NOTES, '') : content);
  return { prompt: texts.find((text) => !CLIENTS_NOTE.test(text)) };
}
