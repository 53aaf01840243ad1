/** kafkajs reads every topic's metadata to create one or to join a group, so leftovers would slow each later spec. */
export async function deleteTopics(brokers: string[], prefix: string) {
  const { Kafka, logLevel } = await import('kafkajs');
  await import('../../libs/shared/src/platform/kafka/connection/idle-fix');
  await import('../../libs/shared/src/platform/kafka/connection/metadata-fix');
  const admin = new Kafka({ brokers, logLevel: logLevel.NOTHING }).admin();
  await admin.connect();
  try {
    const topics = (await admin.listTopics()).filter((topic) => topic.startsWith(`${prefix}.`));
    await admin.deleteTopics({ topics, timeout: 60_000 });
  } finally {
    await admin.disconnect();
  }
}
