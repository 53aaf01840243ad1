import type { Broker, Cluster, Kafka, MemberDescription } from 'kafkajs';
import type { KafkaConnection } from './connection';

type Coordinator = Broker & { leaveGroup(member: { groupId: string; memberId: string }): Promise<unknown> };

/**
 * Takes out of a group the members that a killed process or a broken connection of this seat left there.
 * The broker would hold up every other member, and this one's join, until their sessions had run out.
 */
export async function dismissPredecessors(
  connection: KafkaConnection,
  groupId: string,
  members: MemberDescription[],
): Promise<void> {
  const left = members.filter(
    ({ clientId }) => connection.hasSeat && clientId === connection.config.clientId,
  );
  if (left.length === 0) return;
  const cluster = clusterOf(connection.kafka);
  try {
    await cluster.connect();
    const coordinator = (await cluster.findGroupCoordinator({ groupId })) as Coordinator;
    for (const { memberId } of left) await coordinator.leaveGroup({ groupId, memberId });
  } catch {
    // Their sessions run out by themselves, and a broker that has failed fails the join too.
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
