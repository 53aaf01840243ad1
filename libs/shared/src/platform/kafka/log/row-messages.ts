import type { KafkaMessage, Message } from 'kafkajs';
import type { LogEntry } from '../../row-log';
import type { Workspace } from '../../../contracts/workspace';
import type { Topic } from '../connection/topics';

/** Leaves room under a default broker's limit of 1,048,588 bytes. */
export const MAX_BODY_BYTES = 960_000;

const HOUR_MS = 3_600_000;
const MIB = 1024 * 1024;
const SEQ = /^[1-9]\d{0,14}$/;

/** Retention can be short: what has expired is read from the store. */
export function rowsTopic(prefix: string, workspace: Workspace): Topic {
  return {
    name: `${prefix}.rows.${workspace.name}`,
    partitions: workspace.partitions,
    config: {
      'retention.ms': 24 * HOUR_MS,
      'retention.bytes': 1024 * MIB,
      'segment.ms': HOUR_MS,
      'segment.bytes': 128 * MIB,
    },
  };
}

export function toMessage({ partition, seq, sessionKey, body }: LogEntry): Message {
  return { partition, key: sessionKey, headers: { seq: String(seq) }, value: body ?? Buffer.alloc(0) };
}

/** Undefined for a message that Weir did not write. */
export function toEntry(partition: number, { key, headers, value }: KafkaMessage): LogEntry | undefined {
  const seq = headers?.seq?.toString() ?? '';
  if (!key || !SEQ.test(seq)) return undefined;
  return {
    partition,
    seq: Number(seq),
    sessionKey: key.toString(),
    ...(value?.length ? { body: value } : {}),
  };
}

export function bytesOf({ body, sessionKey }: LogEntry): number {
  return (body?.length ?? 0) + Buffer.byteLength(sessionKey);
}
