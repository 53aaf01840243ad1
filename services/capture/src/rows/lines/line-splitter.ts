const MIB = 1024 * 1024;
export const MAX_LINE_BYTES = 64 * MIB;
/** A row of Weir's own format wraps a line of the greatest size. */
export const MAX_HELD_BYTES = MAX_LINE_BYTES + MIB;
/** Of each end of an oversized line. */
const SAMPLE_BYTES = 64 * 1024;

const LF = 0x0a;
const CR = 0x0d;

export interface Line {
  /** From 1, counting blank lines. */
  number: number;
  /** Without its byte order mark and line end. Of an oversized line, only its two ends. */
  bytes: Buffer;
  isOversized: boolean;
  /** A line feed followed it, so it cannot grow. */
  isTerminated: boolean;
}

/** Cuts bytes into non-blank lines, at line feeds only, and holds no more than one line of the greatest size. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private heldBytes = 0;

  constructor(private linesBefore = 0) {}

  /** How many line feeds have passed. */
  get count(): number {
    return this.linesBefore;
  }

  /** How many bytes have come since the last line feed. */
  get unfinishedBytes(): number {
    return this.heldBytes;
  }

  /** The unfinished line is past the limit already. */
  get isOverflowing(): boolean {
    return this.heldBytes > MAX_HELD_BYTES;
  }

  /** The lines point into `chunk`, which may be reused once they have been dealt with. */
  push(chunk: Buffer): Line[] {
    const lines: Line[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LF); end !== -1; end = chunk.indexOf(LF, start)) {
      this.hold(chunk.subarray(start, end));
      const line = this.held(true);
      if (line) lines.push(line);
      this.parts = [];
      this.heldBytes = 0;
      this.linesBefore++;
      start = end + 1;
    }
    if (start < chunk.length) this.hold(Buffer.from(chunk.subarray(start)));
    return lines;
  }

  /** The last line, if no line feed follows it. */
  end(): Line[] {
    const line = this.held(false);
    return line ? [line] : [];
  }

  private hold(part: Buffer): void {
    this.parts.push(part);
    this.heldBytes += part.length;
    if (this.isOverflowing) this.parts = [endsOf(Buffer.concat(this.parts))];
  }

  private held(isTerminated: boolean): Line | undefined {
    let bytes = this.parts.length === 1 ? this.parts[0]! : Buffer.concat(this.parts);
    // On any line, because files get joined together.
    if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) bytes = bytes.subarray(3);
    while (bytes[bytes.length - 1] === CR) bytes = bytes.subarray(0, -1);
    const isOversized = this.isOverflowing;
    if (!isOversized && bytes.every((byte) => byte === 0x20 || byte === 0x09 || byte === CR))
      return undefined;
    return { number: this.linesBefore + 1, bytes, isOversized, isTerminated };
  }
}

/** A copy of both ends of a long line: all that is worth searching for what it was about. */
export function endsOf(bytes: Buffer): Buffer {
  if (bytes.length <= 2 * SAMPLE_BYTES) return bytes;
  return Buffer.concat([bytes.subarray(0, SAMPLE_BYTES), bytes.subarray(-SAMPLE_BYTES)]);
}
