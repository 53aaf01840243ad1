import type { Row } from '../../rows/drafts/row';
import type { LineIdentity } from '../../rows/drafts/row-id';
import type { Line } from '../../rows/lines/line-splitter';
import type { ParsedLine } from '../../rows/lines/parse-line';
import type { FileFormat } from './file-format';

/** Turns one file's lines into rows. */
export interface RowMaker {
  rowOf(line: Line, parsed: ParsedLine, identity: LineIdentity): Row;
  salvage(line: Line): void;
  save(): FileFormat;
  /** The transcripts of the sessions that the file's own was started from. */
  readonly parents?: string[];
}
