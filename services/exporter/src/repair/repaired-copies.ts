import type { Receipt } from '@weir/shared/contracts/api';
import type { Transaction } from '@weir/shared/platform/database';
import { readSetAside } from './set-aside';

const OF_IDS = "workspace_id = tenancy.tenant() AND receipt ->> 'exportId' = ANY($1)";
const WITH_OBJECTS = `
  SELECT receipt ->> 'exportId' AS id FROM exporter.passes WHERE ${OF_IDS}
  UNION ALL SELECT export_id FROM exporter.run_receipts WHERE ${OF_IDS} AND receipt -> 'repaired' IS NULL`;

/**
 * Where the rows of these deliveries are now. An object that a repair replaced holds none, but the copy that the repair
 * set aside may hold them all.
 */
export async function afterRepairs<Copy extends Omit<Receipt, 'deliveredAt'> & { deliveredAt?: string }>(
  tx: Transaction,
  copies: Copy[],
): Promise<(Copy | Receipt)[]> {
  if (copies.length === 0) return [];
  const found = await tx.query<{ id: string }>(WITH_OBJECTS, [copies.map(({ exportId }) => exportId)]);
  const [ids, locations] = [
    new Set(found.map(({ id }) => id)),
    new Set(copies.map(({ location }) => location)),
  ];
  return [
    ...copies.filter(({ exportId, deliveredAt }) => deliveredAt === undefined || ids.has(exportId)),
    ...(await readSetAside(tx)).flatMap(({ location, copy }) => (locations.has(location) ? copy : [])),
  ];
}
