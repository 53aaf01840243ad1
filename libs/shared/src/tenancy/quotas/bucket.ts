import { BURST_SECONDS, overRate, overSize, type QuotaExceeded } from './limits';

const MAX_CREDIT_BYTES = 1_000_000;
const CREDIT_SECONDS = 0.1;
/** The share of free space given as credit. Small, since stored rows grow and other replicas hold credit too. */
const CREDIT_OF_ROOM = 1 / 32;

export interface QuotaRequest {
  bytes: number;
  /** False for what only finishes something, such as the end of a run. */
  needsRoom: boolean;
}

export interface BucketState {
  rate: number;
  size: number;
  storedBytes: number;
  /** The bytes that were in the bucket `idleSeconds` ago. */
  level: number;
  idleSeconds: number;
}

export interface Draw {
  level: number;
  /** One for each request. */
  refusals: (QuotaExceeded | undefined)[];
  /** Bytes that the replica may admit without asking again. */
  credit: number;
}

/**
 * A leaky bucket that may be overdrawn: while there is any allowance, a request of any size is let in, and
 * later ones wait until it is paid off. `credit` is the replica's, and negative for bytes that it owes.
 */
export function draw(bucket: BucketState, credit: number, requests: QuotaRequest[]): Draw {
  const { rate, size } = bucket;
  const capacity = rate * BURST_SECONDS;
  const drained = rate === Infinity ? 0 : bucket.level - rate * Math.max(bucket.idleSeconds, 0);
  let level = Math.max(Math.max(drained, 0) - credit, 0);
  let room = size - bucket.storedBytes;

  const refusals = requests.map(({ bytes, needsRoom }) => {
    if (needsRoom && bucket.storedBytes >= size) return overSize(size);
    if (level >= capacity) return overRate(rate, (level - capacity) / rate);
    level += bytes;
    room -= bytes;
    return undefined;
  });
  const spare = Math.min(MAX_CREDIT_BYTES, rate * CREDIT_SECONDS, capacity - level, room * CREDIT_OF_ROOM);
  const granted = Math.max(Math.floor(spare), 0);
  return { level: rate === Infinity ? 0 : level + granted, refusals, credit: granted };
}
