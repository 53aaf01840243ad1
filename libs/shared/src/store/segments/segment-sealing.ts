import { promisify } from 'node:util';
import {
  brotliCompress,
  brotliCompressSync,
  brotliDecompress,
  brotliDecompressSync,
  constants,
} from 'node:zlib';
import { correctSeal, seal, unseal } from '../../platform/sealing';
import { DamagedSegment, isSoundIndex, ROWS_VERSION, type SegmentIndex } from './segment-index';

const compress = promisify(brotliCompress);
const decompress = promisify(brotliDecompress);

// Each seal names its encoding, so that a future encoding cannot be mistaken for this one.
const BODY = 'rows/brotli';
const INDEX = 'index/json';

/** Below this, a trip to the thread pool costs more than the work. */
const SMALL_BYTES = 96 * 1024;

/** Rows sealed under a key of their own. */
export interface SealedRows {
  index: SegmentIndex;
  rows: number;
  bytes: number;
  key: Uint8Array;
  body: Uint8Array;
  /** A summary of what the rows say about tokens. */
  usage?: Uint8Array;
}

/** An output buffer that fits the whole result makes it one trip to the thread pool. */
function fitting(bytes: number): number {
  return Math.ceil(bytes) + 1024;
}

export async function sealBody(key: Uint8Array, lines: Buffer): Promise<Buffer> {
  // Quality 1 looks back no further than this window, and a larger one only costs the decoder memory.
  const params = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 18 };
  const options = { params, chunkSize: fitting(lines.length / 2) };
  return seal(key, await (lines.length < SMALL_BYTES ? brotliCompressSync : compress)(lines, options), BODY);
}

export async function openBody(key: Uint8Array, body: Uint8Array, bytes: number): Promise<Buffer> {
  const lines = await (bytes < SMALL_BYTES ? brotliDecompressSync : decompress)(unseal(key, body, BODY), {
    chunkSize: fitting(bytes),
    maxOutputLength: fitting(bytes),
  });
  if (lines.length !== bytes) throw new DamagedSegment();
  return lines;
}

export function sealIndex(key: Uint8Array, index: SegmentIndex): Buffer {
  return seal(key, Buffer.from(JSON.stringify({ version: ROWS_VERSION, ...index })), INDEX);
}

export function openIndex(key: Uint8Array, sealed: Uint8Array): SegmentIndex {
  const index = JSON.parse(unseal(key, sealed, INDEX).toString()) as SegmentIndex;
  if (!isSoundIndex(index)) throw new DamagedSegment();
  index.version ??= 0;
  return index;
}

export function correctBody(key: Uint8Array, body: Buffer): Buffer | undefined {
  return correctSeal(key, body, BODY);
}

export function correctIndex(key: Uint8Array, sealed: Buffer): Buffer | undefined {
  return correctSeal(key, sealed, INDEX);
}
