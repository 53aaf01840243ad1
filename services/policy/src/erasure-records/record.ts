import type { ErasureRecord } from '@weir/shared/contracts/api';

/** A record is kept for good, so it holds session keys, not names. Names are looked up when it is shown. */
export interface KeptRecord extends ErasureRecord {
  rowsAfter?: Record<string, number>;
  /** Set once copies of earlier-removed rows have been looked for. Older versions' records lack it. */
  isSearched?: true;
}

export const NOTHING_ERASED: ErasureRecord = { erased: { rows: 0 }, copies: [] };

/** Adds up the counts, and lists each item once. A delivery stays only in the most certain list that has it. */
export function addToRecord(record: KeptRecord, more: Partial<KeptRecord>): KeptRecord {
  const copies = distinct(record.copies, more.copies, exportIdOf) ?? [];
  const unconfirmed = distinct(record.unconfirmed, more.unconfirmed, exportIdOf, copies);
  const surer = [...copies, ...(unconfirmed ?? [])];
  return {
    erased: sums(record.erased, more.erased) ?? {},
    copies,
    unconfirmed,
    possibleCopies: distinct(record.possibleCopies, more.possibleCopies, exportIdOf, surer),
    incomplete: distinct(record.incomplete, more.incomplete, String),
    openDirectories: distinct(record.openDirectories, more.openDirectories, String),
    revoked: distinct(record.revoked, more.revoked, ({ id }) => id),
    leavesNoAdmin: record.leavesNoAdmin ?? more.leavesNoAdmin,
    isOperator: record.isOperator ?? more.isOperator,
    damagedRows: (record.damagedRows ?? 0) + (more.damagedRows ?? 0) || undefined,
    late: sums(record.late, more.late),
    rowsAfter: sums(record.rowsAfter, more.rowsAfter),
    isSearched: record.isSearched ?? more.isSearched,
  };
}

/** The record as callers get it, without the internal members. */
export function publicRecord<Kept extends KeptRecord>(record: Kept): Kept {
  const incomplete = record.isSearched ? record.incomplete : [...(record.incomplete ?? []), 'not-searched'];
  return { ...record, incomplete, rowsAfter: undefined, isSearched: undefined };
}

function exportIdOf({ exportId }: { exportId: string }): string {
  return exportId;
}

function sums(
  counts: Record<string, number> = {},
  more: Record<string, number> = {},
): Record<string, number> | undefined {
  const sum = { ...counts };
  for (const [name, count] of Object.entries(more)) if (count > 0) sum[name] = (sum[name] ?? 0) + count;
  return Object.keys(sum).length > 0 ? sum : undefined;
}

function distinct<Item>(
  items: Item[] = [],
  more: Item[] = [],
  keyOf: (item: Item) => string,
  except: Item[] = [],
): Item[] | undefined {
  const byKey = new Map([...items, ...more].map((item) => [keyOf(item), item]));
  for (const item of except) byKey.delete(keyOf(item));
  return byKey.size > 0 ? [...byKey.values()] : undefined;
}
