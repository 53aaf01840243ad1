const FIRST_BYTES = 2 * 1024;
const SMALL_BYTES = 128 * 1024;
/** Holds a full segment, unless its last line is unusually long. */
const SLAB_BYTES = 1536 * 1024;
const MAX_SPARE_SLABS = 16;

/** Fresh memory costs a page fault every 4 KiB, and enough of it starts a full garbage collection. */
const spareSlabs: Buffer[] = [];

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

  /** The lines last only until `use` has settled. */
  async consume<Result>(use: (lines: Buffer) => Promise<Result>): Promise<Result> {
    const result = await use(this.memory.subarray(0, this.length));
    this.replaceMemory(Buffer.alloc(0));
    return result;
  }

  private reserve(bytes: number): void {
    if (bytes <= this.memory.length) return;
    const larger =
      bytes > SMALL_BYTES && bytes <= SLAB_BYTES
        ? (spareSlabs.pop() ?? Buffer.allocUnsafe(SLAB_BYTES))
        : Buffer.allocUnsafe(Math.max(bytes, FIRST_BYTES, Math.min(4 * this.length, SMALL_BYTES)));
    this.memory.copy(larger, 0, 0, this.length);
    this.replaceMemory(larger);
  }

  private replaceMemory(next: Buffer): void {
    if (this.memory.length === SLAB_BYTES && spareSlabs.length < MAX_SPARE_SLABS)
      spareSlabs.push(this.memory);
    this.memory = next;
  }
}
