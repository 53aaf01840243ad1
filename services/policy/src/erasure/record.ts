import type { ErasureRecord } from '@weir/shared/api';

/** A record is kept for good, so it has sessions' keys. Their names are looked up only to tell of it. */
export interface KeptRecord extends ErasureRecord {
  rowsAfter?: Record<string, number>;
}

export const NOTHING_ERASED: ErasureRecord = { erased: { rows: 0 }, copies: [] };

/** Adds up the counts, and lists each delivery once. */
export function addToRecord(record: KeptRecord, more: Partial<KeptRecord>): KeptRecord {
  const erased = { ...record.erased };
  for (const [name, count] of Object.entries(more.erased ?? {})) {
    if (count > 0) erased[name] = (erased[name] ?? 0) + count;
  }
  const rowsAfter = { ...record.rowsAfter };
  for (const [key, rows] of Object.entries(more.rowsAfter ?? {}))
    rowsAfter[key] = (rowsAfter[key] ?? 0) + rows;
  const copies = byExportId([...record.copies, ...(more.copies ?? [])]);
  const unconfirmed = byExportId([...(record.unconfirmed ?? []), ...(more.unconfirmed ?? [])]);
  for (const exportId of copies.keys()) unconfirmed.delete(exportId);
  return {
    erased,
    copies: [...copies.values()],
    unconfirmed: unconfirmed.size > 0 ? [...unconfirmed.values()] : undefined,
    rowsAfter: Object.keys(rowsAfter).length > 0 ? rowsAfter : undefined,
  };
}

function byExportId<Delivery extends { exportId: string }>(deliveries: Delivery[]): Map<string, Delivery> {
  return new Map(deliveries.map((delivery) => [delivery.exportId, delivery]));
}
