import { causeOf, describeClass, describeCause, type Node, type TreeLine } from '../reports/directory-report';
import { describeWithheld } from '../reports/export-report';
import type { StyledText, Style } from '../terminal/full-screen';
import { grouped, printable } from '../terminal/text';
import { cutStart, fill, padEnd, widthOf } from '../terminal/width';
import type { TreeCursor } from './tree-cursor';

export interface FrameContent {
  cursor: TreeCursor;
  forecast: string[];
  message: string;
  keys: string[];
}

interface Widths {
  name: number;
  rows: number;
  withheld: number;
  cause: number;
}

const COLOURS: Record<string, Style> = { full: 'green', 'local-only': 'yellow', varies: 'dim' };
const CLASS_WIDTH = '  local-only*'.length;
const MOST_SINKS = 3;
/** A terminal with fewer lines or columns than these loses details, so that the tree keeps its room. */
const TALL = 16;
const WIDE_ENOUGH = { rows: 38, withheld: 56, cause: 76 };

/** The whole screen, and how many lines of the tree it holds. */
export function drawFrame(
  { width, height }: { width: number; height: number },
  { cursor, forecast, message, keys }: FrameContent,
): { lines: StyledText[][]; page: number } {
  const isTall = height >= TALL;
  const wrapped = (text: string): string[] => fill(printable(text).split(' '), width);
  const sinks = forecast.slice(0, isTall ? MOST_SINKS : 1).flatMap((line) => wrapped(line).slice(0, 2));
  if (isTall && forecast.length > MOST_SINKS) sinks.push('"weir sink preview" shows the other sinks.');
  const head = sinks.map((line): StyledText[] => [[line, 'bold']]);
  const said = message ? wrapped(message) : [];
  const hints = fill(keys, width, '  ').slice(isTall ? 0 : -2);
  // Fixed heights, so that the tree does not jump as the cursor moves.
  const foot = [
    ...(isTall
      ? [[position(cursor, width)], ...block(detailsOf(cursor.node, width).flatMap(wrapped), 4)]
      : []),
    ...block(said, isTall ? 2 : Math.min(said.length, 2), 'bold'),
    ...(isTall || !message ? hints : hints.slice(-1)).map((line): StyledText[] => [[line, 'dim']]),
  ];

  const page = Math.max(1, height - head.length - foot.length - 1);
  const widths = widthsFor(cursor.lines, width);
  const tree = cursor.window(page).map((line) => treeLine(line, cursor, widths));
  if (tree.length === 0) tree.push([['  No directory matches.']]);
  while (tree.length < page) tree.push([]);
  return { lines: [...head, [[headings(widths), 'dim']], ...tree, ...foot], page };
}

function widthsFor(lines: TreeLine[], width: number): Widths {
  const most = lines.reduce((rows, { node }) => Math.max(rows, node.rows), 0);
  const figure = (heading: string): number => 2 + Math.max(heading.length, grouped(most).length);
  const rows = width < WIDE_ENOUGH.rows ? 0 : figure('ROWS');
  const withheld = width < WIDE_ENOUGH.withheld ? 0 : figure('WITHHELD');
  const rest = width - rows - withheld - CLASS_WIDTH;
  const name = width < WIDE_ENOUGH.cause ? rest : Math.min(Math.round(rest * 0.62), 70);
  return { name, rows, withheld, cause: rest - name };
}

function headings({ name, rows, withheld, cause }: Widths): string {
  const figures = rightIn('ROWS', rows) + rightIn('WITHHELD', withheld);
  return '  DIRECTORY'.padEnd(name) + figures + '  CLASS'.padEnd(CLASS_WIDTH) + (cause ? '  SET BY' : '');
}

function treeLine({ node, depth }: TreeLine, cursor: TreeCursor, widths: Widths): StyledText[] {
  const isCurrent = node === cursor.node;
  const fold = node.children.length === 0 || cursor.search ? ' ' : cursor.isOpen(node) ? '▾' : '▸';
  const indent = ' '.repeat(Math.max(0, Math.min(2 * depth, Math.floor(widths.name / 3))));
  const lead = `${isCurrent ? '>' : ' '} ${indent}${fold} `;
  const name = printable(cursor.search ? (node.directory ?? node.name) : node.name);
  const figures = rightIn(grouped(node.rows), widths.rows) + rightIn(grouped(node.withheld), widths.withheld);
  const cause = node.entry && widths.cause ? shortCause(describeCause(node.entry), widths.cause - 2) : '';
  return [
    [
      padEnd(lead + cutStart(name, widths.name - lead.length), widths.name) + figures,
      isCurrent ? 'inverse' : undefined,
    ],
    [
      `  ${describeClass(node)}${node.entry?.rule ? '*' : ''}`.padEnd(CLASS_WIDTH),
      COLOURS[describeClass(node)] ?? 'red',
    ],
    [cause && `  ${cause}`, 'dim'],
  ];
}

/** Keeps the kind of cause, and the end of its path. */
function shortCause(cause: string, width: number): string {
  const [, kind = '', rest = ''] = /^(?:the |an )?(\S+)(?: on)?(.*)$/.exec(printable(cause)) ?? [];
  return widthOf(kind + rest) <= width ? kind + rest : `${kind} ${cutStart(rest, width - kind.length - 1)}`;
}

function position({ at, lines }: TreeCursor, width: number): StyledText {
  const place = `${grouped(Math.min(at + 1, lines.length))} of ${grouped(lines.length)}`;
  return [`── ${place} ── * has a rule `.padEnd(width, '─'), 'dim'];
}

function detailsOf(node: Node | undefined, width: number): string[] {
  if (!node?.entry) return [];
  const { entry } = node;
  const overruled =
    entry.rule && entry.rule !== entry.class ? `, which overrides its ${entry.rule} rule` : '';
  const note = causeOf(entry)?.note;
  return [
    cutStart(printable(node.directory ?? node.name), width),
    `${describeClass(node)}, by ${describeCause(entry)}${overruled}.${note ? ` ${note}` : ''}`,
    ...(entry.withheld > 0 ? [`Withheld ${describeWithheld(entry.withheld, entry.withheldBy)}.`] : []),
  ];
}

function block(lines: string[], height: number, style?: Style): StyledText[][] {
  return Array.from({ length: height }, (_, at): StyledText[] => {
    const text = at === height - 1 ? lines.slice(at).join(' ') : lines[at];
    return text ? [[text, style]] : [];
  });
}

function rightIn(text: string, width: number): string {
  return width > 0 ? text.padStart(width) : '';
}
