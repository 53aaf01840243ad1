import { eachLine, type SegmentIndex } from '@weir/shared/store/segments';
import { timeOf } from '../../rows/drafts/row-head';
import { textPattern } from './text-pattern';

/** A larger string lies outside V8's young heap, and costs full collections. */
const WINDOW_BYTES = 48 * 1024;

/** The filters that need a row's own bytes: its time and its text. */
export class LineFilter {
  private readonly since: string | undefined;
  private readonly until: string | undefined;
  private readonly pattern: RegExp | undefined;

  constructor({ since, until, grep }: { since?: string; until?: string; grep?: string }) {
    this.since = since && new Date(since).toISOString();
    this.until = until && new Date(until).toISOString();
    this.pattern = grep === undefined ? undefined : textPattern(grep);
  }

  /** False when the index alone shows that no row can pass. */
  mayPass({ times }: Pick<SegmentIndex, 'times'>): boolean {
    return !this.isTimed || (times !== undefined && this.overlaps(...times));
  }

  get passesAll(): boolean {
    return !this.isTimed && !this.pattern;
  }

  *passing(lines: Buffer): Generator<Buffer> {
    for (const line of this.pattern ? matchingLines(lines, this.pattern) : eachLine(lines)) {
      if (!this.isTimed || this.isInTime(line)) yield line;
    }
  }

  private get isTimed(): boolean {
    return this.since !== undefined || this.until !== undefined;
  }

  private isInTime(line: Buffer): boolean {
    const time = timeOf(line);
    return time !== null && this.overlaps(time, time);
  }

  private overlaps(first: string, last: string): boolean {
    return (
      (this.since === undefined || last >= this.since) && (this.until === undefined || first < this.until)
    );
  }
}

function* matchingLines(lines: Buffer, pattern: RegExp): Generator<Buffer> {
  for (let start = 0; start < lines.length;) {
    const end = lines.indexOf(0x0a, start + WINDOW_BYTES) + 1 || lines.length;
    yield* matchingInWindow(lines.subarray(start, end), pattern);
    start = end;
  }
}

function* matchingInWindow(lines: Buffer, pattern: RegExp): Generator<Buffer> {
  const text = lines.toString('latin1');
  for (let from = 0; ;) {
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    if (!match) return;
    from = text.indexOf('\n', match.index) + 1;
    yield lines.subarray(text.lastIndexOf('\n', match.index) + 1, from);
  }
}
