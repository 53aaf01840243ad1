import type { FileNote, ImportProgress, ImportResult, Rejection } from '@weir/shared/contracts/api';
import { addCounts, type Tally } from '../../store/append/sort-rows';
import type { FilePlace } from './file-places';
import type { Found, FoundFile } from './found';
import type { FilePart } from './reading';

/** Counts each line of an import once, and works out the place that each file has reached. */
export class ImportAccount {
  readonly progress: ImportProgress;
  private readonly total: ImportResult;
  /** Files with rows that have no verdict. Their cursors stay put, so that the rows are read again. */
  private readonly heldUp = new Map<string, string>();
  /** Places beyond a rejected line. If the import fails before it can report the line, the next one must. */
  private readonly unreported = new Map<string, FilePlace>();
  /** Files with erased lines, of which a cursor would tell. They are read from their start whenever they grow. */
  private readonly erased = new Set<string>();
  private readonly waiting = new Map<string, string>();

  constructor({ files, skipped, rejected }: Found, unread: FoundFile[]) {
    this.total = {
      files: files.length + skipped.length,
      rows: 0,
      duplicates: 0,
      ignored: 0,
      pending: 0,
      redacted: 0,
      rejected,
      skipped,
      waiting: [],
    };
    this.progress = { bytesRead: 0, bytesToRead: unread.reduce((sum, { bytes }) => sum + bytes, 0), rows: 0 };
  }

  /** `tallies` has one for each draft of the parts, in order. */
  add(parts: FilePart[], tallies: Tally[]): FilePlace[] {
    const places = new Map<string, FilePlace>();
    let counted = 0;
    for (const part of parts) {
      const { path } = part;
      const own = tallies.slice(counted, (counted += part.drafts.length));
      this.count(part, own);
      const isHeldUp = own.some(({ waitsFor }) => waitsFor !== undefined);
      for (const { path, stamp, fault } of part.sideFiles ?? []) {
        if (fault) this.reject({ file: path, line: null, reason: fault });
        else if (!isHeldUp) places.set(path, { path, stamp });
      }
      if (part.isForSideFiles || part.isOrphan) continue;
      const waitsFor = this.heldUp.get(path) ?? part.pending?.reason;
      if (waitsFor) this.waiting.set(path, waitsFor);
      const reached = this.heldUp.has(path) ? undefined : part;
      const book = part.rejected.length > 0 || this.unreported.has(path) ? this.unreported : places;
      book.set(path, {
        path,
        cursor: this.erased.has(path) ? undefined : (reached?.cursor ?? book.get(path)?.cursor),
        stamp: reached?.stamp,
        waitsFor,
      });
    }
    return [...places.values()];
  }

  addFiles(count: number): void {
    this.total.files += count;
  }

  addRows(counts: Partial<Pick<ImportResult, 'rows' | 'duplicates' | 'ignored' | 'redacted'>>): void {
    addCounts(this.total, { rows: 0, duplicates: 0, ignored: 0, redacted: 0, ...counts });
    this.progress.rows = this.total.rows;
  }

  wait(path: string, reason: string, rows: number): void {
    this.waiting.set(path, reason);
    this.total.pending += rows;
  }

  reject(rejection: Rejection): void {
    this.total.rejected.push(rejection);
  }

  /** These were named to end their interrupted import, so it is no fault that they have gone. */
  excuse(paths: string[]): void {
    this.total.rejected = this.total.rejected.filter(({ file }) => !paths.includes(file));
  }

  warn(warning: FileNote): void {
    (this.total.warnings ??= []).push(warning);
  }

  /** Whether some of a file's lines have not been read. */
  isUnread(path: string): boolean {
    return (
      this.waiting.has(path) || this.total.rejected.some(({ file, line }) => file === path && line === null)
    );
  }

  /** The places to save once every part is stored. */
  lastPlaces(): FilePlace[] {
    return [...this.unreported.values()];
  }

  result(): ImportResult {
    const waiting = Array.from(this.waiting, ([file, reason]) => ({ file, reason }));
    return { ...this.total, files: this.total.files - this.total.skipped.length, waiting };
  }

  private count(part: FilePart, tallies: Tally[]): void {
    for (const tally of tallies) {
      addCounts(this.total, part.isReread ? { ...tally, duplicates: 0, ignored: 0 } : tally);
      this.total.pending += tally.pending;
      if (tally.hasErased) this.erased.add(part.path);
      if (tally.waitsFor) this.heldUp.set(part.path, tally.waitsFor);
    }
    if (part.isForSideFiles) return;
    for (const rejection of part.rejected) this.total.rejected.push(rejection);
    if (part.skipped) this.total.skipped.push({ file: part.path, reason: part.skipped });
    this.total.pending += part.pending?.lines ?? 0;
    this.progress.bytesRead += part.bytesRead;
    this.progress.rows = this.total.rows;
  }
}
