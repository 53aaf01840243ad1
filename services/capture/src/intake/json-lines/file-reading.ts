import { type Line, LineSplitter } from '../../rows/lines/line-splitter';
import { BadLine, mayStillGrow, type ParsedLine, parsedOrFault } from '../../rows/lines/parse-line';
import { DraftBuilder } from '../../rows/drafts/draft-builder';
import type { LineIdentity } from '../../rows/drafts/row-id';
import type { Bookmarks } from './bookmarks';
import { LineHistory } from './line-history';
import { recordsOf } from './line-parts';
import { LineWaits } from '../transcripts/line-waits';
import type { OpenFile } from '../sources/open-file';
import type { LinesCursor, LinesPart } from './lines-cursor';
import type { FilePart, ReadSettings } from '../sources/reading';
import { Rejections } from '../sources/rejections';
import type { RowMaker } from '../transcripts/row-maker';
import type { SideRows } from '../transcripts/side-rows';

const PART_BYTES = 4 * 1024 * 1024;
const PARTS_KEPT = 'The whole records on this line were kept.';

/** What becomes of the line at which a file's compressed data stops. */
export function cutShortAt(line: number, file: OpenFile): Pick<FilePart, 'pending' | 'rejected'> {
  if (!file.isIdle) {
    const reason = `The compressed data stops at line ${line}, and may still be being written.`;
    return { pending: { lines: 1, reason }, rejected: [] };
  }
  const reason = 'The compressed data stops here, so the rest is missing. Import a whole copy of the file.';
  return { rejected: [{ file: file.path, line, reason }] };
}

type Counted = Pick<LinesCursor, 'lines' | 'isBehind'>;

/** One pass over a file whose format is known. */
export class FileReading {
  private history = new LineHistory();
  private splitter = new LineSplitter();
  private readonly builder: DraftBuilder;
  private readonly rejections: Rejections;
  private pending: FilePart['pending'];
  /** A line waits, and every later one with it. */
  private isHeldUp = false;
  private reportedBytes = 0;
  private isFromStart: true | undefined;
  private hasRows = false;
  /** Of a rereading: what was counted before. */
  private counted: Counted | undefined;

  constructor(
    private readonly file: OpenFile,
    private readonly maker: RowMaker,
    private readonly settings: ReadSettings,
    private readonly bookmarks: Bookmarks,
    private readonly sideRows: SideRows | undefined,
  ) {
    this.builder = new DraftBuilder(settings.actor, maker.save().agent);
    this.rejections = new Rejections(file.path);
  }

  /** All of its lines. Those that were `counted` give rows again, but no rejections and no earlier place. */
  reread(counted: Counted): AsyncGenerator<LinesPart, boolean> {
    this.counted = counted;
    return this.parts();
  }

  /** Returns false, having given no part, if the file no longer starts with the lines that `cursor` covers. */
  async *parts(cursor?: LinesCursor): AsyncGenerator<LinesPart, boolean> {
    this.isFromStart = cursor ? undefined : true;
    const bookmark = cursor && this.bookmarks.take(this.file, cursor);
    if (bookmark) {
      this.history = bookmark.history;
      this.splitter = new LineSplitter(bookmark.lineFeeds);
    }
    for await (const chunk of this.file.chunks(bookmark?.offset)) {
      if (!(yield* this.takeAll(this.splitter.push(chunk), cursor))) return false;
    }
    const { history, splitter, file } = this;
    const wholeLines = history.lines;
    if (!file.isCutShort && !(yield* this.takeAll(splitter.end(), cursor))) return false;
    if (history.lines < (cursor?.lines ?? 0)) return false;

    if (history.lines === wholeLines && !this.isHeldUp) {
      const offset = file.position - splitter.unfinishedBytes;
      this.bookmarks.keep(file, { history, offset, lineFeeds: splitter.count });
    }
    const part = this.part();
    const { pending, rejected } = file.isCutShort
      ? cutShortAt(splitter.count + 1, file)
      : { pending: this.pending, rejected: [] };
    part.rejected.push(...this.rejections.unlisted(), ...rejected);
    yield { ...part, pending, stamp: pending ? undefined : file.stamp };
    return true;
  }

  private *takeAll(lines: Line[], cursor: LinesCursor | undefined): Generator<LinesPart, boolean> {
    let isCopied = false;
    const pause = (): LinesPart => {
      // They point into a chunk that the thread may fill from another file meanwhile.
      if (!isCopied) for (const line of lines) line.bytes = Buffer.from(line.bytes);
      isCopied = true;
      return this.part();
    };
    for (const line of lines) {
      if (cursor && this.history.lines < cursor.lines) {
        this.history.add(line);
        if (cursor.hasParts) for (const part of recordsOf(line) ?? []) this.history.addPart(part, 0);
        if (this.history.lines === cursor.lines && this.history.digest() !== cursor.digest) return false;
      } else if (this.isHeldUp) {
        this.pending!.lines++;
      } else {
        if (this.history.lines === this.counted?.lines) yield pause();
        this.take(line);
        // A side file can be far longer than its line.
        if (this.builder.bytes >= PART_BYTES) yield pause();
      }
    }
    return true;
  }

  private take(line: Line): void {
    const { redacts } = this.settings;
    const parsed = parsedOrFault(line, redacts);
    const parts = parsed instanceof BadLine ? recordsOf(line) : undefined;
    const mayGrow = parsed instanceof BadLine && (mayStillGrow(line) || mayStillGrow(parts?.at(-1) ?? line));
    if (mayGrow && !this.file.isIdle && !this.file.isCompressed) {
      this.pending = { lines: 1, reason: `Line ${line.number} is still being written.` };
      return;
    }
    const identity = this.history.add(line);
    try {
      const [fault] = parts?.flatMap(
        (part, at) =>
          this.record(
            part,
            parsedOrFault(part, redacts),
            this.history.addPart(part, at / parts.length),
            true,
          ) ?? [],
      ) ?? [this.record(line, parsed, identity)];
      if (fault && !this.isRereading)
        this.rejections.add(line.number, parts ? `${fault.message} ${PARTS_KEPT}` : fault.message);
    } catch (error) {
      if (!(error instanceof LineWaits)) throw error;
      this.history.takeBack(identity);
      this.pending = { lines: 1, reason: error.message };
      this.isHeldUp = true;
    }
  }

  /** Gives the reason if it is no row. */
  private record(
    line: Line,
    parsed: ParsedLine | BadLine,
    identity: LineIdentity,
    isJoined?: true,
  ): BadLine | undefined {
    try {
      if (parsed instanceof BadLine) throw parsed;
      const row = this.maker.rowOf(line, parsed, identity);
      this.builder.add(isJoined ? { ...row, isJoined } : row);
      const isFirst = this.isFromStart === true && !this.hasRows;
      this.hasRows = true;
      for (const sideRow of this.sideRows?.after(row, parsed.value, isFirst) ?? []) this.builder.add(sideRow);
      return undefined;
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      this.maker.salvage(line);
      return error;
    }
  }

  private get isRereading(): boolean {
    return this.history.lines <= (this.counted?.lines ?? -1);
  }

  private part(): LinesPart {
    const { lines, hasParts } = this.history;
    const part: LinesPart = {
      path: this.file.path,
      rowBytes: this.builder.bytes,
      drafts: this.builder.take(),
      rejected: this.rejections.take(),
      bytesRead: this.file.position - this.reportedBytes,
      cursor: { lines, digest: this.history.digest(), format: this.maker.save(), hasParts },
      sideFiles: this.sideRows?.take(),
      parents: this.maker.parents,
      isFromStart: this.isFromStart,
    };
    const { counted } = this;
    if (counted && this.isRereading) {
      part.isReread = true;
      part.cursor = lines === counted.lines ? { ...part.cursor!, isBehind: counted.isBehind } : undefined;
    } else if (counted && !counted.isBehind) part.isAppended = true;
    if (part.cursor) {
      const { firstSession, agent } = part.cursor.format;
      part.reached = { transcript: JSON.stringify([firstSession, agent]), lines };
    }
    this.reportedBytes = this.file.position;
    return part;
  }
}
