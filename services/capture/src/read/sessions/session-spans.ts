import { Injectable } from '@nestjs/common';
import type { StoredSegment } from '@weir/shared/store/tables';
import { isWhollyShown, scopedLines, type SeenSegment } from '../rows/seen-segment';
import { SegmentOpener } from '../rows/segment-opener';
import { timesOf } from '../../rows/drafts/row-head';

export type TimeSpan = [first: string, last: string] | undefined;

export function joined(spans: TimeSpan[]): TimeSpan {
  const times = spans.flatMap((span) => span ?? []).sort();
  return times.length > 0 ? [times[0]!, times.at(-1)!] : undefined;
}

/** Finds the times of a session's first and last shown rows. An index's times include hidden rows. */
@Injectable()
export class SessionSpans {
  /** Each scope's times, cached for as long as the catalog keeps the segment. */
  private readonly byScope = new WeakMap<StoredSegment, TimeSpan[]>();

  constructor(private readonly opener: SegmentOpener) {}

  /** Opens only the partly hidden segments that could move either end. */
  async of(workspaceId: string, segments: SeenSegment[]): Promise<TimeSpan> {
    let span = joined(segments.filter(isWhollyShown).map(({ segment }) => segment.index.times));
    const doubtful = segments.filter((seen) => !isWhollyShown(seen));
    // The last and first segments first, since they usually cover all the others.
    for (const seen of [...doubtful.splice(-1), ...doubtful]) {
      const bounds = seen.segment.index.times;
      if (!bounds || (span && span[0] <= bounds[0] && bounds[1] <= span[1])) continue;
      const spans = this.byScope.get(seen.segment) ?? (await this.read(workspaceId, seen));
      span = joined([span, ...spans.filter((_, scope) => seen.shown[scope])]);
    }
    return span;
  }

  private async read(workspaceId: string, seen: SeenSegment): Promise<TimeSpan[]> {
    const lines = seen.shown.map((): Buffer[] => []);
    for await (const opened of this.opener.open(workspaceId, [seen]))
      for (const { scope, line } of scopedLines(opened)) lines[scope]!.push(line);
    const spans = lines.map(timesOf);
    this.byScope.set(seen.segment, spans);
    return spans;
  }
}
