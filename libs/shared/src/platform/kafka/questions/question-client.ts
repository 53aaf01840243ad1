import { randomInt, randomUUID } from 'node:crypto';
import { ClientKafka } from '@nestjs/microservices';
import { type Assigner, AssignerProtocol } from 'kafkajs';
import { type KafkaConnection, CONSUMER_OPTIONS, PRODUCER_OPTIONS } from '../connection/connection';
import { untilJoinable } from '../connection/readiness';
import { ensureTopic, type Topic } from '../connection/topics';

/**
 * Each client is alone in a group of its own, so others that come and go cause it no rebalance. It reads
 * one partition of the shared reply topic, and NestJS drops the replies meant for others. It commits
 * nothing, so the broker removes the group by itself: a killed process leaves nothing behind.
 */
export class QuestionClient extends ClientKafka {
  private constructor(
    private readonly connection: KafkaConnection,
    private readonly start: { topic: string; partition: number; offset: string },
  ) {
    super({
      client: connection.config,
      postfixId: '',
      consumer: {
        ...CONSUMER_OPTIONS,
        groupId: `${start.topic}.${randomUUID()}`,
        partitionAssigners: [onlyPartition(start.topic, start.partition)],
      },
      producer: PRODUCER_OPTIONS,
      run: { autoCommit: false },
    });
  }

  static async open(connection: KafkaConnection, questions: Topic, replies: Topic): Promise<QuestionClient> {
    await ensureTopic(connection, questions);
    // Find the end offsets before asking anything. With kafkajs's "latest", a quick reply could be missed.
    const ends = await ensureTopic(connection, replies);
    const end = ends[randomInt(ends.length)];
    if (!end) throw new Error(`The topic ${replies.name} has no partitions.`);
    const client = new QuestionClient(connection, { topic: replies.name, ...end });
    await untilJoinable(connection, client.groupId);
    connection.onDispose(() => client.close());
    client.subscribeToResponseOf(questions.name);
    await client.connect();
    return client;
  }

  protected override registerConsumerEventListeners(): void {
    const { consumer, connection, start } = this;
    connection.watch(consumer);
    consumer.on(consumer.events.GROUP_JOIN, () => consumer.seek(start));
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload }) => {
      start.offset = String(Number(payload.lastOffset) + 1);
    });
  }
}

function onlyPartition(topic: string, partition: number): () => Assigner {
  const { MemberAssignment, MemberMetadata } = AssignerProtocol;
  const name = 'OnlyPartition';
  const common = { version: 0, userData: Buffer.alloc(0) };
  const memberAssignment = MemberAssignment.encode({ ...common, assignment: { [topic]: [partition] } });
  return () => ({
    name,
    version: common.version,
    assign: ({ members }) => Promise.resolve(members.map(({ memberId }) => ({ memberId, memberAssignment }))),
    protocol: ({ topics }) => ({ name, metadata: MemberMetadata.encode({ ...common, topics }) }),
  });
}
