import type { ExportResult, Preview, ReasonCounts, SinkFailure } from '@weir/shared/contracts/api';
import { REASONS } from '@weir/shared/contracts/wording';
import { counted, grouped, size, table } from '../terminal/text';
import { describeHeld } from './held-report';

function describeReason(reason: string, rows: number): string {
  return `${grouped(rows)} ${(REASONS as Record<string, string>)[reason] ?? reason}`;
}

export function describeWithheld(withheld: number, reasons: ReasonCounts): string {
  const parts = Object.entries(reasons).flatMap(([reason, rows]) =>
    rows ? describeReason(reason, rows) : [],
  );
  return `${counted(withheld, 'row')}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}`;
}

export function describeExport({
  rows,
  bytes,
  receipts,
  withheld,
  withheldBy,
  held,
  paused,
}: ExportResult): string[] {
  const sinks = [...new Set(receipts.map(({ sink }) => sink))].join(', ');
  return [
    rows > 0
      ? `Exported ${counted(rows, 'row')} (${size(bytes)}) to ${sinks}, with ${counted(receipts.length, 'receipt')}.`
      : 'Exported no rows.',
    ...(withheld > 0 ? [`Withheld ${describeWithheld(withheld, withheldBy)}.`] : []),
    ...describeHeld(held),
    ...paused.map((name) => `Sink ${name} is paused; "weir sink resume ${name}" starts it.`),
  ];
}

export function describeFailure({ sink, reason }: SinkFailure): string {
  return `Sink ${sink} cannot deliver: ${reason}`;
}

export function describePreview({ sink, rows, withheld, held, directories }: Preview): string[] {
  // A line for each cause, since one directory may have touched dozens of private files.
  const lines = directories.flatMap((entry) => {
    const [first = '', ...others] = entry.because.map(
      ({ reason, path, rows }) => describeReason(reason, rows) + (path ? ` (${path})` : ''),
    );
    return [
      [entry.directory ?? '(no directory)', entry.rows, entry.withheld, first],
      ...others.map((cause) => ['', '', '', cause]),
    ];
  });
  const summary = `Sink ${sink} would send ${counted(rows, 'row')} and withhold ${grouped(withheld)}.`;
  return lines.length > 0
    ? [summary, ...table(['DIRECTORY', 'SEND', 'WITHHOLD', 'WHY'], lines, ''), ...describeHeld(held)]
    : [summary];
}
