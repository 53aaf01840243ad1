export type Environment = Readonly<Record<string, string | undefined>>;

/** What is private in a folder that a client keeps for itself. Paths are joined by `/`, and `*` stands for any text within one name. */
export interface FolderContents {
  /** Where it usually is, from the user's home. */
  usualPlaces: readonly string[];
  /** What holds nothing of any session. All else in the folder may. */
  openFiles: readonly string[];
  /** What is known to hold sessions. It counts within an open folder too, and wherever a link has moved it. */
  stores: readonly string[];
  /** Where its sessions work. These are judged like any other directory. */
  workspaces?: readonly string[];
  /** The folder of its git worktrees, which lie at `ID/NAME` in it. */
  worktrees?: string;
}

/** A client's own folder. */
export interface ClientFolder extends FolderContents {
  /** Where the user's environment variables put it, if they do. */
  movedTo(env: Environment): string | undefined;
  /** The files and folders in it that an import reads. */
  transcripts: readonly string[];
}

/** The folder of a program that runs a client. An import walks all of it. */
export interface HostFolder extends FolderContents {
  pathsOn(platform: string, home: string, env: Environment): string[];
  /** Whether a path is in it, and neither among its transcripts nor a folder on the way to them. */
  isBesideTranscripts(path: string, isFolder: boolean): boolean;
}
