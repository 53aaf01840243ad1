import { grouped, printable } from '@weir/shared/contracts/wording';
import { layOut } from './columns';
import { columnsOf } from './width';

export { printable };
export { counted, grouped, moment, size } from '@weir/shared/contracts/wording';

/** A `figure` is an amount that is already written out, such as a size. */
export type Cell = string | number | { figure: string };

/** Aligned columns that fit the terminal, with amounts to the right. With no rows, the `empty` sentence. */
export function table(
  headings: string[],
  rows: Cell[][],
  empty: string,
  width = columnsOf(process.stdout),
): string[] {
  if (rows.length === 0) return [empty];
  const columns = headings.map((heading, at) => ({
    heading,
    cells: rows.map((row) => textOf(row[at] ?? '')),
    isFigure: rows.some((row) => typeof (row[at] ?? '') !== 'string'),
  }));
  return layOut(columns, width);
}

function textOf(cell: Cell): string {
  return typeof cell === 'number' ? grouped(cell) : printable(typeof cell === 'string' ? cell : cell.figure);
}

/** The first few items, and how many more there are. */
export function capped<T>(items: T[], describe: (item: T) => string, limit = 10): string[] {
  const lines = items.slice(0, limit).map(describe);
  const more = items.length - limit;
  return more > 0 ? [...lines, `... and ${grouped(more)} more; --json lists them all.`] : lines;
}
