import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { LineHistory } from './line-history';
import type { OpenFile } from '../sources/open-file';
import type { LinesCursor } from './lines-cursor';

/** Below this size it is as quick, and surer, to hash a file's earlier lines again. */
const LARGE_FILE_BYTES = 8 * 1024 * 1024;
const CHECKED_BYTES = 64 * 1024;
const KEPT_FILES = 64;
const KEPT_LINES = 400_000;

export interface Bookmark {
  history: LineHistory;
  offset: number;
  lineFeeds: number;
}

/** Where this process left large files, so that following one costs only what is appended to it. */
export class Bookmarks {
  private readonly kept = new LRUCache<string, Bookmark & { check: string }>({
    max: KEPT_FILES,
    maxSize: KEPT_LINES,
    // The longest files gain the most, so none is too long to keep.
    sizeCalculation: ({ history }) => Math.min(history.lines + 1, KEPT_LINES / 4),
  });

  keep(file: OpenFile, bookmark: Bookmark): void {
    if (file.isCompressed || bookmark.offset < LARGE_FILE_BYTES) return;
    this.kept.set(file.path, { ...bookmark, check: checkOf(file, bookmark.offset) });
  }

  /** The bookmark, if it is where the store's cursor is, and the file has only grown since. */
  take(file: OpenFile, cursor: LinesCursor): Bookmark | undefined {
    const bookmark = this.kept.get(file.path);
    this.kept.delete(file.path);
    if (!bookmark || file.stats.size <= bookmark.offset) return undefined;
    const isIntact =
      bookmark.history.digest() === cursor.digest && bookmark.check === checkOf(file, bookmark.offset);
    return isIntact ? bookmark : undefined;
  }
}

function checkOf(file: OpenFile, offset: number): string {
  const ends = [file.read(0, CHECKED_BYTES), file.read(offset - CHECKED_BYTES, CHECKED_BYTES)];
  return `${file.stats.ino}:${hash('sha256', Buffer.concat(ends))}`;
}
