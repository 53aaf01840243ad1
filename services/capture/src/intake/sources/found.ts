import type { SideFileLayout } from '@weir/agents/side-files';
import type { FileNote, Rejection } from '@weir/shared/contracts/api';

export interface FoundFile {
  path: string;
  isNamed: boolean;
  stamp: string;
  bytes: number;
  createdMs: number;
  changedMs: number;
}

export interface FoundSession {
  source: string;
  layout: SideFileLayout;
  folder: string;
  transcripts: FoundFile[];
  sideFiles: FoundFile[];
  /** The import has all of its transcripts. */
  isWhole: boolean;
}

export interface FoundTrial {
  folder: string;
  files: FoundFile[];
}

export interface Found {
  /** Those that could be transcripts. */
  files: FoundFile[];
  /** JSON files outside any trial, which could be trajectories. */
  documents: FoundFile[];
  trials: FoundTrial[];
  /** Those that have side files. */
  sessions: FoundSession[];
  skipped: FileNote[];
  /** What could not be looked at. */
  rejected: Rejection[];
  /** Looks for more: the JSON files directly in a folder, other than those that are `known`. */
  documentsIn(folder: string, known: Set<string>): FoundFile[];
}
