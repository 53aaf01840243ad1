import type { ClientContext } from '../context';
import type { JsonObject } from '../json';
import type { Rewriting } from '../rewriting';
import type { Storage } from '../storage';
import type { Reach } from './paths/places';

/** What one transcript line says about itself, given the lines before it. */
export interface LineFacts {
  /** The session in force at this line, if the file has named one. */
  session: string | undefined;
  /** The absolute cwd in force at this line; undefined before the first, and while it is a relative one. */
  cwd: string | undefined;
  /** ISO 8601 in UTC, with milliseconds. */
  time: string | null;
  type: string;
  /** Absolute paths that the line touches. */
  touched: readonly string[];
  /** The touched paths that a prompt only mentions, so that the model is shown nothing from them. */
  spelt?: readonly string[];
  /** Absolute directories whose contents it searched. */
  searched: readonly string[];
  /** Trees that the line's call searches while naming each file, so that only the result touches their files. */
  listed?: readonly string[];
  /** The line may retell anything in its session: a title, a snapshot, a compaction. */
  retells: boolean;
  /** The id by which a summary may name this line. */
  messageId?: string;
  /** The message whose session this line summarises. */
  summarises?: string;
  /** Sessions that this one was forked or spawned from. */
  origins?: readonly string[];
  /** Base names of the files among the session's side files that hold this result's output. */
  sideFiles?: readonly string[];
  /** The line carries a sub-agent's report, and that sub-agent's places are unknown. */
  isReportUnknown?: true;
}

/** What a line, read alone, says about other sessions. */
export type Kinship = Pick<LineFacts, 'retells' | 'messageId' | 'summarises' | 'origins'>;

/** Reads one file's lines, in order. */
export interface LineReader {
  /** The line, and any call that it makes, counts as a search of `alsoSearched` too. */
  read(line: JsonObject, alsoSearched?: readonly string[]): LineFacts;
  /** Takes what it can from a line that was rejected, so that the lines after it are not judged too loosely. */
  salvage(text: string): void;
  /** Plain JSON of bounded size, from which `LineFormat.open` resumes at the next line. */
  save(): unknown;
}

export interface ReaderContext {
  /** What `~` and `$HOME` mean on this machine. */
  home: string;
  /** The text of one of `LineFacts.sideFiles`. Without it, the output is not whole. */
  sideFile?(name: string): string | undefined;
  /**
   * The places of the sub-agent or thread whose report a line carries. `isTold` says that this file's own lines gave
   * them. It may throw to make the line wait: the reader is then unchanged, and can be given the line again.
   */
  agentPlaces?(id: string, report: string, isTold: boolean): Reach | undefined;
  /** The top of the git checkout that holds a directory, from which a diff's headers start. */
  repositoryRoot?(directory: string): string | undefined;
}

export interface LineFormat {
  /** True only for a line that no other format, and no other file of this client, would hold. */
  recognises(line: JsonObject): boolean;
  /** Whether this looks like a whole line, of a type that a newer client may write. False for a fragment of a line. */
  mayBeOfNewType(line: JsonObject): boolean;
  /** The sub-agent that a file belongs to, if this line at its start names one. */
  agentOfFile(line: JsonObject): string | undefined;
  /** The line's time, as it is written. */
  timeOf(line: JsonObject): unknown;
  /** For a line that arrives on its own, such as a row from another Weir. */
  kinship(line: JsonObject): Kinship;
  /** Reads such a line alone, if it is a prompt. */
  readPrompt(line: JsonObject, cwd: string, home: string): LineFacts | undefined;
  open(context: ReaderContext, saved?: unknown): LineReader;
}

/** All that the gate learns from a client's lines. */
export interface ClientReader extends LineFormat, ClientContext {
  storage: Storage;
  rewriting: Rewriting;
}
