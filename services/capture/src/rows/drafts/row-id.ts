import { hash } from 'node:crypto';
import type { ParsedLine } from '../lines/parse-line';

/** Which line of a file this is, in terms that survive a move, compression or the loss of other lines. */
export interface LineIdentity {
  hash: string;
  /** How many identical lines came before it in the file. */
  repeat: number;
  /** Its place among the file's non-blank lines. */
  ordinal: number;
}

export function lineHash(bytes: Buffer): string {
  return hash('sha256', bytes).slice(0, 24);
}

/** Names the rows of files. Ids depend on content alone, so every Weir gives a line the same one. */
export class RowIds {
  private last = { source: '', session: '', suffix: '' };

  of(source: string, session: string, line: LineIdentity, parsed: ParsedLine): { id: string; key: string } {
    const key =
      line.hash +
      (line.repeat === 0 ? this.firstSuffix(source, session) : suffix(source, session, line.repeat));
    // A hash of the original would confirm a guess at its secret, so that one stays sealed in the store.
    const id = parsed.isRedacted ? lineHash(parsed.bytes) + suffix(source, session, -line.ordinal) : key;
    return { id, key };
  }

  private firstSuffix(source: string, session: string): string {
    if (this.last.source !== source || this.last.session !== session) {
      this.last = { source, session, suffix: suffix(source, session, 0) };
    }
    return this.last.suffix;
  }
}

/** `count` is the line's repeat, or for a redacted row's id its negated place. */
export function rowName(hash: string, source: string, session: string, count: number): string {
  return hash + suffix(source, session, count);
}

/** Whether a row's id is a hash of its data, or of a line in Weir's own format that had no id. */
export function isContentId(id: string, source: string, session: string, data: Buffer): boolean {
  return id.startsWith(lineHash(data)) || id.endsWith(suffix(source, session, 0));
}

function suffix(source: string, session: string, count: number): string {
  return hash('sha256', JSON.stringify([source, session, count])).slice(0, 16);
}
