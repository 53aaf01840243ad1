import { SINKS, type SinkName } from './stage';

/** Milliseconds from a fault's end until new rows were accepted, and until they were in each sink. */
export type Recovery = Record<'accepted' | SinkName, number>;

const COLUMNS = ['accepted', ...SINKS] as const;

export const seconds = (ms: number): string => (ms / 1000).toFixed(1);

/** In Markdown, with a line for each kind that was timed, in the order given. */
export function recoveryTable(byKind: Map<string, Recovery[]>): string {
  const lines = [...byKind]
    .filter(([, times]) => times.length > 0)
    .map(([kind, times]) => [
      kind,
      times.length,
      ...COLUMNS.map((to) => spread(times.map((time) => time[to]))),
    ]);
  const head = ['fault', 'count', 'accepted', 'in the directory', 'at the webhook'];
  const row = (cells: unknown[]): string => `| ${cells.join(' | ')} |`;
  return [row(head), `|${'---|'.repeat(head.length)}`, ...lines.map(row)].join('\n');
}

/** The median, then the worst. */
function spread(times: number[]): string {
  const sorted = times.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
  return `${seconds(median)} / ${seconds(sorted.at(-1)!)}`;
}
