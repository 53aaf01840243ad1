import type { Rejection } from '@weir/shared/contracts/api';
import type { Machine } from '@weir/shared/platform/settings';
import type { Draft } from '../../rows/drafts/draft';
import type { FoundFile } from './found';

/** Reads the transcripts of one kind of storage. All that it takes and gives passes between threads. */
export interface TranscriptSource<Own extends Cursor = Cursor> {
  /** Changes whenever the transcript may have something unread. */
  stampOf(file: FoundFile): string;
  /** What comes after the task's cursor, or everything if what that covers has changed. */
  read(task: FileTask<Own>, settings: ReadSettings): AsyncGenerator<SealingPart<Own>>;
}

/** How far a file has been read. It is stored as JSON, and only the source that made it knows what else it holds. */
export interface Cursor {
  /** The last row that it covers was stored earlier, so those to come may be rewritten ones. */
  isBehind?: true;
}

export interface FileTask<Own = Cursor> {
  path: string;
  /** The user named this very file, so it is a fault if it is no transcript. */
  isNamed: boolean;
  stamp: string;
  cursor?: Own;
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
export interface FilePart<Drafts = Draft[], Own = Cursor> {
  path: string;
  drafts: Drafts;
  rejected: Rejection[];
  /** How many bytes of the file on disk this part accounts for. */
  bytesRead: number;
  cursor?: Own;
  /** Comes with a transcript's cursor: how many lines that covers, and a name that the transcript keeps when it moves. */
  reached?: { transcript: string; lines: number };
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
export type SealingPart<Own = Cursor> = FilePart<Promise<Draft[]>, Own> & { rowBytes: number };

export const BATCH_BYTES = 8 * 1024 * 1024;
/** How far the reader may run ahead of the store. */
export const BATCHES_AHEAD = 3;

/** What is stored in one transaction. */
export interface Batch<Part = FilePart> {
  parts: Part[];
  isLast: boolean;
}
