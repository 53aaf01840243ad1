import type { Workspace } from '../../contracts/workspace';

export interface OutMessage {
  key: string;
  value: Buffer;
}

export interface PublishRight {
  /** Once it is aborted, nothing more is written to the network. */
  readonly signal: AbortSignal;
  /** Throws if the right has ended. */
  check(): void;
}

export interface InMessage {
  offset: number;
  timestamp: number;
  value: Buffer;
  /** Set in place of a whole batch that could not be decoded, at its last offset. */
  unreadable?: string;
}

/** Consecutive messages of one partition of a workspace's ingress topic. */
export interface InBatch {
  workspace: Workspace;
  topic: string;
  partition: number;
  messages: InMessage[];
}

/** Resolves once the batch is durable. After a rejection the same messages come again. */
export type TakeBatch = (batch: InBatch) => Promise<void>;

/** A partition of an ingress topic whose first messages the broker has deleted. */
export interface InStart extends Omit<InBatch, 'messages'> {
  /** The first offset that it still has. */
  earliest: number;
  /** The group's offset. Negative once that has been reset or has expired. */
  committed: number;
}

export interface Ingress {
  /** Asks the brokers about one of the topics that are served, or about all. */
  starts(topic?: string): Promise<InStart[]>;
  /**
   * Creates any missing topics, and reads these workspaces' topics from now on. Cheap when nothing has changed. Returns
   * false if it postponed some of that, and should be called again soon.
   */
  serve(workspaces: Workspace[]): Promise<boolean>;
  /** Waits for the batches that are being taken. */
  close(): Promise<void>;
}

/** The customer's own plain-text topics, with one row a message. Only a cluster has them. */
export abstract class RowTopics {
  /** Creates `<prefix>.out.<workspace>.<name>` unless it exists. */
  abstract prepareOut(workspace: Workspace, name: string): Promise<void>;

  /** Resolves once all in-sync replicas hold the messages, in order. After a rejection they may hold some. */
  abstract publish(
    workspace: Workspace,
    name: string,
    messages: Iterable<OutMessage>,
    fence: PublishRight,
  ): Promise<void>;

  /** `<prefix>.in.<workspace>` */
  abstract inName(workspace: Workspace): string;

  /** `take` gets one batch at a time for each workspace, and no workspace waits for another. */
  abstract readIn(take: TakeBatch): Ingress;

  /** Which of the consumer groups have no member. Empty if the brokers do not answer soon. */
  abstract emptyGroups(groups: string[]): Promise<string[]>;

  /** Asks the brokers now, and gives up soon. Undefined if they answer. */
  abstract outage(): Promise<{ reason: string; since: string } | undefined>;
}
