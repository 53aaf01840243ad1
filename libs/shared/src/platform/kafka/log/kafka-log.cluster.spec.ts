import { describeLogContract } from '../../row-log/log.contract';
import { eventually, hold, pointers, record } from '../../row-log/log.fixture';
import { KafkaConnection, PRODUCER_OPTIONS } from '../connection/connection';
import { capturedWarnings, closedAfterEach, testSettings, withAdmin } from '../kafka.fixture';
import { KafkaLog } from './kafka-log';

const workspace = { id: 'id', name: 'acme', partitions: 2 };

describeLogContract('Kafka', async () => {
  const log = new KafkaLog(testSettings());
  return { log, workspace, append: (entries) => log.publish(workspace, entries) };
});

describe('the log on Kafka', () => {
  const closing = closedAfterEach();
  const warnings = capturedWarnings();
  let settings, log, topic, groupId;
  const follow = (whileOpen?) => record(log, workspace, groupId, whileOpen);
  const committed = () =>
    withAdmin(settings, async (admin) => {
      const [{ partitions }] = await admin.fetchOffsets({ groupId, topics: [topic] });
      return Number(partitions.find(({ partition }) => partition === 0).offset);
    });

  async function sendForeign(...messages) {
    const producer = new KafkaConnection(settings).kafka.producer(PRODUCER_OPTIONS);
    await producer.connect();
    await producer.send({ topic, messages: messages.map((message) => ({ partition: 0, ...message })) });
    await producer.disconnect();
  }

  beforeEach(() => {
    settings = testSettings();
    log = closing(new KafkaLog(settings));
    topic = `${settings.prefix}.rows.acme`;
    groupId = `${settings.prefix}.acme.sink`;
  });

  it('commits only a prefix that is wholly done, and the end offset once all is', async () => {
    await log.publish(workspace, pointers(0, 1, 1, 3, 2, 4));
    const listener = follow();
    await listener.reaches(0, 4);
    expect(await committed()).toBe(-1);
    await listener.commit(0, 2);
    expect(await committed()).toBe(2);
    await listener.commit(0, 4);
    expect(await committed()).toBe(5);
    expect(warnings()).toBe('');
  });

  it('passes over foreign messages, also at the tail', async () => {
    await log.publish(workspace, pointers(0, 1));
    await sendForeign({ value: 'no key' }, { key: 'k', value: null, headers: { seq: '-1' } });
    await log.publish(workspace, pointers(0, 2));
    const listener = follow();
    await listener.reaches(0, 2);
    await listener.commit(0, 2);
    await sendForeign({ key: 'k', value: 'no seq' });
    await eventually(async () => expect(await committed()).toBe(5));
    expect(listener.seqs(0)).toEqual([1, 2]);
  });

  it('shares partitions while a call is open, and hands what a member left undone to the other', async () => {
    const call = hold();
    await log.publish(workspace, pointers(0, 1, 2));
    const first = follow(call.wait);
    await first.reaches(0, 2);
    await first.commit(0, 1);
    const second = follow();
    await eventually(() => expect([first.assigned, second.assigned].sort()).toEqual([[0], [1]]));
    expect(first.calls).toBe(1);

    await (first.assigned.includes(0) ? second : first).commit(0, 2);
    expect(await committed()).toBe(1);
    await first.close();
    await second.reaches(0, 2);
    expect(second.seqs(0)).not.toContain(1);
  });

  it('creates a deleted topic again', async () => {
    await log.publish(workspace, pointers(0, 1, 2, 3));
    const listener = follow();
    await listener.reaches(0, 3);
    await listener.commit(0, 3);
    await withAdmin(settings, (admin) => admin.deleteTopics({ topics: [topic] }));
    await log.publish(workspace, pointers(0, 4));
    await listener.reaches(0, 4);
    await listener.commit(0, 4);
    expect(await committed()).toBe(1);
  });

  it('names a topic that has too few partitions', async () => {
    await log.publish({ ...workspace, partitions: 1 }, pointers(0, 1));
    const publishing = closing(new KafkaLog(settings)).publish(workspace, pointers(1, 1));
    await expect(publishing).rejects.toThrow(`${topic} has 1 partitions and needs 2`);
  });

  it('refuses a body that must be a pointer', async () => {
    const entry = { ...pointers(0, 1)[0], body: Buffer.alloc(log.maxBodyBytes + 1) };
    await expect(log.publish(workspace, [entry])).rejects.toThrow('as a pointer');
  });
});
