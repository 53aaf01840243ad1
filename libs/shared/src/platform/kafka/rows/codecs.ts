import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { CompressionCodecs, CompressionTypes } from 'kafkajs';
import * as lz4 from 'lz4js';
import * as snappy from 'snappyjs';
import { zstdDecoder } from '../../zstd';
import { MAX_BATCH_BYTES } from './customer-topics';

/** Java's clients wrap Snappy blocks in this framing. Others send one bare block. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
/** The largest LZ4 block, by which the library's estimate can be over. */
const LZ4_BLOCK_BYTES = 4 * 1024 * 1024;
/** Each zstd block costs as much as its window. This allows the largest batch with a window of 8 MiB. */
const MAX_ZSTD_WORK_BYTES = 8 * 1024 ** 3;

type Expand = (compressed: Buffer) => Buffer | Promise<Buffer>;

// Each stops at the size of the largest batch, because a small input can stand for gigabytes.
const EXPANDERS: [CompressionTypes, Expand][] = [
  [CompressionTypes.GZIP, (input) => promisify(gunzip)(input, { maxOutputLength: MAX_BATCH_BYTES })],
  [CompressionTypes.Snappy, expandSnappy],
  [CompressionTypes.LZ4, expandLz4],
  [CompressionTypes.ZSTD, expandZstd],
];

/** Adds the codecs that kafkajs lacks: it reads only gzip. Its gzip compression is kept. */
export function registerCodecs(): void {
  const gzip = CompressionCodecs[CompressionTypes.GZIP]() as object;
  for (const [type, decompress] of EXPANDERS) {
    const codec = { ...(type === CompressionTypes.GZIP && gzip), decompress };
    Object.assign(CompressionCodecs, { [type]: () => codec });
  }
}

function expandSnappy(input: Buffer): Buffer {
  if (!input.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC))
    return asBuffer(snappy.uncompress(input, MAX_BATCH_BYTES));
  const blocks: Buffer[] = [];
  for (let at = XERIAL_HEADER_BYTES, room = MAX_BATCH_BYTES; at < input.length;) {
    const end = at + 4 + input.readUInt32BE(at);
    const block = snappy.uncompress(input.subarray(at + 4, end), room);
    blocks.push(block);
    room -= block.length;
    at = end;
  }
  return Buffer.concat(blocks);
}

function expandLz4(input: Buffer): Buffer {
  // Its published type leaves out the result.
  const bound = lz4.decompressBound(input) as unknown as number;
  if (bound > MAX_BATCH_BYTES + LZ4_BLOCK_BYTES) throw new RangeError('The batch is too large.');
  return asBuffer(lz4.decompress(input, bound));
}

function expandZstd(input: Buffer): Buffer {
  const parts: Uint8Array[] = [];
  let bytes = 0;
  let workBytes = 0;
  const stream = zstdDecoder((part, windowBytes) => {
    bytes += part.length;
    workBytes += windowBytes;
    if (bytes > MAX_BATCH_BYTES || workBytes > MAX_ZSTD_WORK_BYTES)
      throw new RangeError('The batch is too large.');
    parts.push(part);
  });
  stream.push(input, true);
  return Buffer.concat(parts);
}

function asBuffer({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length);
}
