import { asList, asObject, asText, type JsonObject } from '../json';
import { folderAboveSubAgent } from './session-files';

/** The type of a side file's row. */
export const SIDE_FILE = 'side-file';
export const RESULTS_FOLDER = 'tool-results';
export const AGENTS_FOLDER = 'subagents';

const JSON_LINES = /\.jsonl(\.gz|\.zst)?$/;
const AGENT_NOTE = /[\\/]agent-([^\\/]+)\.meta\.json$/;
const IN_RESULTS = /[\\/]tool-results(?:[\\/][^\\/]+){1,2}$/;

/** Where the side files of a transcript's session lie. The folder need not exist. */
export function sessionFolderOf(transcript: string): string | undefined {
  if (!JSON_LINES.test(transcript)) return undefined;
  return folderAboveSubAgent(transcript) ?? transcript.replace(JSON_LINES, '');
}

/** The session's folder, if this is where the client would put a side file. */
export function folderAboveSideFile(path: string): string | undefined {
  if (AGENT_NOTE.test(path)) return folderAboveSubAgent(path);
  const at = path.search(IN_RESULTS);
  return at > 0 ? path.slice(0, at) : undefined;
}

/** The file in which a sub-agent's parent describes it, given the sub-agent's transcript. */
export function agentNoteOf(transcript: string): string {
  return transcript.replace(JSON_LINES, '.meta.json');
}

export function agentOfNote(path: string): string | undefined {
  return AGENT_NOTE.exec(path)?.[1];
}

/** The calls that a line answers. Some versions name a side file after its call, and do not mention it. */
export function callsAnsweredBy(line: JsonObject): string[] {
  return asList(asObject(line.message)?.content).flatMap(
    (block) => asText(asObject(block)?.tool_use_id) ?? [],
  );
}
