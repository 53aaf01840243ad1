import { once } from 'node:events';
import { createServer } from 'node:net';
import metadata from 'kafkajs/src/protocol/requests/metadata';
import { testSettings } from '../kafka.fixture';
import { KafkaConnection } from './connection';
import { failureEvent } from './failure-event';
import { ensureTopic } from './topics';

it('starts with another broker once the first in the list has kept silent', async () => {
  const silent = createServer((socket) => socket.resume().on('error', () => undefined));
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  const settings = testSettings(`127.0.0.1:${silent.address().port},${process.env.WEIR_TEST_KAFKA_BROKERS}`);
  const describeCluster = (connection) => connection.withAdmin((admin) => admin.describeCluster());

  const first = new KafkaConnection(settings);
  const givenUp = describeCluster(first).catch(() => undefined);
  await once(silent, 'connection');
  first.sever();
  await givenUp;
  const again = jest.fn();
  silent.on('connection', again);

  expect((await describeCluster(new KafkaConnection(settings))).brokers).toHaveLength(1);
  silent.close();
  expect(again).not.toHaveBeenCalled();
});

it.each([
  ['a_b', {}, /a_b was refused \(INVALID_TOPIC_EXCEPTION\).*only in "\." and "_"/],
  ['c', { 'segment.ms': 0 }, /c was refused \(INVALID_CONFIG\).*settings that the brokers allow/],
])('says why Kafka refused the topic %s', async (name, config, why) => {
  const settings = testSettings();
  const ensure = (name, config) =>
    ensureTopic(new KafkaConnection(settings), { name: `${settings.prefix}.${name}`, partitions: 1, config });
  await ensure('a.b', {});
  const error = await ensure(name, config).catch((error) => error);
  expect([error.message, failureEvent(error)]).toEqual([expect.stringMatching(why), 'topic-refused']);
});

it('fails for a partition with no leader only when its topic was asked about', async () => {
  const LEADER_NOT_AVAILABLE = 5;
  const partitionMetadata = [{ partitionErrorCode: LEADER_NOT_AVAILABLE, leader: -1 }];
  const reply = { topicMetadata: [{ topic: 'theirs', topicErrorCode: 0, partitionMetadata }] };
  const parse = (topics) => metadata.protocol({ version: 6 })({ topics }).response.parse(reply);
  expect(await parse([])).toBe(reply);
  await expect(parse(['theirs'])).rejects.toMatchObject({ type: 'LEADER_NOT_AVAILABLE' });
});
