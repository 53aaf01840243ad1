import { fill, hanging, padEnd, padStart, widthOf } from './width';

export interface TextColumn {
  heading: string;
  cells: string[];
  /** Aligned to the right, and the last to leave its row. */
  isFigure: boolean;
}

type Sized = TextColumn & { width: number };

const GAP = '  ';
/** A first column may claim this much before others leave the row: enough for a UUID. */
const KEY_WIDTH = 36;
const BLANK = ['', '-'];

/**
 * Lays a table out in `width` columns without cutting anything. Columns that do not fit go beneath their row
 * with a label, the widest first, and a first cell that is too long gets a line of its own.
 */
export function layOut(columns: TextColumn[], width: number): string[] {
  const [key, ...others] = columns.map((column) => ({
    ...column,
    width: column.cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), widthOf(column.heading)),
  })) as [Sized, ...Sized[]];
  const kept = thoseThatFit(key, others, width);
  const moved = others.filter((column) => !kept.includes(column));
  const keyWidth = Math.min(key.width, Math.max(width - spanOf(kept), widthOf(key.heading)));

  const line = (first: string, cellOf: (column: Sized) => string): string =>
    [aligned(first, { ...key, width: keyWidth }), ...kept.map((column) => aligned(cellOf(column), column))]
      .join(GAP)
      .trimEnd();
  const rows = key.cells.flatMap((first, row) => {
    const cellOf = ({ cells }: Sized): string => cells[row] ?? '';
    const lines = widthOf(first) > keyWidth ? [first, line('', cellOf)] : [line(first, cellOf)];
    return [...lines.filter(Boolean), ...beneath(moved, cellOf, width)];
  });
  return [line(key.heading, ({ heading }) => heading), ...rows];
}

function thoseThatFit(key: Sized, others: Sized[], width: number): Sized[] {
  const lastFirst = others.toReversed();
  const texts = lastFirst.filter(({ isFigure }) => !isFigure).sort((one, other) => other.width - one.width);
  let kept = others;
  for (const column of [...texts, ...lastFirst.filter(({ isFigure }) => isFigure)]) {
    const claimed = column.isFigure ? widthOf(key.heading) : Math.min(key.width, KEY_WIDTH);
    if (claimed + spanOf(kept) <= width) break;
    kept = kept.filter((other) => other !== column);
  }
  return kept;
}

function beneath(moved: Sized[], cellOf: (column: Sized) => string, width: number): string[] {
  const facts = moved
    .filter((column) => !BLANK.includes(cellOf(column)))
    .map((column) => `${column.heading.toLowerCase()}: ${cellOf(column)}`);
  return fill(facts, width - GAP.length, GAP).flatMap((line) => {
    const labelEnd = line.indexOf(': ') + 2;
    const [label, text] = [GAP + line.slice(0, labelEnd), line.slice(labelEnd)];
    const beside = hanging(label, text, width);
    const fits = beside.every((one) => widthOf(one) <= width);
    return fits ? beside : [label.trimEnd(), ...hanging(GAP + GAP, text, width)];
  });
}

function spanOf(columns: Sized[]): number {
  return columns.reduce((sum, { width }) => sum + GAP.length + width, 0);
}

function aligned(cell: string, { isFigure, width }: Sized): string {
  return (isFigure ? padStart : padEnd)(cell, width);
}
