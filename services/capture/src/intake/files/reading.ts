import type { Rejection } from '@weir/shared/contracts/api';
import type { Machine } from '@weir/shared/platform/settings';
import type { Draft } from '../../rows/drafts/draft';
import type { SavedScopes } from './line-scopes';

// What passes between the importer and the thread that reads for it.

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

/** How far a file has been read. It counts lines, not bytes, so it holds when the file is compressed in place. */
export interface FileCursor {
  lines: number;
  /** Of those lines. When it no longer matches, the file was truncated or replaced. */
  digest: string;
  format: FileFormat;
  /** Some of those lines hold several records. */
  hasParts?: true;
  /** The last of them was an earlier row, so those to come may be rewritten ones. */
  isBehind?: true;
}

export interface FileTask {
  path: string;
  /** The user named this very file, so it is a fault if it is no transcript. */
  isNamed: boolean;
  stamp: string;
  cursor?: FileCursor;
  /** Read it again for its side files, if it holds one of these names, and leave its place as it is. */
  onlyFor?: string[];
  /** It is a side file that no line of this session's folder owns. */
  orphanOf?: { source: string; folder: string; transcript?: string };
}

export interface SideFileRead {
  path: string;
  stamp?: string;
  fault?: string;
}

export interface ReadSettings {
  actor: string;
  machine: Machine;
  redacts: boolean;
}

export interface ReadJob extends ReadSettings {
  files: FileTask[];
}

/** The request that a command is about to make, and the settings that it will probably have. */
export interface ExpectedImport {
  paths: string[];
  found: boolean;
  settings: ReadSettings;
}

/** Some of a file's lines, to be stored in one transaction with the place that they reach. */
export interface FilePart<Drafts = Draft[]> {
  path: string;
  drafts: Drafts;
  rejected: Rejection[];
  /** How many bytes of the file on disk this part accounts for. */
  bytesRead: number;
  cursor?: FileCursor;
  /** Set when nothing is left to read until the file changes. */
  stamp?: string;
  pending?: { lines: number; reason: string };
  /** The transcripts of the sessions that its own was started from. */
  parents?: string[];
  /** Why the file was passed over. */
  skipped?: string;
  sideFiles?: SideFileRead[];
  /** The reading began at the file's first line. */
  isFromStart?: true;
  /** Its lines were counted when they were first read. */
  isReread?: true;
  /** Its lines come after those that a cursor covers, so no rewrite has moved them here. */
  isAppended?: true;
  /** It says nothing of its file's place. */
  isForSideFiles?: true;
  /** Its rows are those of a side file that no line owns. */
  isOrphan?: true;
}

/** A part whose drafts are still being sealed, with the size of their rows. */
export type SealingPart = FilePart<Promise<Draft[]>> & { rowBytes: number };

/** What is stored in one transaction. */
export interface Batch<Part = FilePart> {
  parts: Part[];
  isLast: boolean;
}
