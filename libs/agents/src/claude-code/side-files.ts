// Beside `SESSION.jsonl`, Claude Code keeps a folder `SESSION`, with sub-agents' transcripts and long outputs.
import { lastName } from '../file-names';
import { asList, asObject, asText, NONE } from '../json';
import type { SideFileLayout } from '../side-files';

const JSON_LINES = /\.jsonl(\.gz|\.zst)?$/;
const SESSION_NAME = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const SUB_AGENT = /[\\/]subagents(?:[\\/]workflows[\\/][\w-]+)?[\\/][^\\/]+$/;
const AGENT_NOTE = /[\\/]agent-([^\\/]+)\.meta\.json$/;
const IN_RESULTS = /[\\/]tool-results(?:[\\/][^\\/]+){1,2}$/;

export const sideFiles: SideFileLayout = {
  folderOf(transcript) {
    if (!JSON_LINES.test(transcript)) return undefined;
    return folderBefore(SUB_AGENT, transcript) ?? transcript.replace(JSON_LINES, '');
  },
  folderAbove: (path) => folderBefore(AGENT_NOTE.test(path) ? SUB_AGENT : IN_RESULTS, path),
  transcriptOf: (folder) => `${folder}.jsonl`,
  isSessionFolder: (name) => SESSION_NAME.test(name),
  resultsFolder: 'tool-results',
  agentsFolder: 'subagents',
  noteOf: (transcript) => transcript.replace(JSON_LINES, '.meta.json'),
  agentOfNote: (path) => AGENT_NOTE.exec(path)?.[1],
  resultsOf(line, named) {
    if (line.type !== 'user' && !named) return NONE;
    // Some versions name a side file after its call, and do not mention it.
    const calls = asList(asObject(line.message)?.content).flatMap(
      (block) => asText(asObject(block)?.tool_use_id) ?? [],
    );
    return [...(named ?? []), ...calls];
  },
  nameOf(transcript, session) {
    const folder = folderBefore(SUB_AGENT, transcript);
    if (folder === undefined || lastName(folder) !== session) return lastName(transcript);
    return session + transcript.slice(folder.length).replaceAll('\\', '/');
  },
};

function folderBefore(ending: RegExp, path: string): string | undefined {
  const at = path.search(ending);
  return at > 0 ? path.slice(0, at) : undefined;
}
