import type { Broker, Cluster, Kafka, MemberDescription } from 'kafkajs';
import type { KafkaConnection } from './connection';

type Coordinator = Broker & { leaveGroup(member: { groupId: string; memberId: string }): Promise<unknown> };

/**
 * Removes the members that a killed process or a broken connection left in a group under this client id. The broker
 * would otherwise hold up every other member, and this one's join, until their sessions had expired.
 */
export async function dismissPredecessors(
  connection: KafkaConnection,
  groupId: string,
  members: MemberDescription[],
): Promise<void> {
  const left = members.filter(
    ({ clientId }) => connection.hasOwnId && clientId === connection.config.clientId,
  );
  if (left.length === 0) return;
  const cluster = clusterOf(connection.kafka);
  try {
    await cluster.connect();
    const coordinator = (await cluster.findGroupCoordinator({ groupId })) as Coordinator;
    for (const { memberId } of left) await coordinator.leaveGroup({ groupId, memberId });
  } catch {
    // Harmless: their sessions expire anyway, and if the broker has failed then so will the join.
  } finally {
    await cluster.disconnect();
  }
}

/** kafkajs has neither static membership nor a way to remove a member, but its brokers take the request. */
function clusterOf(kafka: Kafka): Cluster {
  const create = Object.getOwnPropertySymbols(kafka).find(
    ({ description }) => description === 'private:Kafka:createCluster',
  );
  return (Reflect.get(kafka, create!) as (options: object) => Cluster)({ allowAutoTopicCreation: false });
}
