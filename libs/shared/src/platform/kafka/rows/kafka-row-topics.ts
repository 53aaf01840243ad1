import { messageOf, Problem } from '../../../contracts/problems';
import type { Workspace } from '../../../contracts/workspace';
import { type PublishRight, type Ingress, type OutMessage, RowTopics, type TakeBatch } from '../../topics';
import { ALL_REPLICAS, KafkaConnection, PRODUCER_OPTIONS } from '../connection/connection';
import { errorTypeOf } from '../connection/readiness';
import { inRequests } from '../connection/requests';
import { ensureTopic, type Topic } from '../connection/topics';
import type { KafkaSettings } from '../kafka-settings';
import { inTopic, outTopic } from './customer-topics';
import { KafkaIngress } from './kafka-ingress';

const OUTAGE_PATIENCE_MS = 2500;
/** Failures further apart count as separate outages, since Kafka may have been back in between. */
const SAME_OUTAGE_MS = 60_000;

type Outage = Awaited<ReturnType<RowTopics['outage']>>;

/** The customer's topics on Weir's own cluster. */
export class KafkaRowTopics extends RowTopics {
  private readonly closing = new AbortController();
  private readonly connections = new Set<KafkaConnection>();
  private asking?: Promise<Outage>;
  private down?: { since: string; seenAt: number };

  constructor(private readonly settings: KafkaSettings) {
    super();
  }

  async prepareOut(workspace: Workspace, name: string): Promise<void> {
    const topic = outTopic(this.settings.prefix, workspace, name);
    await this.connected(this.closing.signal, (connection) => ensureTopic(connection, topic)).catch(
      (error: unknown) => throwRefusal(topic, error),
    );
  }

  async publish(
    workspace: Workspace,
    name: string,
    messages: Iterable<OutMessage>,
    fence: PublishRight,
  ): Promise<void> {
    const topic = outTopic(this.settings.prefix, workspace, name);
    await this.connected(fence.signal, async (connection) => {
      await ensureTopic(connection, topic);
      // No retries inside kafkajs, which would not check the right to publish.
      const producer = connection.kafka.producer({ ...PRODUCER_OPTIONS, retry: { retries: 0 } });
      await producer.connect();
      for (const request of inRequests(messages, ({ key, value }) => Buffer.byteLength(key) + value.length)) {
        fence.check();
        await producer.send({ topic: topic.name, messages: request, acks: ALL_REPLICAS });
      }
      await producer.disconnect();
    }).catch((error: unknown) => {
      fence.check();
      throwRefusal(topic, error);
    });
  }

  inName(workspace: Workspace): string {
    return inTopic(this.settings.prefix, workspace).name;
  }

  readIn(take: TakeBatch): Ingress {
    return new KafkaIngress(this.settings, take);
  }

  async emptyGroups(groups: string[]): Promise<string[]> {
    const described = await this.connected(AbortSignal.timeout(OUTAGE_PATIENCE_MS), (connection) =>
      connection.withAdmin((admin) => admin.describeGroups(groups)),
    ).catch(() => ({ groups: [] }));
    return described.groups.filter(({ members }) => members.length === 0).map(({ groupId }) => groupId);
  }

  outage(): Promise<Outage> {
    return (this.asking ??= this.askBrokers().finally(() => (this.asking = undefined)));
  }

  async close(): Promise<void> {
    this.closing.abort(new Error('The connection to Kafka is closed.'));
    for (const connection of this.connections) connection.sever();
  }

  private async askBrokers(): Promise<Outage> {
    try {
      await this.connected(AbortSignal.timeout(OUTAGE_PATIENCE_MS), (connection) =>
        connection.withAdmin((admin) => admin.describeCluster()),
      );
      return (this.down = undefined);
    } catch {
      const earlier =
        this.down && performance.now() - this.down.seenAt < SAME_OUTAGE_MS ? this.down : undefined;
      this.down = { since: earlier?.since ?? new Date().toISOString(), seenAt: performance.now() };
      return { reason: 'Kafka does not answer. Delivery goes on when it is back.', since: this.down.since };
    }
  }

  /** Uses a connection of its own, so that `signal` can cut it mid-request without affecting other work. */
  private async connected<T>(
    signal: AbortSignal,
    work: (connection: KafkaConnection) => Promise<T>,
  ): Promise<T> {
    this.closing.signal.throwIfAborted();
    signal.throwIfAborted();
    const connection = new KafkaConnection(this.settings);
    const done = new AbortController();
    this.connections.add(connection);
    try {
      return await new Promise<T>((resolve, reject) => {
        const cut = (): void => {
          connection.sever();
          reject(signal.reason as Error);
        };
        signal.addEventListener('abort', cut, { signal: done.signal });
        work(connection).then(resolve, reject);
      });
    } finally {
      done.abort();
      connection.sever();
      this.connections.delete(connection);
    }
  }
}

function throwRefusal({ name }: Topic, error: unknown): never {
  if (['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE'].includes(errorTypeOf(error))) {
    const message = `A row is too large for the topic ${name}. Raise its max.message.bytes.`;
    throw new Problem(413, 'row-too-large', message);
  }
  throw new Problem(
    503,
    'kafka-unavailable',
    `Kafka did not take a request for ${name}: ${messageOf(error)}`,
  );
}
