import { Decompress, ZstdErrorCode } from 'fzstd';

/** The `zstd` command's own default limit. */
const MAX_WINDOW_BYTES = 128 * 1024 * 1024;

export class WindowTooLarge extends RangeError {
  constructor() {
    super('its zstd window is over the limit of 128 MiB. Compress it without --long');
  }
}

/** A few bytes can ask for a window of 2 GB, and the library moves all of it for each block. */
export function zstdDecoder(take: (block: Uint8Array, windowBytes: number) => void): Decompress {
  const decoder: Decompress = new Decompress((block) => {
    // The current frame is private to the library, so tests pin this access.
    const windowBytes = (decoder as unknown as { s?: { e?: number } }).s?.e ?? 0;
    if (windowBytes > MAX_WINDOW_BYTES) throw new WindowTooLarge();
    take(block, windowBytes);
  });
  return decoder;
}

export function isEarlyZstdEnd(error: unknown): boolean {
  return (error as { code?: unknown }).code === ZstdErrorCode.UnexpectedEOF;
}
