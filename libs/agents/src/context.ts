import type { JsonObject } from './json';

/** How another session, or another agent of this one, comes before the model. */
export interface Link {
  /**
   * - `copy`: its content is here, so all that it was about counts.
   * - `prompt`: it wrote this agent's instructions, so what it had seen and where its turn ran count.
   * - `fork`: this goes on from its context, so what it had seen counts.
   */
  kind: 'copy' | 'prompt' | 'fork';
  /** With no session, group or message, a `prompt` or an agent is of the line's own session, and a copy is of an unknown one. */
  session?: string;
  agent?: string;
  /** Every session that has joined this group. */
  group?: string;
  /** Every session that holds this message. */
  message?: string;
  /** It holds again at each later prompt. */
  isStanding?: true;
  /**
   * What counts while Weir has read nothing of it: whatever is private, a wait for its rows, or that it is outside
   * every narrowed sink. Left out, nothing does.
   */
  ifUnknown?: 'private' | 'awaited' | 'outside';
  /** The home in which its file lies, if it comes as one. */
  home?: string;
  /** The client's feature that brings such a copy into every session, and which its user can switch off. */
  feature?: string;
}

/** What a line does to the context of the model that it belongs to. It depends on no other line. */
export interface LineContext {
  /** The sub-agent, where those share their parent's session. */
  agent?: string;
  /** It gives the agent new instructions. */
  isPrompt?: boolean;
  /** The cwd can change within a turn, and this line is not known to start one. */
  continuesTurn?: boolean;
  /** The model is shown what lies at the line's paths. */
  shows?: boolean;
  /** But for these of its subjects, which a prompt only spells. */
  spelt?: Set<string>;
  /** It writes to another agent of the session. */
  delegates?: boolean;
  /** It quotes the context without saying which part. */
  retells?: boolean;
  /** The ids of the calls that it makes, and the id of the call that it answers. */
  calls?: string[];
  answers?: string;
  /** The command lines among its calls. */
  commands?: string[];
  /** It was written before the line of this call, and maybe before the lines that led to the call. */
  aheadOf?: string;
  links?: Link[];
  /** Sessions whose files or reports it names, and which the model is not shown. */
  names?: Link[];
  groups?: string[];
  /** The id of a prompt that a fork has copied from its parent, which it does not name. The turn's lines are copies too. */
  forkedAt?: string;
  /** The URL of the repository, for a session in a worktree that its client will delete. */
  repository?: string;
}

/** Every member is there from the start, because each line has one, and objects of one shape are read far faster. */
export function plainContext(shows = false): LineContext {
  return {
    agent: undefined,
    isPrompt: undefined,
    continuesTurn: undefined,
    shows,
    spelt: undefined,
    delegates: undefined,
    retells: undefined,
    calls: undefined,
    answers: undefined,
    commands: undefined,
    aheadOf: undefined,
    links: undefined,
    names: undefined,
    groups: undefined,
    forkedAt: undefined,
    repository: undefined,
  };
}

/** A file that a client keeps for some sessions. */
export interface SessionFile {
  /** Left out for the line's own scratch files, which add nothing to its context. */
  link?: Link;
  /** A group that the line's session joins by touching it. */
  group?: string;
  /** Nothing else is known of it, so it is judged as any file in the client's folder. */
  isForeign?: true;
}

/** The line that touches a file. */
export interface Toucher {
  session: string;
  cwd: string | null;
  line: JsonObject;
  /** The clients' folders on this machine, if it is known. */
  roots: readonly string[];
}

/** Where a transcript may lie. A folder may end in `*`. An ending with no `-` in front is the whole name. */
export interface FilePattern {
  folders: string[];
  ending: string;
}

/** How a client's lines and files bring other sessions before the model. */
export interface ClientContext {
  contextOf(line: JsonObject, session: string): LineContext;
  /** A quick look at whether a line could carry a sub-agent's report. */
  mayReport(line: JsonObject): boolean;
  /** The groups that a session joins by working in a directory. */
  groupsAt(cwd: string): string[];
  /** Matches every path that `sessionFile` knows, with either separator, and few others. */
  sessionFileHint: RegExp;
  /** For a path that any client's line touches, with `/` between its names. */
  sessionFile(path: string, toucher: Toucher, isSearched?: boolean): SessionFile | undefined;
  /** For a line that cannot be judged without a later one: some text of that one, and how long it may take to come. */
  awaits(line: JsonObject): { text: string; withinMs: number; mayPrecede: boolean } | undefined;
  /** The link by which a sub-agent's report comes. */
  reportOf(agentId: string): Link;
  /** From the folder of its parent's transcript. */
  agentFile(agentId: string, session: string): FilePattern;
  /** From the folder of its sub-agent's or its fork's. */
  parentFile(session: string): FilePattern;
  /** From a sub-agent's first line: a text that its parent's transcript holds once it has started that agent. */
  spawnMark(first: JsonObject): string | undefined;
  /** Whether a transcript still has the name that the client gave it. The client writes nothing beside any other. */
  hasOwnName(path: string, session: string): boolean;
  /** Whether a sub-agent's file may end with this line, has more to come, or (undefined) the line does not tell. */
  endsWork(line: JsonObject): boolean | undefined;
}

export const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

/** Every session of a client is in this group. */
export function clientGroup(source: string): string {
  return `client ${source}`;
}

export function copyOf(session: string): Link {
  return { kind: 'copy', session, ifUnknown: 'private' };
}
