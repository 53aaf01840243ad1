import type { Workspace } from '../../../contracts/workspace';
import type { Topic } from '../connection/topics';

const MIB = 1024 * 1024;
const HOUR_MS = 3_600_000;

/** Fits a 64 MiB line with its row's other members, and is under a default broker's 100 MiB for a request. */
export const MAX_BATCH_BYTES = 80 * MIB;

const CONFIG = {
  'retention.ms': 7 * 24 * HOUR_MS,
  'retention.bytes': 4096 * MIB,
  'segment.ms': 6 * HOUR_MS,
  'segment.bytes': 256 * MIB,
  'max.message.bytes': MAX_BATCH_BYTES,
};

export function outTopic(prefix: string, workspace: Workspace, name: string): Topic {
  return customerTopic(`${prefix}.out.${workspace.name}.${name}`, workspace, CONFIG);
}

export function inTopic(prefix: string, workspace: Workspace): Topic {
  return customerTopic(`${prefix}.in.${workspace.name}`, workspace, {
    ...CONFIG,
    // A producer's own clock could have its rows expire before they are read.
    'message.timestamp.type': 'LogAppendTime',
    // The broker then expands each batch, and tells the producer if that is too large.
    'compression.type': 'uncompressed',
  });
}

function customerTopic(name: string, { partitions }: Workspace, config: Topic['config']): Topic {
  // An operator, or a client on a broker that creates topics on demand, may have made it first.
  return { name, partitions, fewestPartitions: 1, config };
}
