import { randomUUID } from 'node:crypto';
import type { KafkaMessage } from 'kafkajs';
import { z } from 'zod';
import { type Notice, Notices } from '../../notices';
import { openConsumer, openProducer, type Send } from '../connection/clients';
import type { KafkaConnection } from '../connection/connection';
import { Reconnecting } from '../connection/reconnecting';
import { ensureTopic, type Topic } from '../connection/topics';
import type { KafkaSettings } from '../kafka-settings';

const KEPT_MS = 10 * 60_000;

const NOTICE: z.ZodType<Notice> = z.union([
  z.object({ about: z.literal('workspaces') }),
  z.object({ about: z.enum(['sinks', 'rows']), workspaceId: z.string() }),
]);

/** Carries notices to every process that listens, on one small topic. It connects at first use. */
export class KafkaNotices extends Notices {
  private readonly sender = randomUUID();
  private readonly topic: Topic;
  private readonly producer: Reconnecting<Send>;
  private readonly consumer: Reconnecting<void>;
  private readonly sending = new Set<Promise<void>>();

  constructor(settings: KafkaSettings) {
    super();
    const config = { 'retention.ms': KEPT_MS, 'segment.ms': KEPT_MS };
    this.topic = { name: `${settings.prefix}.notices`, partitions: 1, config };
    this.producer = new Reconnecting(settings, 'sending notices', (connection) => this.open(connection));
    this.consumer = new Reconnecting(settings, 'reading notices', (connection) => this.join(connection));
  }

  override announce(notice: Notice): void {
    super.announce(notice);
    const sent = this.send(notice)
      // The second try has a new connection. After that, the listeners' own polls find the change.
      .catch(() => this.send(notice))
      .catch(() => undefined)
      .finally(() => this.sending.delete(sent));
    this.sending.add(sent);
  }

  override listen(listener: (notice: Notice) => void): void {
    super.listen(listener);
    void this.consumer.keepOpen();
  }

  async close(): Promise<void> {
    await Promise.all([this.producer.close(), this.consumer.close(), ...this.sending]);
  }

  private send(notice: Notice): Promise<void> {
    const messages = [{ partition: 0, key: this.sender, value: JSON.stringify(notice) }];
    return this.producer.use((send) => send(this.topic.name, messages));
  }

  private async open(connection: KafkaConnection): Promise<Send> {
    await ensureTopic(connection, this.topic);
    return openProducer(connection);
  }

  /** Joins a group of its own that commits nothing, so the broker removes the group once the process has gone. */
  private async join(connection: KafkaConnection): Promise<void> {
    const topic = this.topic.name;
    const ends = await ensureTopic(connection, this.topic);
    // One part longer than a sink's group, so that no tenant's names can match it.
    const groupId = `${topic}.listener.${randomUUID()}`;
    const consumer = await openConsumer(connection, { groupId });
    consumer.on(consumer.events.GROUP_JOIN, () => {
      // Seek explicitly: kafkajs would resolve "latest" only after the listeners have read the store.
      for (const { partition, offset } of ends) consumer.seek({ topic, partition, offset });
      this.tellListeners({ about: 'workspaces' });
    });
    await consumer.subscribe({ topic });
    await consumer.run({
      autoCommit: false,
      eachMessage: ({ message }) => Promise.resolve(this.receive(message)),
    });
  }

  private receive({ key, value }: KafkaMessage): void {
    if (key?.toString() === this.sender) return;
    const notice = parse(value);
    if (notice) this.tellListeners(notice);
  }
}

/** Undefined for a message that this version of Weir did not write. */
function parse(value: Buffer | null): Notice | undefined {
  try {
    return NOTICE.parse(JSON.parse(String(value)));
  } catch {
    return undefined;
  }
}
