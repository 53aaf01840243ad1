import { setTimeout as sleep } from 'node:timers/promises';
import type { KafkaConnection } from './connection';
import { dismissPredecessors } from './predecessors';

const POLL_MS = 50;
const PATIENCE_MS = 10_000;

/** The errors that a broker gives briefly after it has started, or after a topic was created. */
const NOT_READY = [
  'UNKNOWN_TOPIC_OR_PARTITION',
  'LEADER_NOT_AVAILABLE',
  'NOT_LEADER_FOR_PARTITION',
  'OFFSET_NOT_AVAILABLE',
  'GROUP_LOAD_IN_PROGRESS',
  'GROUP_COORDINATOR_NOT_AVAILABLE',
  'NOT_COORDINATOR_FOR_GROUP',
];

/** The protocol error behind a kafkajs error, however often its retries have wrapped it. */
export function errorTypeOf(error: unknown): string {
  const { type, cause } = error as { type?: string; cause?: unknown };
  return type ?? (cause ? errorTypeOf(cause) : '');
}

export async function onceReady<T>(request: () => Promise<T>): Promise<T> {
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(POLL_MS)) {
    try {
      return await request();
    } catch (error) {
      if (performance.now() > deadline || !NOT_READY.includes(errorTypeOf(error))) throw error;
    }
  }
}

/** kafkajs crashes a consumer that joins while its coordinator is still loading. */
export async function untilJoinable(connection: KafkaConnection, group: string): Promise<void> {
  const { groups } = await connection.withAdmin((admin) => onceReady(() => admin.describeGroups([group])));
  await dismissPredecessors(connection, group, groups[0]?.members ?? []);
  connection.ended.throwIfAborted();
}
