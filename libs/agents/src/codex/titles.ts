import { asText, type JsonObject } from '../json';

/** In Codex's folder. It gains a line whenever a thread is named. */
export const NAME_INDEX = 'session_index.jsonl';
/** The type of a row that holds such a line. */
export const NAME_TYPE = 'thread_name';

/** The thread that a line of the index names. */
export function threadNamedBy(line: JsonObject): string | undefined {
  return line.type === undefined && typeof line.thread_name === 'string' ? asText(line.id) : undefined;
}
