import { pipeline, Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { codeOf, messageOf } from '@weir/shared/contracts/problems';
import { isEarlyZstdEnd, WindowTooLarge, zstdDecoder } from '@weir/shared/platform/zstd';

export type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>;

export interface Compression {
  name: string;
  /** How its first four bytes start, in hex. */
  magic: RegExp;
  /** How much to read at a time: little, because it can hold a great deal. */
  chunkBytes: number;
  /** With `mustBeWhole`, fails where the data stops early. Without, gives the text up to there. */
  expand(stored: Iterable<Buffer>, mustBeWhole: boolean): Chunks;
  isEarlyEnd(error: unknown): boolean;
}

const TEXT_CHUNK_BYTES = 256 * 1024;

export const COMPRESSIONS: readonly Compression[] = [
  {
    name: 'gzip',
    magic: /^1f8b/,
    chunkBytes: 64 * 1024,
    expand(stored, mustBeWhole) {
      const finishFlush = mustBeWhole ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
      const gunzip = createGunzip({ chunkSize: TEXT_CHUNK_BYTES, finishFlush });
      // An error destroys the last stream, which is how the reader learns of it.
      return pipeline(Readable.from(stored, { objectMode: false }), gunzip, () => undefined);
    },
    isEarlyEnd: (error) => codeOf(error) === 'Z_BUF_ERROR',
  },
  {
    name: 'zstd',
    // A frame, or the skippable frame that pzstd writes first.
    magic: /^(28b52ffd|5.2a4d18)/,
    chunkBytes: 1024,
    *expand(stored, mustBeWhole) {
      const output: Buffer[] = [];
      const decoder = zstdDecoder((data) => output.push(Buffer.from(data)));
      for (const chunk of stored) {
        decoder.push(chunk);
        yield* output.splice(0);
      }
      if (mustBeWhole) decoder.push(new Uint8Array(), true);
      yield* output;
    },
    isEarlyEnd: isEarlyZstdEnd,
  },
];

/**
 * Whether the data stops early, in which case the text before the cut is sound. Any other damage throws:
 * it may show only at the very end, and by then altered lines would have been stored.
 */
export async function isCutShort(compression: Compression, stored: Iterable<Buffer>): Promise<boolean> {
  try {
    for await (const chunk of compression.expand(stored, true)) void chunk;
    return false;
  } catch (error) {
    if (compression.isEarlyEnd(error)) return true;
    if ((error as NodeJS.ErrnoException).syscall || error instanceof WindowTooLarge) throw error;
    throw new Error(`its ${compression.name} data is damaged (${messageOf(error)})`, { cause: error });
  }
}
