import type { Machine } from '@weir/shared/platform/settings';
import type { Line } from '../../rows/lines/line-splitter';
import type { ParsedLine } from '../../rows/lines/parse-line';
import type { Row } from '../../rows/drafts/row';
import { type LineIdentity, RowIds } from '../../rows/drafts/row-id';
import { sentRow } from '../../rows/drafts/sent-row';
import type { FileFormat } from './file-format';
import type { RowMaker } from './row-maker';

/** For a file of rows in Weir's own format. */
export class SentRows implements RowMaker {
  private readonly ids = new RowIds();

  constructor(
    private readonly format: FileFormat,
    private readonly machine: Machine,
  ) {}

  rowOf(line: Line, parsed: ParsedLine, identity: LineIdentity): Row {
    const row = sentRow(line, parsed, this.machine);
    // Unlike a request, a file may be read again, so a row without an id is known by its content.
    return row.isNew
      ? { ...row, ...this.ids.of(row.source, row.session, identity, parsed), isNew: false }
      : row;
  }

  /** Each of these rows says for itself what it is about. */
  salvage(): void {}

  save(): FileFormat {
    return this.format;
  }
}
