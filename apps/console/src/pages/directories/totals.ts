import type { DirectoryInfo, Preview, ReasonCounts } from '@weir/shared/contracts/api';

/** `rows` are those that may be sent. */
export type Totals = Pick<Preview, 'rows' | 'withheld' | 'withheldBy'>;

export function totalsOf(directories: DirectoryInfo[]): Totals {
  const withheldBy: ReasonCounts & Record<string, number> = {};
  const totals = { rows: 0, withheld: 0, withheldBy };
  for (const each of directories) {
    totals.rows += each.rows - each.withheld;
    totals.withheld += each.withheld;
    for (const [reason, rows] of Object.entries(each.withheldBy))
      withheldBy[reason] = (withheldBy[reason] ?? 0) + rows;
  }
  return totals;
}
