import { setTimeout as sleep } from 'node:timers/promises';
import type { KafkaJSDeleteGroupsError, Message } from 'kafkajs';
import { type LogListener, type LogSubscription, RowLog, type LogEntry } from '../../row-log';
import { messageOf, Problem } from '../../../contracts/problems';
import type { Workspace } from '../../../contracts/workspace';
import { openProducer, type Send } from '../connection/clients';
import { type KafkaConnection, SESSION_TIMEOUT_MS } from '../connection/connection';
import { Reconnecting } from '../connection/reconnecting';
import { inRequests } from '../connection/requests';
import { ensureTopic, type Topic } from '../connection/topics';
import type { KafkaSettings } from '../kafka-settings';
import { KafkaSubscription } from './kafka-subscription';
import { bytesOf, MAX_BODY_BYTES, rowsTopic, toMessage } from './row-messages';

const NON_EMPTY_GROUP = 68;
const GROUP_ID_NOT_FOUND = 69;
const FORGET_PATIENCE_MS = SESSION_TIMEOUT_MS + 2000;

interface Publisher {
  send: Send;
  knownTopics: Set<string>;
}

/** The log on Kafka: a topic for each workspace. It connects at first use. */
export class KafkaLog extends RowLog {
  readonly maxBodyBytes = MAX_BODY_BYTES;
  private readonly publisher: Reconnecting<Publisher>;
  private readonly subscriptions = new Set<LogSubscription>();

  constructor(private readonly settings: KafkaSettings) {
    super();
    this.publisher = new Reconnecting(settings, 'publishing rows', openPublisher);
  }

  async publish(workspace: Workspace, entries: LogEntry[]): Promise<void> {
    if (entries.some(({ body }) => body && body.length > MAX_BODY_BYTES)) {
      throw new RangeError(`A body of over ${MAX_BODY_BYTES} bytes must be published as a pointer.`);
    }
    const topic = rowsTopic(this.settings.prefix, workspace);
    for (const request of inRequests(entries, bytesOf)) {
      const send = (): Promise<void> => this.send(topic, request.map(toMessage));
      // The second try has a new connection, and creates the topic if that was what it lacked.
      await send().catch(send).catch(throwUnavailable);
    }
  }

  follow(workspace: Workspace, group: string, listener: LogListener): LogSubscription {
    const topic = rowsTopic(this.settings.prefix, workspace);
    const subscription: LogSubscription = new KafkaSubscription(this.settings, topic, group, listener, () =>
      this.subscriptions.delete(subscription),
    );
    this.subscriptions.add(subscription);
    return subscription;
  }

  /** Gives members that are leaving, or were killed, time to go. Rejects if one stays. */
  async forget(group: string): Promise<void> {
    const deadline = performance.now() + FORGET_PATIENCE_MS;
    while (!(await this.deleteIfEmpty(group).catch(throwUnavailable))) {
      if (performance.now() > deadline) {
        throw new Problem(409, 'group-in-use', `The consumer group ${group} still has members. Try again.`);
      }
      await sleep(250);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.publisher, ...this.subscriptions].map((part) => part.close()));
  }

  private send(topic: Topic, messages: Message[]): Promise<void> {
    return this.publisher.use(async ({ send, knownTopics }, connection) => {
      // Its failure does not end the connection: one workspace's unusable topic must not cost the others theirs.
      if (!knownTopics.has(topic.name)) await ensureTopic(connection, topic);
      knownTopics.add(topic.name);
      await send(topic.name, messages);
    });
  }

  private async deleteIfEmpty(group: string): Promise<boolean> {
    try {
      await this.publisher.use((_, connection) =>
        connection.withAdmin((admin) => admin.deleteGroups([group])),
      );
      return true;
    } catch (error) {
      const code = (error as Partial<KafkaJSDeleteGroupsError>).groups?.[0]?.errorCode;
      if (code !== GROUP_ID_NOT_FOUND && code !== NON_EMPTY_GROUP) throw error;
      return code === GROUP_ID_NOT_FOUND;
    }
  }
}

async function openPublisher(connection: KafkaConnection): Promise<Publisher> {
  return { send: await openProducer(connection), knownTopics: new Set() };
}

function throwUnavailable(error: unknown): never {
  throw new Problem(503, 'kafka-unavailable', `Kafka did not take the request: ${messageOf(error)}`);
}
