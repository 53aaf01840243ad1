import { type Cells, cellsOf, rowGroups } from './row-groups';

/** A row as it reads back from any format. Its id, source, session and data tell it from others. */
export interface DeliveredRow {
  id: string;
  source: string;
  session: string;
  actor: string;
  machine?: string | null;
  cwd?: string | null;
  /** In microseconds. */
  time?: bigint | null;
  type?: string | null;
  file?: string | null;
  line?: bigint | null;
  paths?: string[];
  data: string;
}

/** Of the first line. */
export function rowOf(lines: Buffer): DeliveredRow {
  return fromCells(cellsOf(lines, 0).row);
}

export function rowsOf(lines: Buffer): DeliveredRow[] {
  return [...rowGroups([lines])].flat().map(fromCells);
}

/** In Weir's own format, byte for byte as it was stored. */
export function lineOf(row: DeliveredRow): string {
  const { id, source, actor, machine, session, cwd, time, type, file, line, paths, data } = row;
  const head = {
    ...{ id, source, actor, machine: machine ?? null, session, cwd: cwd ?? null },
    time: time == null ? null : new Date(Number(time / 1000n)).toISOString(),
    type: type ?? null,
    file: file ?? undefined,
    line: line == null ? undefined : Number(line),
    paths: paths ?? [],
  };
  return `${JSON.stringify(head).slice(0, -1)},"data":${data}}`;
}

function fromCells(cells: Cells): DeliveredRow {
  return { ...cells, data: String(cells.data) } as DeliveredRow;
}
