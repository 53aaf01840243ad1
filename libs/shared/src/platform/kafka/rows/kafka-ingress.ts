import './fetch-fix';
import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import type { Consumer, EachBatchPayload } from 'kafkajs';
import { report } from '../../logging';
import { messageOf } from '../../../contracts/problems';
import type { Workspace } from '../../../contracts/workspace';
import type { Ingress, InMessage, InStart, TakeBatch } from '../../topics';
import { openConsumer } from '../connection/clients';
import { KafkaConnection } from '../connection/connection';
import { Reconnecting } from '../connection/reconnecting';
import { ensureTopic } from '../connection/topics';
import type { KafkaSettings } from '../kafka-settings';
import { inTopic } from './customer-topics';
import type { FetchedMessage } from './fetch-fix';

const MIB = 1024 * 1024;
// A partition that is resumed joins only the next fetch, so a fetch must not wait long.
const FETCH = { maxBytesPerPartition: 4 * MIB, maxBytes: 16 * MIB, maxWaitTimeInMs: 250 };
/** Over all workspaces. Past it, batches are left on the broker for later. */
const MAX_HELD_BYTES = 256 * MIB;
const RETRY_MS = 2000;
const CREATE_AGAIN_MS = 10_000;
/** Subscribing again pauses the group, so workspaces created close together share one new subscription. */
const STEADY_MS = 2000;

/** One consumer for every workspace's ingress topic. It fetches on while a workspace's batch is being taken. */
export class KafkaIngress implements Ingress {
  /** By topic. */
  private readonly served = new Map<string, { workspace: Workspace; turn: Mutex }>();
  private readonly createAgainAt = new Map<string, number>();
  private readonly taking = new Set<Promise<void>>();
  private readonly closing = new AbortController();
  private member?: Reconnecting<void>;
  private subscribed: string[] = [];
  private steadyAt = 0;
  private generation = 0;
  private heldBytes = 0;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly take: TakeBatch,
  ) {}

  async serve(workspaces: Workspace[]): Promise<boolean> {
    const known = new Map(this.served);
    this.served.clear();
    for (const workspace of workspaces) {
      const { name } = inTopic(this.settings.prefix, workspace);
      this.served.set(name, { workspace, turn: known.get(name)?.turn ?? new Mutex() });
    }
    const isNew = (topic: string): boolean =>
      !this.subscribed.includes(topic) && performance.now() >= (this.createAgainAt.get(topic) ?? 0);
    const hasChanged =
      [...this.served.keys()].some(isNew) || this.subscribed.some((topic) => !this.served.has(topic));
    if (!hasChanged) return true;

    const usable = await this.createTopics(new KafkaConnection(this.settings));
    if (usable.join() === this.subscribed.join()) return true;
    if (performance.now() < this.steadyAt) return false;
    await this.member?.close();
    if (this.closing.signal.aborted) return true;
    this.subscribed = usable;
    this.member = new Reconnecting(this.settings, 'reading the ingress topics', (connection) =>
      this.join(connection),
    );
    await this.member.keepOpen();
    this.steadyAt = performance.now() + STEADY_MS;
    return true;
  }

  starts(only?: string): Promise<InStart[]> {
    return new KafkaConnection(this.settings).withAdmin(async (admin) => {
      const groupId = `${this.settings.prefix}.in`;
      const existing = new Set(await admin.listTopics());
      const starts: InStart[] = [];
      for (const [topic, { workspace }] of [...this.served]) {
        if (topic !== (only ?? topic) || !existing.has(topic) || this.closing.signal.aborted) continue;
        const cut = (await admin.fetchTopicOffsets(topic)).filter(({ low }) => Number(low) > 0);
        if (cut.length === 0) continue;
        const [group] = await admin.fetchOffsets({ groupId, topics: [topic] });
        for (const { partition, low } of cut) {
          const committed = Number(
            group?.partitions.find((one) => one.partition === partition)?.offset ?? -1,
          );
          starts.push({ workspace, topic, partition, earliest: Number(low), committed });
        }
      }
      return starts;
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.taking);
    await this.member?.close();
  }

  /** Gives the topics that exist. One that Kafka refuses is left out, so that it stops no other. */
  private async createTopics(connection: KafkaConnection): Promise<string[]> {
    const existing = new Set(await connection.withAdmin((admin) => admin.listTopics()));
    const usable: string[] = [];
    for (const [name, { workspace }] of [...this.served]) {
      try {
        if (!existing.has(name)) await ensureTopic(connection, inTopic(this.settings.prefix, workspace));
        this.createAgainAt.delete(name);
        usable.push(name);
      } catch (error) {
        if (!this.createAgainAt.has(name))
          report(
            'topic-refused',
            { workspace: workspace.id, error },
            `Kafka did not create ${name}, and will be asked again: ${messageOf(error)}`,
          );
        this.createAgainAt.set(name, performance.now() + CREATE_AGAIN_MS);
      }
    }
    return usable;
  }

  private async join(connection: KafkaConnection): Promise<void> {
    // Again, because a lost topic is one reason for a new connection.
    const topics = (this.subscribed = await this.createTopics(connection));
    if (topics.length === 0) return;
    const groupId = `${this.settings.prefix}.in`;
    const consumer = await openConsumer(connection, { ...FETCH, groupId });
    consumer.on(consumer.events.GROUP_JOIN, () => this.generation++);
    connection.ended.addEventListener('abort', () => this.generation++);
    await consumer.subscribe({ topics, fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      // Messages that are not resolved are fetched again, so none is held while its workspace waits.
      eachBatchAutoResolve: false,
      eachBatch: async (payload) => {
        if (!connection.ended.aborted) this.handOver(payload, consumer);
      },
    });
  }

  private handOver(payload: EachBatchPayload, consumer: Consumer): void {
    const resume = payload.pause();
    const taken = this.takeAndCommit(payload, consumer);
    this.taking.add(taken);
    void taken
      .finally(() => this.taking.delete(taken))
      .catch(() => sleep(RETRY_MS, undefined, { ref: false }))
      .then(resume)
      // Its consumer may be gone by now.
      .catch(() => undefined);
  }

  private async takeAndCommit(payload: EachBatchPayload, consumer: Consumer): Promise<void> {
    const { generation } = this;
    const { topic, partition } = payload.batch;
    const served = this.served.get(topic);
    if (!served || this.heldBytes > MAX_HELD_BYTES) throw new Error('The batch must wait.');
    const messages = payload.batch.messages.map(toMessage);
    const bytes = messages.reduce((sum, { value }) => sum + value.length, 0);
    this.heldBytes += bytes;
    try {
      await served.turn.runExclusive(() => {
        this.closing.signal.throwIfAborted();
        return this.take({ workspace: served.workspace, topic, partition, messages });
      });
    } finally {
      this.heldBytes -= bytes;
    }
    // After a rebalance, do not commit: the new owner starts from the last commit, and finds these rows stored.
    if (generation !== this.generation) return;
    const last = payload.batch.lastOffset();
    await consumer.commitOffsets([{ topic, partition, offset: String(Number(last) + 1) }]);
    if (generation === this.generation) payload.resolveOffset(last);
  }
}

function toMessage({ offset, timestamp, value, unreadable }: FetchedMessage): InMessage {
  return {
    offset: Number(offset),
    timestamp: Number(timestamp),
    value: value ?? Buffer.alloc(0),
    unreadable,
  };
}
