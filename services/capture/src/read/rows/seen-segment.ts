import type { Ruling } from '@weir/shared/store/judge';
import type { SealedSegment, StoredSegment } from '@weir/shared/store/tables';
import { cutRows, eachLine, type RowSpan } from '@weir/shared/store/segments';

/** Enough to read the rows of a segment that may be shown. */
export interface ShownRows {
  /** `runs` may be empty when every scope is shown. */
  segment: SealedSegment & { index: { runs: RowSpan[] } };
  /** By scope: its rows were asked for, and the viewer may see them. */
  shown: boolean[];
}

/** A segment as one viewer sees it now. */
export interface SeenSegment extends ShownRows {
  segment: StoredSegment;
  rulings: Ruling[];
  /** How many rows were asked for that the viewer may not see. */
  hidden: number;
  /** How many of those are hidden only because Weir cannot tell where they come from. */
  unplaced: number;
  /** Whether the rows of a directory were asked for. */
  isWanted: (cwd: string | null) => boolean;
}

export interface OpenedSegment<Item extends ShownRows = ShownRows> {
  item: Item;
  /** The current spans: an erasure may have cut the segment since it was judged. */
  runs: RowSpan[];
  /** Includes the rows that are not shown. */
  body: Buffer;
}

export function isWhollyShown({ shown }: ShownRows): boolean {
  return !shown.includes(false);
}

/** Goes by the spans, because an erased scope stays in the list with no rows. */
export function hasShownRows({ segment, shown }: SeenSegment): boolean {
  return segment.index.runs.some(([scope]) => shown[scope]);
}

export function shownStretches({ item, runs, body }: OpenedSegment): Buffer[] {
  return isWhollyShown(item) ? [body] : cutRows(body, { runs }, (scope) => item.shown[scope]!);
}

/** Every row, shown or not. */
export function* scopedLines({
  runs,
  body,
}: OpenedSegment<SeenSegment>): Generator<{ scope: number; line: Buffer }> {
  let start = 0;
  for (const [scope, , bytes] of runs) {
    for (const line of eachLine(body.subarray(start, (start += bytes)))) yield { scope, line };
  }
}
