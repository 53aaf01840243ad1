import type { Workspace } from '../../contracts/workspace';

/** One committed segment. Its key and index stay in the store, so an entry alone opens nothing. */
export interface LogEntry {
  partition: number;
  /** The store's sequence number within the partition, from 1. */
  seq: number;
  /** Opaque, and the same for all of one session. */
  sessionKey: string;
  /** The sealed rows. An entry without them is a pointer: read the store. */
  body?: Buffer;
}

export interface LogListener {
  /**
   * One partition's next entries. The log may repeat or skip some: the store's sequence numbers tell.
   * Nothing more is fetched until this settles, however long it takes. It never rejects.
   */
  onEntries(partition: number, entries: LogEntry[]): Promise<void>;
  /** The partitions that this member of the group now serves. */
  onAssigned(partitions: number[]): void;
}

export interface LogSubscription {
  /**
   * Marks the partition's entries up to `seq` as done. This is the only way the group's position moves.
   * Entries that have not been handed over yet, and partitions served by others, are left alone.
   */
  commit(partition: number, seq: number): Promise<void>;
  /** Does not wait for an `onEntries` call that is still open. */
  close(): Promise<void>;
}

/** Carries committed segments from capture to the exporter. */
export abstract class RowLog {
  /** A larger body must be published as a pointer. */
  abstract readonly maxBodyBytes: number;

  abstract publish(workspace: Workspace, entries: LogEntry[]): Promise<void>;

  /** Starts after the group's last commit, or at the oldest entry, and reconnects by itself until closed. */
  abstract follow(workspace: Workspace, group: string, listener: LogListener): LogSubscription;

  /** Drops the position of a group that will never follow again. */
  abstract forget(group: string): Promise<void>;

  abstract close(): Promise<void>;
}
