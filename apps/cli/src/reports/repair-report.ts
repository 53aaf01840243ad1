import type { Receipt, RepairResult, VerificationFault } from '@weir/shared/contracts/api';
import { capped, counted, grouped, size } from '../terminal/text';
import { describeWithheld } from './export-report';

export function describeSinkRepair(result: RepairResult): string[] {
  const { checked, receipts, rows, bytes, withheld, withheldBy, gone } = result;
  const repaired =
    receipts.length > 0
      ? `${grouped(receipts.length)}, writing ${counted(rows, 'row')} (${size(bytes)})`
      : 'none';
  return [
    `Checked ${counted(checked, 'receipt')}, and repaired ${repaired}.`,
    ...(withheld > 0 ? [`Left out, as private now, ${describeWithheld(withheld, withheldBy)}.`] : []),
    ...(gone > 0
      ? [`Left out ${counted(gone, 'row')} that Weir no longer has: erased, expired or lost.`]
      : []),
    ...capped(
      result.setAside,
      ({ sink, keptAt }) => `Sink ${sink} had a changed object. It is kept as ${keptAt}.`,
    ),
    ...result.rebuilt.map((sink) => `Wrote the metadata of sink ${sink}'s table again, as one snapshot.`),
    ...result.unread.map(
      (sink) => `Sink ${sink} cannot be read back, so it was neither checked nor repaired.`,
    ),
  ];
}

/** Follows a receipt's location. */
export function describeLeftOut({ repaired }: Receipt): string {
  if (!repaired) return '';
  return ` (repaired, without ${grouped(repaired.withheld)} private and ${grouped(repaired.gone)} gone)`;
}

export function describeFault({ sink, location, reason }: VerificationFault): string {
  return `Sink ${sink}${location ? `, ${location}` : ''}: ${reason}`;
}
