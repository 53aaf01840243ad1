import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { type Chunks, type Compression, COMPRESSIONS, isCutShort } from './compression';
import type { FoundFile } from './found';

const CHUNK_BYTES = 256 * 1024;
export const IDLE_MS = 10 * 60 * 1000;
/** Further than a file server's clock, or a drive that was written in another time zone, is ahead. */
const WRONG_DATE_MS = 26 * 3_600_000;

/** A thread reads one file at a time. */
const textChunk = Buffer.allocUnsafe(CHUNK_BYTES);

/** A date far ahead came from a wrong clock. Any write since would have replaced it, so it counts as long ago. */
export function msSinceChange(modifiedMs: number): number {
  const ms = Date.now() - modifiedMs;
  return ms < -WRONG_DATE_MS ? Infinity : ms;
}

/** Changes whenever the file does. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

/** Unlike those of earlier versions, so that each transcript is read again once, for what they passed over. */
export function transcriptStamp(stamp: string): string {
  return `2:${stamp}`;
}

export function foundFile(path: string, stats: Stats, isNamed: boolean): FoundFile {
  const { size: bytes, birthtimeMs: createdMs, mtimeMs: changedMs } = stats;
  return { path, isNamed, stamp: stampOf(stats), bytes, createdMs, changedMs };
}

/** A file as it stood when it was opened: what is appended later is left for the next import. */
export class OpenFile {
  readonly stats: Stats;
  /** How far the latest reading has come, in bytes on disk. */
  position = 0;
  /** Its compressed data stops early. */
  isCutShort = false;
  private isClosed = false;
  private readonly fd: number;
  private readonly compression: Compression | undefined;

  constructor(readonly path: string) {
    // Non-blocking, in case a pipe has taken the file's place.
    this.fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      this.stats = fstatSync(this.fd);
      const start = this.read(0, 4).toString('hex');
      this.compression = COMPRESSIONS.find(({ magic }) => magic.test(start));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get stamp(): string {
    return transcriptStamp(stampOf(this.stats));
  }

  get isCompressed(): boolean {
    return this.compression !== undefined;
  }

  /** Nothing has been written for so long that an unfinished line or a missing cwd is final. */
  get isIdle(): boolean {
    return msSinceChange(this.stats.mtimeMs) >= IDLE_MS;
  }

  /** Comes before any reading of text. Throws if compressed data is damaged. */
  async verify(): Promise<void> {
    const { compression } = this;
    if (compression) this.isCutShort = await isCutShort(compression, this.stored(0, compression.chunkBytes));
  }

  /** The file's text, in chunks that last until the next is asked for. Only a plain file can be read from the middle. */
  chunks(start = 0, chunkBytes = CHUNK_BYTES): Chunks {
    const { compression } = this;
    if (!compression) return this.stored(start, chunkBytes, textChunk);
    return compression.expand(this.stored(0, compression.chunkBytes), !this.isCutShort);
  }

  read(start: number, bytes: number, into?: Buffer): Buffer {
    const length = Math.max(0, Math.min(bytes, this.stats.size - start));
    const chunk = into ?? Buffer.allocUnsafe(length);
    return chunk.subarray(0, readSync(this.fd, chunk, 0, length, start));
  }

  close(): void {
    this.isClosed = true;
    closeSync(this.fd);
  }

  private *stored(start: number, chunkBytes: number, into?: Buffer): Generator<Buffer> {
    // A stream may read ahead after its reader has left, when the descriptor is another file's.
    for (let at = start; at < this.stats.size && !this.isClosed;) {
      const chunk = this.read(at, chunkBytes, into);
      if (chunk.length === 0) return;
      this.position = at += chunk.length;
      yield chunk;
    }
  }
}
