import type { UsageCounts } from '@weir/shared/contracts/api';
import type { SegmentIndex } from '@weir/shared/store/segments';
import type { RowMark } from '../../rows/usage/mark';

/** A model's reply: its token counts, and where it was recorded. */
export interface ModelReply extends UsageCounts, Pick<RowMark, 'model' | 'timeMs'> {
  index: SegmentIndex;
  scope: number;
}

export type PlacedMark = Omit<RowMark, 'row'> & ModelReply;

/** A segment as one caller sees it. */
export interface MarkedSegment {
  index: SegmentIndex;
  marks: PlacedMark[];
  /** For each scope. */
  shown: boolean[];
}

/** `scopes` has an entry for each row. A spread would be many times slower, and its objects larger. */
export function placed(marks: RowMark[], index: SegmentIndex, scopes: number[]): PlacedMark[] {
  return marks.map(({ kind, id, link, agent, model, input, output, cacheRead, cacheWrite, row, timeMs }) => {
    return {
      kind,
      id,
      link,
      agent,
      model,
      input,
      output,
      cacheRead,
      cacheWrite,
      timeMs,
      index,
      scope: scopes[row]!,
    };
  });
}

export function addTokens(sum: UsageCounts, more: UsageCounts): void {
  sum.input += more.input;
  sum.output += more.output;
  sum.cacheRead += more.cacheRead;
  sum.cacheWrite += more.cacheWrite;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** `flatMap` is several times slower. */
export function marksOf(segments: MarkedSegment[]): PlacedMark[] {
  const all: PlacedMark[] = [];
  for (const { marks } of segments) for (const mark of marks) all.push(mark);
  return all;
}

/** Sorts in place. A backfill or a rescan records old rows after newer ones. */
export function inTimeOrder(marks: PlacedMark[]): PlacedMark[] {
  if (marks.some(({ timeMs }) => Number.isNaN(timeMs))) return marks;
  return marks.sort((one, other) => one.timeMs - other.timeMs);
}
