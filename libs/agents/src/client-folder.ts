/** A folder that a client keeps for itself. Paths are joined by `/`, and `*` stands for any text within one name. */
export interface ClientFolder {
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
