import type { JsonObject } from './json';

/** The type of a side file's row. */
export const SIDE_FILE = 'side-file';

/** Where a client keeps the parts of a session that are not in its transcripts: long outputs, and notes on sub-agents. */
export interface SideFileLayout {
  /** The folder of a transcript's session. It need not exist. */
  folderOf(transcript: string): string | undefined;
  /** The session's folder, if this is where the client would put a side file. */
  folderAbove(path: string): string | undefined;
  /** The uncompressed transcript of the session that has this folder. */
  transcriptOf(folder: string): string;
  /** Whether a folder has a name that the client gives a session's. */
  isSessionFolder(name: string): boolean;
  /** In a session's folder: that of its long outputs, and that of its sub-agents. */
  resultsFolder: string;
  agentsFolder: string;
  /** The file that describes a sub-agent, given its transcript. */
  noteOf(transcript: string): string;
  agentOfNote(path: string): string | undefined;
  /** The names in `resultsFolder` that may belong to a line, given those that its reader found in it. */
  resultsOf(line: JsonObject, named: readonly string[] | undefined): readonly string[];
  /** A transcript's name, with no folders but those that the client made for this session. */
  nameOf(transcript: string, session: string): string;
}
