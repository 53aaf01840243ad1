import type { Transaction } from '../database';
import type { ServiceName } from '../routes';
import { tenantTablesOf } from './tables';

/** The rows of each of a service's derived tables. */
export async function countDerived(tx: Transaction, service: ServiceName): Promise<Record<string, number>> {
  const counts = tenantTablesOf(service)
    .filter(({ isDerived }) => isDerived)
    .map(({ name }) => `(SELECT count(*) FROM ${name} WHERE workspace_id = tenancy.tenant()) AS "${name}"`);
  return (await tx.query<Record<string, number>>(`SELECT ${counts.join(', ')}`))[0]!;
}
