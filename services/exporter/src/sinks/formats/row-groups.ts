import type { ParquetColumn } from './columns';

/** A group is encoded in one turn of the event loop. */
const GROUP_BYTES = 4 * 1024 * 1024;
const GROUP_ROWS = 5000;
/** No envelope string can hold this, since its quotes would be escaped. */
const BEFORE_DATA = Buffer.from('],"data":');
const LINE_END = 0x0a;

export type Cells = Record<ParquetColumn['name'], unknown>;

/** Takes lines apart, a bounded group at a time. No line may span two buffers. */
export function* rowGroups(lines: Buffer[]): Generator<Cells[]> {
  let group: Cells[] = [];
  let bytes = 0;
  for (const part of lines) {
    for (let start = 0; start < part.length;) {
      const { row, end } = cellsOf(part, start);
      group.push(row);
      bytes += end - start;
      start = end + 1;
      if (bytes < GROUP_BYTES && group.length < GROUP_ROWS) continue;
      yield group;
      group = [];
      bytes = 0;
    }
  }
  if (group.length > 0) yield group;
}

/** The line that begins at `start`, and where its line feed is. */
export function cellsOf(part: Buffer, start: number): { row: Cells; end: number } {
  const end = part.indexOf(LINE_END, start);
  const cut = part.indexOf(BEFORE_DATA, start);
  if (cut < 0 || end < cut) throw new Error('A line to be encoded is not a whole row.');
  const row = JSON.parse(`${part.toString('utf8', start, cut)}]}`) as Cells;
  // Multiplied as a bigint: far from 1970 a double does not hold every microsecond.
  if (typeof row.time === 'string') row.time = BigInt(Date.parse(row.time)) * 1000n;
  if (typeof row.line === 'number') row.line = BigInt(row.line);
  row.data = part.subarray(cut + BEFORE_DATA.length, end - '}'.length);
  return { row, end };
}
