import type { Limits } from '../../contracts/api';

export * from './read-all';
export * from './timeouts';

export interface Machine {
  name: string;
  userHome: string;
  weirHome: string;
  /** The clients' own folders. */
  transcriptRoots: string[];
}

export abstract class Settings {
  /** `embedded` is one process on PGlite, and `cluster` any number on PostgreSQL and Kafka. */
  abstract readonly mode: 'embedded' | 'cluster';
  /** Whose files may be read. Undefined in a cluster, where tenants' paths are not the server's. */
  abstract readonly machine: Machine | undefined;
  abstract readonly operatorToken: string;
  /** Accepted as well, while the token is being changed. */
  abstract readonly spareOperatorToken?: string;
  /** The actor of rows that arrive under the operator's token. */
  abstract readonly operatorName: string;
  abstract readonly exportRoot: string | undefined;
  /** For workspaces created from now on. */
  abstract readonly partitions: number;
  /** For workspaces that have none of their own. */
  abstract readonly quotas: Limits;
  /** Whether sinks are served without being asked. */
  abstract readonly deliversInBackground: boolean;
  /** Whether the store's indexes are opened before any query asks, and kept: for one person's own server. */
  abstract readonly staysWarm?: boolean;
  /** The names of the workspaces that this process's exporter is dedicated to. Undefined in the shared pool. */
  abstract readonly exporterWorkspaces?: readonly string[];
  /** Differs between processes that can run at the same time. */
  abstract readonly instanceId: string;
  /** Starts the names of topics and consumer groups. */
  abstract readonly logPrefix: string;
}
