import { Mutex } from 'async-mutex';
import type { Consumer, EachBatchPayload } from 'kafkajs';
import type { LogListener, LogSubscription, LogEntry } from '../../row-log';
import { openConsumer } from '../connection/clients';
import { type KafkaConnection, HEARTBEAT_MS } from '../connection/connection';
import { errorTypeOf } from '../connection/readiness';
import { Reconnecting } from '../connection/reconnecting';
import { ensureTopic, type Topic } from '../connection/topics';
import type { KafkaSettings } from '../kafka-settings';
import { toEntry } from './row-messages';
import { Uncommitted } from './uncommitted';

const FETCH_BYTES = { maxBytesPerPartition: 8 * 1024 * 1024, maxBytes: 16 * 1024 * 1024 };
const REBALANCE_ERRORS = ['REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID'];

/** One generation of the group. The next starts from the committed offsets again. */
interface Assignment {
  connection: KafkaConnection;
  consumer: Consumer;
  partitions: Map<number, Uncommitted>;
}

export class KafkaSubscription implements LogSubscription {
  private readonly member: Reconnecting<void>;
  private readonly commitOrder = new Mutex();
  private assignment?: Assignment;
  /** Set while an `onEntries` call is open, which can outlast an assignment and a connection. */
  private followerBusy = false;
  private onFollowerIdle?: () => void;
  private closed = false;

  constructor(
    settings: KafkaSettings,
    private readonly topic: Topic,
    private readonly group: string,
    private readonly listener: LogListener,
    private readonly onClosed: () => void,
  ) {
    this.member = new Reconnecting(settings, `following as ${group}`, (connection) => this.join(connection));
    void this.member.keepOpen();
  }

  /** Never rejects: when Kafka refuses, the entries are handed over again, here or to another member. */
  async commit(partition: number, seq: number): Promise<void> {
    const { assignment } = this;
    const offset = assignment?.partitions.get(partition)?.finish(seq);
    if (!assignment || offset === undefined) return;
    await this.commitOrder.runExclusive(async () => {
      if (this.assignment !== assignment) return;
      try {
        await assignment.consumer.commitOffsets([{ topic: this.topic.name, partition, offset: `${offset}` }]);
      } catch (error) {
        if (!REBALANCE_ERRORS.includes(errorTypeOf(error))) assignment.connection.end(error);
      }
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.member.close();
    this.onClosed();
  }

  private async join(connection: KafkaConnection): Promise<void> {
    await ensureTopic(connection, this.topic);
    const consumer = await openConsumer(connection, { ...FETCH_BYTES, groupId: this.group });
    this.trackAssignments(connection, consumer);
    await consumer.subscribe({ topic: this.topic.name, fromBeginning: true });
    await consumer.run({ autoCommit: false, eachBatch: (payload) => this.handOver(payload, connection) });
  }

  private trackAssignments(connection: KafkaConnection, consumer: Consumer): void {
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      if (connection.ended.aborted) return;
      const assigned = payload.memberAssignment[this.topic.name] ?? [];
      const served = assigned.filter((partition) => partition < this.topic.partitions).sort((a, b) => a - b);
      const partitions = new Map(served.map((partition) => [partition, new Uncommitted()]));
      this.assignment = { connection, consumer, partitions };
      this.listener.onAssigned(served);
    });
    consumer.on(consumer.events.REBALANCING, () => {
      if (!connection.ended.aborted) this.assignment = undefined;
    });
    connection.ended.addEventListener('abort', () => {
      this.assignment = undefined;
      if (!this.closed) this.listener.onAssigned([]);
    });
  }

  private async handOver(payload: EachBatchPayload, connection: KafkaConnection): Promise<void> {
    const { partition, messages } = payload.batch;
    const heartbeat = (): Promise<void> => payload.heartbeat();
    await this.untilFollowerIdle(heartbeat, connection.ended);
    const uncommitted = this.assignment?.partitions.get(partition);
    if (!uncommitted || connection.ended.aborted) return;

    const entries: LogEntry[] = [];
    for (const message of messages) {
      const entry = toEntry(partition, message);
      uncommitted.add(Number(message.offset), entry?.seq ?? 0);
      if (entry) entries.push(entry);
    }
    // The follower never hears of foreign messages, so it would never commit past a tail of them.
    if (entries.length === 0) return this.commit(partition, 0);

    const call = this.listener.onEntries(partition, entries);
    this.followerBusy = true;
    void call.finally(() => {
      this.followerBusy = false;
      this.onFollowerIdle?.();
    });
    await this.untilFollowerIdle(heartbeat, connection.ended);
  }

  /** Rejects when a heartbeat tells of a rebalance, so that a slow follower does not hold up its group. */
  private async untilFollowerIdle(heartbeat: () => Promise<void>, ended: AbortSignal): Promise<void> {
    while (this.followerBusy && !ended.aborted) {
      let nextBeat: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.onFollowerIdle = resolve;
        nextBeat = setTimeout(resolve, HEARTBEAT_MS);
      });
      clearTimeout(nextBeat);
      await heartbeat();
    }
  }
}
