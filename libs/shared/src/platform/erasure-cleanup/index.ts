import type { Workspace } from '../../contracts/workspace';

/** What erased data leaves outside the tables, which differs between the two modes. */
export abstract class ErasureCleanup {
  /** Clears the questions on Kafka, or the dead rows and the log in the embedded database's files. */
  abstract purge(): Promise<void>;

  /** Resolves when the workspace's topics are deleted, and no client has created them again. */
  abstract removeTopics(workspace: Workspace): Promise<void>;
}
