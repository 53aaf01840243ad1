import { createHash } from 'node:crypto';
import { Problem } from '@weir/shared/contracts/problems';

const NEWLINE = 0x0a;

/** Hands on each line of a reply once, also when the reply breaks off and is asked for again. */
export class ResumableLines {
  private bytesGiven = 0;
  private readonly given = createHash('sha256');

  /** Yields blocks of whole lines, starting after those that earlier bodies gave. */
  async *read(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let partial: Buffer[] = [];
    for await (const chunk of this.afterGiven(body)) {
      const end = chunk.lastIndexOf(NEWLINE) + 1;
      if (end > 0) {
        yield this.give([...partial, chunk.subarray(0, end)]);
        partial = [];
      }
      if (end < chunk.length) partial.push(chunk.subarray(end));
    }
    if (partial.length > 0) yield this.give([...partial, Buffer.of(NEWLINE)]);
  }

  private give(parts: Buffer[]): Buffer {
    const block = Buffer.concat(parts);
    this.given.update(block);
    this.bytesGiven += block.length;
    return block;
  }

  private async *afterGiven(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const repeated = createHash('sha256');
    let bytesToSkip = this.bytesGiven;
    for await (const chunk of body) {
      const skipped = chunk.subarray(0, bytesToSkip);
      repeated.update(skipped);
      bytesToSkip -= skipped.length;
      const hasCaughtUp = skipped.length > 0 && bytesToSkip === 0;
      if (hasCaughtUp && !repeated.copy().digest().equals(this.given.copy().digest())) throw changed();
      yield chunk.subarray(skipped.length);
    }
    if (bytesToSkip > 0) throw changed();
  }
}

function changed(): Problem {
  const message =
    'The reply broke off and the rows have changed since, so the output is incomplete. Try again.';
  return new Problem(503, 'reply-interrupted', message);
}
