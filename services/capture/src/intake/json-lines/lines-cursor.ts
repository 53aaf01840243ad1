import type { Cursor, SealingPart } from '../sources/reading';
import type { FileFormat } from '../transcripts/file-format';

/** How far a file has been read. It counts lines, not bytes, so it holds when the file is compressed in place. */
export interface LinesCursor extends Cursor {
  lines: number;
  /** Of those lines. When it no longer matches, the file was truncated or replaced. */
  digest: string;
  format: FileFormat;
  /** Some of those lines hold several records. */
  hasParts?: true;
}

export type LinesPart = SealingPart<LinesCursor>;
