import type { ServiceName } from '../routes';

export const OWNERSHIPS = ['workspace_scoped', 'global_immutable_content', 'customer_storage'] as const;
export const EXPORTS = ['never_secret', 'not_exported', 'trajectory_jsonl', 'sink_stream'] as const;

export interface ControlledTable {
  /** With its schema. */
  name: string;
  /** The service whose role deletes from it. */
  service: ServiceName;
  /** Replay empties it and builds it again from the events. */
  isDerived: boolean;
}

/** When the things of a class expire. */
export interface Expiry {
  /** Null keeps them for ever. */
  days: number | null;
  /** Whether a workspace may set a firm limit of its own. */
  isSettable?: true;
}

/** One class of durable things. */
export interface Control {
  /** Its main table, with no schema. Null when Weir does not hold it. */
  storage: string | null;
  /** In an order that is safe to delete in. */
  tables: readonly ControlledTable[];
  ownership: (typeof OWNERSHIPS)[number];
  retention: string;
  deletion: string;
  export: (typeof EXPORTS)[number];
  expiry?: Expiry;
  /** Its tables and deletion rules exist, and nothing writes to them. */
  isDormant?: true;
}

/** Policy looks after the tables that every service reads. */
export function table(name: `${ServiceName | 'tenancy'}.${string}`): ControlledTable {
  const schema = name.split('.')[0] as ServiceName | 'tenancy';
  return { name, service: schema === 'tenancy' ? 'policy' : schema, isDerived: false };
}

export function derived(name: `${ServiceName}.${string}`): ControlledTable {
  return { ...table(name), isDerived: true };
}
