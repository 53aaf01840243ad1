import { asObject, asText, type JsonObject } from '../json';
import { type TitleParts, untaggedTexts } from '../title';

/** In Codex's folder. It gains a line whenever a thread is named. */
export const NAME_INDEX = 'session_index.jsonl';
/** The type of a row that holds such a line. */
export const NAME_TYPE = 'thread_name';

/** An editor or the app puts what is open, selected or attached before this heading. */
const REQUEST_HEADING = /^## My request(?: for Codex)?:/m;
const CLIENTS_NOTE = /^\s*# (AGENTS\.md|Context from my IDE setup:|Files mentioned by the user:)/;

/** The thread that a line of the index names. */
export function threadNamedBy(line: JsonObject): string | undefined {
  return line.type === undefined && typeof line.thread_name === 'string' ? asText(line.id) : undefined;
}

export function codexTitle(line: JsonObject): TitleParts {
  const item = asObject(line.payload) ?? line;
  if (threadNamedBy(line) !== undefined || item.type === 'thread_name_updated')
    return { chosen: asText(asText(item.thread_name)?.trim()) };
  if (item.role !== 'user') return {};
  return {
    prompt: untaggedTexts(item.content)
      .map(typedIn)
      .find((text) => text.trim() !== ''),
  };
}

/** After the last heading, since a selection may quote one. */
function typedIn(text: string): string {
  const parts = /^\s*# (?!AGENTS\.md)|^\s*## My request/.test(text) ? text.split(REQUEST_HEADING) : [text];
  return parts.length === 1 && CLIENTS_NOTE.test(text) ? '' : parts.at(-1)!;
}
