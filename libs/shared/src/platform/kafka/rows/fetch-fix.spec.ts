import { gzipSync } from 'node:zlib';
import { CompressionTypes } from 'kafkajs';
import Record from 'kafkajs/src/protocol/recordBatch/record/v0';
import { compress } from 'snappyjs';
import { zstdFrame } from '../../zstd/zstd.fixture';
import { MAX_BATCH_BYTES } from './customer-topics';
import { decodeBatches } from './fetch-fix';

const recordOf = (value) => Record({ offsetDelta: 0, timestampDelta: 0, key: null, value }).buffer;

function batchOf(offset, count, body, compression = CompressionTypes.None) {
  const header = Buffer.alloc(61);
  header.writeBigInt64BE(BigInt(offset));
  header.writeInt32BE(49 + body.length, 8);
  header.writeInt16BE(compression, 21);
  header.writeInt32BE(count - 1, 23);
  header.writeInt32BE(count, 57);
  return Buffer.concat([header, body]);
}

const decoded = async (...batches) =>
  (await decodeBatches(Buffer.concat(batches))).map(({ offset, value, unreadable }) => [
    offset,
    unreadable ?? String(value),
  ]);

it.each([
  ['damaged', () => batchOf(0, 3, Buffer.from('not gzip'), CompressionTypes.GZIP)],
  [
    'too large',
    () =>
      batchOf(2, 1, gzipSync(recordOf(Buffer.alloc(MAX_BATCH_BYTES)), { level: 1 }), CompressionTypes.GZIP),
  ],
  ['too large', () => batchOf(2, 1, zstdFrame(24, Array(200_000).fill('x')), CompressionTypes.ZSTD)],
])('stands in for a batch that is %s, and reads on', async (words, bad) => {
  expect(await decoded(bad(), batchOf(3, 1, recordOf('next')))).toEqual([
    ['2', expect.stringContaining(words)],
    ['3', 'next'],
  ]);
});

it('leaves a batch that was cut short for the next fetch', async () => {
  const second = batchOf(1, 1, recordOf('second')).subarray(0, -1);
  expect(await decoded(batchOf(0, 1, recordOf('first')), second)).toEqual([['0', 'first']]);
});

it('reads a batch of 150,000 messages, and leaves the next for later', async () => {
  const many = batchOf(0, 150_000, Buffer.concat(Array(150_000).fill(recordOf('x'))));
  expect((await decodeBatches(Buffer.concat([many, many]))).length).toBe(150_000);
});

it("reads Snappy in Java's framing", async () => {
  const record = recordOf('in two blocks');
  const blocks = [record.subarray(0, 5), record.subarray(5)].map((part) => compress(part));
  const header = Buffer.from('\x82SNAPPY\0\0\0\0\x01\0\0\0\x01', 'latin1');
  const body = Buffer.concat([
    header,
    ...blocks.flatMap((block) => [Buffer.from([0, 0, 0, block.length]), block]),
  ]);
  expect(await decoded(batchOf(0, 1, body, CompressionTypes.Snappy))).toEqual([['0', 'in two blocks']]);
});

it('gives kafkajs an offset to move past for a batch that compaction has emptied', async () => {
  expect(await decodeBatches(batchOf(8, 0, Buffer.alloc(0)))).toMatchObject([
    { offset: '7', isControlRecord: true },
  ]);
});
