import type { KafkaMessage } from 'kafkajs';
// @ts-expect-error kafkajs has no types for its internals.
import UntypedDecoder from 'kafkajs/src/protocol/decoder';
// @ts-expect-error As above.
import untypedDecodeBatch from 'kafkajs/src/protocol/recordBatch/v0/decoder';
// @ts-expect-error As above.
import fetchResponse from 'kafkajs/src/protocol/requests/fetch/v11/response';
import { type AbortedTransaction, AbortedTransactions } from './aborted-transactions';
import { registerCodecs } from './codecs';

// kafkajs 2.2.4 fails a whole fetch, with every topic in it, for one batch that it cannot decode, and it
// cannot decode one of over about 120,000 messages. This reads the same reply, and confines the failure.

export type FetchedMessage = KafkaMessage & { unreadable?: string };

interface Decoder {
  readInt16(): number;
  readInt32(): number;
  readInt64(): { toString(): string };
  readString(): string;
  readBytes(): Buffer | null;
  readArray<T>(read: () => T): T[];
  readArrayAsync<T>(read: () => Promise<T>): Promise<T[]>;
}

const Decoder = UntypedDecoder as new (bytes: Buffer) => Decoder;
const decodeBatch = untypedDecodeBatch as (decoder: Decoder) => Promise<{ records: FetchedMessage[] }>;

/** Places in the header of a record batch. */
const AT = {
  length: 8,
  afterLength: 12,
  attributes: 21,
  lastOffsetDelta: 23,
  maxTimestamp: 35,
  producerId: 43,
  count: 57,
  records: 61,
};
const IN_TRANSACTION = 0x10;
const MARKER = 0x20;
const MAX_BATCH_MESSAGES = 500_000;
/** The most to decode for one partition in one fetch. Later batches are fetched again. */
const ENOUGH = { bytes: 8 * 1024 * 1024, messages: 20_000 };

registerCodecs();
(fetchResponse as { decode: unknown }).decode = async (reply: Buffer): Promise<object> => {
  const decoder = new Decoder(reply);
  const int64 = (): string => decoder.readInt64().toString();
  const partition = async (): Promise<object> => {
    const head = {
      partition: decoder.readInt32(),
      errorCode: decoder.readInt16(),
      highWatermark: int64(),
      lastStableOffset: int64(),
      lastStartOffset: int64(),
    };
    const aborted = decoder.readArray(() => ({ producerId: int64(), firstOffset: int64() }));
    const preferredReadReplica = decoder.readInt32();
    const messages = await decodeBatches(decoder.readBytes() ?? Buffer.alloc(0), aborted);
    return { ...head, preferredReadReplica, messages };
  };
  return {
    throttleTime: 0,
    clientSideThrottleTime: decoder.readInt32(),
    errorCode: decoder.readInt16(),
    sessionId: decoder.readInt32(),
    responses: await decoder.readArrayAsync(async () => ({
      topicName: decoder.readString(),
      partitions: await decoder.readArrayAsync(partition),
    })),
  };
};

export async function decodeBatches(
  batches: Buffer,
  listed: AbortedTransaction[] = [],
): Promise<FetchedMessage[]> {
  const aborted = new AbortedTransactions(listed);
  const messages: FetchedMessage[] = [];
  let bytes = 0;
  for (let rest = batches; rest.length >= AT.records;) {
    const end = AT.afterLength + rest.readUInt32BE(AT.length);
    // The broker cuts the last batch short at the fetch's size limit.
    if (end > rest.length || bytes >= ENOUGH.bytes || messages.length >= ENOUGH.messages) break;
    for (const message of await messagesOf(rest.subarray(0, end), aborted)) {
      messages.push(message);
      bytes += message.value?.length ?? 0;
    }
    rest = rest.subarray(end);
  }
  return messages;
}

async function messagesOf(batch: Buffer, aborted: AbortedTransactions): Promise<FetchedMessage[]> {
  const count = batch.readInt32BE(AT.count);
  // Compaction can leave a batch empty.
  if (isAborted(batch, aborted) || count === 0) return [standIn(batch, { isControlRecord: true })];
  const unreadable = (fault: string): FetchedMessage[] => [
    standIn(batch, { unreadable: `The batch of ${count} messages is ${fault}.` }),
  ];
  if (count > MAX_BATCH_MESSAGES) return unreadable(`over the limit of ${MAX_BATCH_MESSAGES}`);
  try {
    return (await decodeBatch(new Decoder(batch))).records;
  } catch {
    return unreadable('damaged, or too large once it is expanded');
  }
}

function isAborted(batch: Buffer, aborted: AbortedTransactions): boolean {
  const attributes = batch.readInt16BE(AT.attributes);
  if (!(attributes & IN_TRANSACTION)) return false;
  const producerId = String(batch.readBigInt64BE(AT.producerId));
  return aborted.covers({ producerId, lastOffset: lastOffsetOf(batch), isMarker: !!(attributes & MARKER) });
}

function lastOffsetOf(batch: Buffer): number {
  return Number(batch.readBigInt64BE(0)) + batch.readInt32BE(AT.lastOffsetDelta);
}

/** One message for a whole batch. kafkajs moves past a control record, and hands it to nobody. */
function standIn(batch: Buffer, kind: { unreadable: string } | { isControlRecord: true }): FetchedMessage {
  const timestamp = String(batch.readBigInt64BE(AT.maxTimestamp));
  const blank = { key: null, value: null, attributes: 0, headers: {} };
  return { ...blank, offset: String(lastOffsetOf(batch)), timestamp, ...kind };
}
