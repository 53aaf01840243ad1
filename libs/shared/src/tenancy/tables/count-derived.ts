import type { Transaction } from '../../platform/database';
import type { ServiceName } from '../../contracts/routes';
import { tenantTablesOf } from '../../contracts/controls';

/** Counts the rows of each of a service's derived tables. */
export async function countDerived(tx: Transaction, service: ServiceName): Promise<Record<string, number>> {
  const counts = tenantTablesOf(service)
    .filter(({ isDerived }) => isDerived)
    .map(({ name }) => `(SELECT count(*) FROM ${name} WHERE workspace_id = tenancy.tenant()) AS "${name}"`);
  return (await tx.query<Record<string, number>>(`SELECT ${counts.join(', ')}`))[0]!;
}
