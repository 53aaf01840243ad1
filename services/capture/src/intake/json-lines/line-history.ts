import { createHash } from 'node:crypto';
import type { Line } from '../../rows/lines/line-splitter';
import { DigestTable } from '../../rows/drafts/digest-table';
import { lineHash, type LineIdentity } from '../../rows/drafts/row-id';

/** The non-blank lines of a file so far, as hashes: enough to number repeats and to notice a rewrite. */
export class LineHistory {
  lines = 0;
  hasParts: true | undefined;
  private readonly repeats = new DigestTable(24);
  private readonly chain = createHash('sha256');
  /** Hashes not yet fed to the chain, which is quicker to feed in bulk. */
  private unchained = '';

  add(line: Line): LineIdentity {
    const hash = lineHash(line.bytes);
    const repeat = this.repeats.count(hash);
    if (++this.lines % 1024 === 0) this.feedChain();
    this.unchained += hash;
    return { hash, repeat, ordinal: this.lines };
  }

  /** Leaves the latest line out of the count and the digest. No line may follow. */
  takeBack({ hash }: LineIdentity): void {
    this.lines--;
    this.unchained = this.unchained.slice(0, -hash.length);
  }

  digest(): string {
    this.feedChain();
    return this.chain.copy().digest('base64');
  }

  /** For a record of the latest line, which holds several. It is named as if it had a line of its own. */
  addPart(part: Line, fraction: number): LineIdentity {
    const hash = lineHash(part.bytes);
    this.hasParts = true;
    return { hash, repeat: this.repeats.count(hash), ordinal: this.lines + fraction };
  }

  private feedChain(): void {
    this.chain.update(this.unchained);
    this.unchained = '';
  }
}
