import { testSettings, withAdmin } from '../kafka.fixture';
import { KafkaConnection, CONSUMER_OPTIONS } from './connection';
import { untilJoinable } from './readiness';
import { ensureTopic } from './topics';

it("clears a group of its own client id's dead member before it joins, and of no other", async () => {
  const settings = testSettings();
  const groupId = `${settings.prefix}.group`;
  const topic = { name: `${settings.prefix}.topic`, partitions: 1, config: {} };
  const members = async () =>
    (await withAdmin(settings, (admin) => admin.describeGroups([groupId]))).groups[0].members;

  const killed = new KafkaConnection({ ...settings, replica: 'one' });
  await ensureTopic(killed, topic);
  await untilJoinable(killed, groupId);
  // Its session outlasts the test, so only a dismissal can end it.
  const timeouts = { sessionTimeout: 600_000, rebalanceTimeout: 600_000 };
  const consumer = killed.kafka.consumer({ ...CONSUMER_OPTIONS, ...timeouts, groupId });
  const crashed = new Promise((resolve) => consumer.on(consumer.events.CRASH, resolve));
  await consumer.connect();
  await consumer.subscribe({ topic: topic.name });
  await consumer.run({ eachMessage: async () => undefined });
  killed.sever();
  await crashed;

  for (const replica of ['two', undefined])
    await untilJoinable(new KafkaConnection({ ...settings, replica }), groupId);
  expect(await members()).toHaveLength(1);
  await untilJoinable(new KafkaConnection({ ...settings, replica: 'one' }), groupId);
  expect(await members()).toEqual([]);
});
