import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { eventually } from '../../row-log/log.fixture';
import { KafkaConnection, PRODUCER_OPTIONS } from '../connection/connection';
import { ensureTopic } from '../connection/topics';
import { capturedWarnings, closedAfterEach, testSettings, withAdmin } from '../kafka.fixture';
import { inTopic } from './customer-topics';
import { KafkaRowTopics } from './kafka-row-topics';

const closed = closedAfterEach();
const warnings = capturedWarnings();
const workspace = (name) => ({ id: name, name, partitions: 1 });

it.each(['check', 'signal'])(
  'sends no further request once the fence has ended, told by its %s',
  async (way) => {
    const settings = testSettings();
    const ending = new AbortController();
    const ended = new Error('The rules changed.');
    let checks = 0;
    const check = () => {
      if (++checks === 2 && way === 'signal') return ending.abort(ended);
      if (checks >= 2) throw ended;
    };
    const messages = Array(3).fill({ key: 'session', value: Buffer.alloc(900_000) });
    const topics = closed(new KafkaRowTopics(settings));
    await expect(
      topics.publish(workspace('w'), 'out', messages, { signal: ending.signal, check }),
    ).rejects.toBe(ended);
    // A later message of the same key lands behind anything that was still on its way.
    await topics.publish(workspace('w'), 'out', messages.slice(2), {
      signal: new AbortController().signal,
      check() {},
    });
    const [{ high }] = await withAdmin(settings, (admin) =>
      admin.fetchTopicOffsets(`${settings.prefix}.out.w.out`),
    );
    expect(high).toBe('2');
  },
);

it('reads on for one workspace while others hang, fail or have no topic, and commits only what was taken', async () => {
  const settings = testSettings();
  const topics = closed(new KafkaRowTopics(settings));
  const taken = { hangs: [], fails: [], works: [] };
  const names = Object.keys(taken);
  let mend;
  let isCorrected = false;
  const mended = new Promise((resolve) => (mend = () => resolve((isCorrected = true))));
  const ingress = closed(
    topics.readIn(async ({ workspace: { name }, messages }) => {
      if (name === 'hangs') await mended;
      if (name === 'fails' && !isCorrected) throw new Error('The database is down.');
      taken[name].push(...messages.map(({ value }) => String(value)));
    }),
  );
  const committed = async () => {
    const asked = {
      groupId: `${settings.prefix}.in`,
      topics: names.map((name) => topics.inName(workspace(name))),
    };
    const found = await withAdmin(settings, (admin) => admin.fetchOffsets(asked));
    return asked.topics.map((name) =>
      Math.max(0, Number(found.find(({ topic }) => topic === name).partitions[0].offset)),
    );
  };
  const producer = new Kafka({ brokers: settings.brokers, logLevel: logLevel.NOTHING }).producer({
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  try {
    await ingress.serve([...names, 'not a name'].map(workspace));
    expect(warnings()).toContain('did not create');
    await producer.connect();
    for (const value of ['1', '2', '3']) {
      for (const name of names)
        await producer.send({ topic: topics.inName(workspace(name)), messages: [{ value }] });
      await eventually(() => expect(taken.works).toContain(value));
    }
    await eventually(async () => expect(await committed()).toEqual([0, 0, 3]));
  } finally {
    mend();
    await producer.disconnect();
  }
  await eventually(async () => expect(await committed()).toEqual([3, 3, 3]));
  expect(Object.values(taken)).toEqual(Array(3).fill(['1', '2', '3']));
});

it('takes no message of an aborted transaction, however transactions overlap', async () => {
  const settings = testSettings();
  const topics = closed(new KafkaRowTopics(settings));
  const topic = topics.inName(workspace('w'));
  await ensureTopic(new KafkaConnection(settings), inTopic(settings.prefix, workspace('w')));
  const kafka = new Kafka({ brokers: settings.brokers, logLevel: logLevel.NOTHING });
  const [long, short] = ['long', 'short'].map((name) =>
    kafka.producer({
      ...PRODUCER_OPTIONS,
      transactionalId: `${settings.prefix}.${name}`,
      retry: { retries: 100, initialRetryTime: 50, maxRetryTime: 500 },
    }),
  );
  const begin = async (producer, value) => {
    const transaction = await producer.transaction();
    await transaction.send({ topic, messages: [{ value }] });
    return transaction;
  };
  try {
    await Promise.all([long.connect(), short.connect()]);
    await (await begin(short, 'before')).commit();
    const outer = await begin(long, 'began first, aborted last');
    await (await begin(short, 'began last, aborted first')).abort();
    await outer.abort();
    await (await begin(long, 'after')).commit();
  } finally {
    await Promise.all([long.disconnect(), short.disconnect()]);
  }

  const taken = [];
  const take = async ({ messages }) => void taken.push(...messages.map(({ value }) => String(value)));
  await closed(topics.readIn(take)).serve([workspace('w')]);
  await eventually(() => expect(taken).toContain('after'));
  expect(taken).toEqual(['before', 'after']);
});
