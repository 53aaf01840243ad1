import type { FileNote, ImportResult, Rejection } from '@weir/shared/contracts/api';
import { capped, counted, grouped } from '../terminal/text';

export function describeImport(result: ImportResult): string[] {
  const others = [
    [result.duplicates, 'already recorded'],
    [result.ignored, 'ignored'],
    [result.pending, 'pending'],
    [result.rejected.length, 'rejected'],
    [result.redacted, 'redacted'],
  ] as const;
  const counts = others
    .filter(([amount]) => amount > 0)
    .map(([amount, what]) => `${grouped(amount)} ${what}`);
  const summary = `Imported ${counted(result.rows, 'new row')} from ${counted(result.files, 'file')}`;
  return [
    counts.length > 0 ? `${summary} (${counts.join(', ')}).` : `${summary}.`,
    ...capped(result.waiting, describeWaiting, 3),
    ...capped(result.skipped, ({ file, reason }) => `Skipped ${file}: ${reason}`, 3),
  ];
}

export function describeWaiting({ file, reason }: FileNote): string {
  return `Pending in ${file}: ${reason}`;
}

export function describeWarning({ file, reason }: FileNote): string {
  return `Incomplete ${file}: ${reason}`;
}

export function describeRejection({ file, line, reason }: Rejection): string {
  return `Rejected ${file}${line === null ? '' : `:${line}`}: ${reason}`;
}
