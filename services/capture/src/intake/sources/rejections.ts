import type { Rejection } from '@weir/shared/contracts/api';

/** Past this many in one file, a list would only fill memory. */
export const MAX_LISTED = 10_000;

/** One file's rejected lines. */
export class Rejections {
  private readonly listed: Rejection[] = [];
  private count = 0;
  private firstUnlisted = 0;
  private latest = 0;

  constructor(private readonly file: string) {}

  add(line: number, reason: string): void {
    this.latest = line;
    if (++this.count <= MAX_LISTED) this.listed.push({ file: this.file, line, reason });
    else this.firstUnlisted ||= line;
  }

  /** Those listed since the last call. */
  take(): Rejection[] {
    return this.listed.splice(0);
  }

  /** One entry for all that were not listed, if there are any. */
  unlisted(): Rejection[] {
    if (this.count <= MAX_LISTED) return [];
    const reason = `Too many to list: ${this.count - MAX_LISTED} more rejected from here to line ${this.latest}.`;
    return [{ file: this.file, line: this.firstUnlisted, reason }];
  }
}
