import { randomUUID } from 'node:crypto';
import { type Admin, Kafka, logLevel } from 'kafkajs';
import { Client } from 'pg';
import '../../libs/shared/src/platform/kafka/connection/idle-fix';
import { type Cluster, eventually } from '../support';

// Kafka and PostgreSQL as their operator sees them, past all of Weir's code.

const kafkaOf = ({ services }: Cluster) =>
  new Kafka({ brokers: services.env.WEIR_KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });

export async function withAdmin<T>(cluster: Cluster, work: (admin: Admin) => Promise<T>) {
  const admin = kafkaOf(cluster).admin();
  await admin.connect();
  return work(admin).finally(() => admin.disconnect());
}

export const topicOf = (cluster: Cluster, workspace: string) => `${cluster.kafkaPrefix}.rows.${workspace}`;
export const groupOf = (cluster: Cluster, workspace: string) => `${cluster.kafkaPrefix}.${workspace}.archive`;

/** For each partition. Where nothing has been committed, that is 0. */
export function offsets(cluster: Cluster, workspace: string) {
  const topic = topicOf(cluster, workspace);
  const inOrder = (all) =>
    all.sort((a, b) => a.partition - b.partition).map(({ offset }) => Math.max(0, Number(offset)));
  return withAdmin(cluster, async (admin) => {
    const [{ partitions }] = await admin.fetchOffsets({
      groupId: groupOf(cluster, workspace),
      topics: [topic],
    });
    return { committed: inOrder(partitions), end: inOrder(await admin.fetchTopicOffsets(topic)) };
  });
}

export const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);

/** Waits until the topic has that many messages, and the sink's group has committed them all. */
export const committedToEnd = (cluster: Cluster, workspace: string, messages: number) =>
  eventually(async () => {
    const { committed, end } = await offsets(cluster, workspace);
    expect([committed, sum(end)]).toEqual([end, messages]);
  });

/** Every key, header and value on the cluster's topics. */
export async function dumpTopics(cluster: Cluster) {
  const ends = new Map<string, number>();
  const topics = await withAdmin(cluster, async (admin) => {
    const own = (await admin.listTopics()).filter((topic) => topic.startsWith(`${cluster.kafkaPrefix}.`));
    for (const topic of own) {
      for (const { partition, low, high } of await admin.fetchTopicOffsets(topic)) {
        if (low !== high) ends.set(`${topic} ${partition}`, Number(high));
      }
    }
    return own;
  });
  const dump: Buffer[] = [];
  const consumer = kafkaOf(cluster).consumer({ groupId: randomUUID(), maxWaitTimeInMs: 100 });
  await consumer.connect();
  await consumer.subscribe({ topics, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    async eachMessage({ topic, partition, message: { key, headers, value, offset } }) {
      dump.push(...[key, value, ...Object.values(headers ?? {})].map((part) => Buffer.from(part ?? '')));
      if (Number(offset) + 1 === ends.get(`${topic} ${partition}`)) ends.delete(`${topic} ${partition}`);
    },
  });
  await eventually(() => expect(ends.size).toBe(0)).finally(() => consumer.disconnect());
  return dump;
}

export async function asSuperuser<T>({ services }: Cluster, work: (client: Client) => Promise<T>) {
  const url = new URL(process.env.WEIR_TEST_DATABASE_URL!);
  url.pathname = new URL(services.env.WEIR_DATABASE_URL).pathname;
  const client = new Client({ connectionString: url.href });
  await client.connect();
  return work(client).finally(() => client.end());
}

/** Every value of every table. */
export function dumpDatabase(cluster: Cluster) {
  return asSuperuser(cluster, async (client) => {
    const dump: Buffer[] = [];
    const tables = await client.query('SELECT relid::regclass::text AS name FROM pg_stat_user_tables');
    for (const { name } of tables.rows) {
      const { rows } = await client.query({ text: `SELECT * FROM ${name}`, rowMode: 'array' });
      for (const value of rows.flat())
        dump.push(Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value)));
    }
    return dump;
  });
}
