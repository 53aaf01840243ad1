const FIRST_BYTES = 2 * 1024;
const SMALL_BYTES = 128 * 1024;
/** Holds a full segment, unless its last line is unusually long. */
const LARGE_BYTES = 1536 * 1024;

/** A segment's lines while they are gathered. */
export class LineBuffer {
  length = 0;
  private memory: Buffer = Buffer.alloc(0);

  /** Adds a row's line, and returns its size. */
  add(head: string, data: Buffer): number {
    const start = this.length;
    // No UTF-16 unit takes more than three bytes.
    this.reserve(start + 3 * head.length + data.length + 2);
    const { memory } = this;
    let end = start + memory.write(head, start);
    memory.set(data, end);
    end += data.length;
    memory[end++] = 0x7d;
    memory[end++] = 0x0a;
    this.length = end;
    return end - start;
  }

  /** Hands the lines over, so that their memory is freed once they are sealed. */
  take(): Buffer {
    const lines = this.memory.subarray(0, this.length);
    this.memory = Buffer.alloc(0);
    return lines;
  }

  private reserve(bytes: number): void {
    if (bytes <= this.memory.length) return;
    const usual = bytes > SMALL_BYTES ? LARGE_BYTES : Math.min(4 * this.length, SMALL_BYTES);
    const larger = Buffer.allocUnsafe(Math.max(bytes, FIRST_BYTES, usual));
    this.memory.copy(larger, 0, 0, this.length);
    this.memory = larger;
  }
}
