import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin } from 'kafkajs';
import { ErasureCleanup } from '../erasure-cleanup';
import { messageOf, Problem } from '../../contracts/problems';
import type { Workspace } from '../../contracts/workspace';
import { KafkaConnection } from './connection/connection';
import { onceReady } from './connection/readiness';
import type { KafkaSettings } from './kafka-settings';
import { rowsTopic } from './log/row-messages';
import { inTopic, outTopic } from './rows/customer-topics';

/** Time for a question in flight to be read. One that takes longer is lost, like any that times out. */
const IN_FLIGHT_MS = 750;
/** Longer than the ingress takes to learn that a workspace has gone. Until then it recreates the topic. */
const SETTLE_MS = 1500;
const MAX_DELETIONS = 10;

export class KafkaCleanup extends ErasureCleanup {
  constructor(private readonly settings: KafkaSettings) {
    super();
  }

  /** Questions name paths and sessions, and all workspaces share their topics. */
  purge(): Promise<void> {
    return this.withAdmin(async (admin) => {
      const topics = (await admin.listTopics()).filter((name) =>
        name.startsWith(`${this.settings.prefix}.ask.`),
      );
      const ends = await Promise.all(topics.map((topic) => onceReady(() => admin.fetchTopicOffsets(topic))));
      await sleep(IN_FLIGHT_MS);
      for (const [at, topic] of topics.entries()) {
        const partitions = ends[at]!.filter(({ low, high }) => low !== high);
        if (partitions.length > 0) await admin.deleteTopicRecords({ topic, partitions });
      }
    });
  }

  removeTopics(workspace: Workspace): Promise<void> {
    const { prefix } = this.settings;
    const names = [rowsTopic(prefix, workspace).name, inTopic(prefix, workspace).name];
    const isOwn = (topic: string): boolean =>
      names.includes(topic) || topic.startsWith(outTopic(prefix, workspace, '').name);
    return this.withAdmin(async (admin) => {
      for (let deletions = 0; deletions < MAX_DELETIONS; deletions++) {
        await sleep(SETTLE_MS);
        const topics = (await admin.listTopics()).filter(isOwn);
        if (topics.length === 0) return;
        await admin.deleteTopics({ topics });
      }
      throw new Error('a client keeps creating the topics again.');
    });
  }

  private async withAdmin(work: (admin: Admin) => Promise<void>): Promise<void> {
    try {
      await new KafkaConnection(this.settings).withAdmin(work);
    } catch (error) {
      throw new Problem(503, 'kafka-unavailable', `Kafka did not delete what it holds: ${messageOf(error)}`);
    }
  }
}
