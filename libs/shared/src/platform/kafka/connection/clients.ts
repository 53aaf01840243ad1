import type { Consumer, ConsumerConfig, Message } from 'kafkajs';
import { ALL_REPLICAS, type KafkaConnection, CONSUMER_OPTIONS, PRODUCER_OPTIONS } from './connection';
import { untilJoinable } from './readiness';

/** Resolves once all in-sync replicas hold the messages. A failure ends the connection. */
export type Send = (topic: string, messages: Message[]) => Promise<void>;

/** A producer that lasts as long as the connection. */
export async function openProducer(connection: KafkaConnection): Promise<Send> {
  const producer = connection.kafka.producer(PRODUCER_OPTIONS);
  connection.onDispose(() => producer.disconnect());
  await producer.connect();
  return async (topic, messages) => {
    try {
      await producer.send({ topic, messages, acks: ALL_REPLICAS });
    } catch (error) {
      connection.end(error);
      throw error;
    }
  };
}

/** A consumer that lasts as long as the connection. It joins its group when it is run. */
export async function openConsumer(connection: KafkaConnection, config: ConsumerConfig): Promise<Consumer> {
  await untilJoinable(connection, config.groupId);
  const consumer = connection.kafka.consumer({ ...CONSUMER_OPTIONS, ...config });
  connection.watch(consumer);
  connection.onDispose(() => consumer.disconnect());
  await consumer.connect();
  return consumer;
}
