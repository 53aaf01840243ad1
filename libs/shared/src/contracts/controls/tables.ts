import type { ServiceName } from '../routes';
import type { ControlledTable } from './control';
import { CONTROLS, DATA_CLASSES, type DataClass } from './registry';

export interface ClaimedTable extends ControlledTable {
  class: DataClass;
  /** Whether it has a `workspace_id` column, and row-level security on it. */
  isTenant: boolean;
}

/** The list of the workspaces, which is read before there is a tenant. */
const DIRECTORY = 'tenancy.workspaces';

/** In an order that is safe to delete in. */
export const TABLES: readonly ClaimedTable[] = DATA_CLASSES.flatMap((name) =>
  CONTROLS[name].tables.map((table) => ({
    ...table,
    class: name,
    isTenant: CONTROLS[name].ownership === 'workspace_scoped' && table.name !== DIRECTORY,
  })),
);

/** Those of a service's tables that hold a workspace's things. */
export function tenantTablesOf(service: ServiceName): ClaimedTable[] {
  return TABLES.filter((table) => table.service === service && table.isTenant);
}
