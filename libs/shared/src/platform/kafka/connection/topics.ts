import type { Admin, KafkaJSAggregateError, PartitionOffset } from 'kafkajs';
import { messageOf } from '../../../contracts/problems';
import type { KafkaConnection } from './connection';
import { TOPIC_REFUSED } from './failure-event';
import { errorTypeOf, onceReady } from './readiness';

export interface Topic {
  name: string;
  partitions: number;
  /** The fewest partitions that an existing topic may have. By default, `partitions`. */
  fewestPartitions?: number;
  /** Applied at creation only, so an operator's later changes stay. */
  config: Record<string, number | string>;
}

const SET_BY_HAND = 'Create it with settings that the brokers allow, and Weir will keep them.';
const REMEDIES: Record<string, string> = {
  INVALID_TOPIC_EXCEPTION: 'Kafka takes no name that differs from another only in "." and "_".',
  INVALID_REPLICATION_FACTOR: 'There are fewer brokers than default.replication.factor asks for.',
  POLICY_VIOLATION: SET_BY_HAND,
  INVALID_CONFIG: SET_BY_HAND,
};

/**
 * Creates the topic if it is missing, with the brokers' default replication, and waits until every
 * partition's leader serves it. Gives the partitions' end offsets.
 */
export function ensureTopic(connection: KafkaConnection, topic: Topic): Promise<PartitionOffset[]> {
  return connection.withAdmin(async (admin) => {
    await admin.fetchTopicMetadata({ topics: [topic.name] }).catch(async (error: unknown) => {
      if (errorTypeOf(error) === 'UNKNOWN_TOPIC_OR_PARTITION') await create(admin, topic);
    });
    const ends = await onceReady(() => admin.fetchTopicOffsets(topic.name));
    if (ends.length >= (topic.fewestPartitions ?? topic.partitions)) return ends;
    throw new Error(
      `The topic ${topic.name} has ${ends.length} partitions and needs ${topic.partitions}. ` +
        'Delete it, and Weir will create it again.',
    );
  });
}

async function create(admin: Admin, topic: Topic): Promise<void> {
  const configEntries = Object.entries(topic.config).map(([name, value]) => ({ name, value: String(value) }));
  try {
    await admin.createTopics({
      topics: [{ topic: topic.name, numPartitions: topic.partitions, configEntries }],
      // Under KRaft a broker learns of the topic a moment later, which kafkajs's own wait takes for a failure.
      waitForLeaders: false,
    });
  } catch (error) {
    // kafkajs says only "Topic creation errors", and keeps the reason in a list.
    const cause = (error as Partial<KafkaJSAggregateError>).errors?.[0];
    if (!cause) throw error;
    const type = errorTypeOf(cause);
    const message = `The topic ${topic.name} was refused (${type}). ${REMEDIES[type] ?? messageOf(cause)}`;
    throw Object.assign(new Error(message, { cause }), { name: TOPIC_REFUSED });
  }
}
