// Beside `SESSION.jsonl`, Claude Code keeps a folder `SESSION`, with sub-agents' transcripts and long outputs.

const SUB_AGENT = /[\\/]subagents(?:[\\/]workflows[\\/][\w-]+)?[\\/][^\\/]+$/;

/** The session's folder, if this is a file of one of its sub-agents. */
export function folderAboveSubAgent(path: string): string | undefined {
  const at = path.search(SUB_AGENT);
  return at > 0 ? path.slice(0, at) : undefined;
}

/** A transcript's name, with no folders but those that the client made for this session. */
export function nameInProject(path: string, session: string): string {
  const folder = folderAboveSubAgent(path);
  if (folder === undefined || lastName(folder) !== session) return lastName(path);
  return session + path.slice(folder.length).replaceAll('\\', '/');
}

function lastName(path: string): string {
  return path.split(/[\\/]/).at(-1)!;
}
