import type { Subject } from '@weir/shared/contracts/privacy';
import type { SavedAnswers } from '../../rows/drafts/copied-answers';
import type { SavedNames } from './written-names';

/** What a file has turned out to be, and where its reader stands. */
export interface FileFormat {
  /** A client's source, or null for Weir's own rows. */
  source: string | null;
  /** For lines that come before any names its session. */
  firstSession: string;
  /** The sub-agent whose file it is, or else empty. A cursor without one was saved before files were read as now. */
  agent?: string;
  /** For lines that come before any names its cwd. Dropped once one has. */
  firstCwd?: string;
  /** No line has named a cwd yet, so `firstCwd` is still to be looked for. */
  isUnplaced?: true;
  /** The format of the latest line that had a known one, if that is not the file's own. */
  strayed?: string;
  reader?: unknown;
  scopes?: SavedScopes;
}

export interface SavedScopes {
  session?: string;
  repository?: Subject;
  forkedAt?: string;
  names?: SavedNames;
  answers?: SavedAnswers;
}
