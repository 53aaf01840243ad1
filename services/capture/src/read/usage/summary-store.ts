import { Injectable } from '@nestjs/common';
import { KeyedSemaphore } from '@weir/shared/platform/tasks';
import { Database } from '@weir/shared/platform/database';
import { readSummaries, saveSummaries, SegmentReader, type StoredSegment } from '@weir/shared/store/tables';
import type { SegmentIndex } from '@weir/shared/store/segments';
import { scopeOfRows } from '../../rows/drafts/draft';
import { groupBy, placed, type PlacedMark } from './marked-segment';
import { openSummary, sealSummary, summarise } from '../../rows/usage/summary';

const PAGE_SEGMENTS = 500;
const PAGE_BYTES = 16 * 1024 * 1024;

type Segment = Pick<StoredSegment, 'partition' | 'seq' | 'bytes' | 'key' | 'index'>;

/** Reads segments' usage summaries. A missing one is made from the segment's rows, and stored. */
@Injectable()
export class SummaryStore {
  /** Keyed by the catalog's index object, which is replaced when rows are erased. */
  private readonly opened = new WeakMap<SegmentIndex, PlacedMark[]>();
  private readonly locks = new KeyedSemaphore();

  constructor(
    private readonly database: Database,
    private readonly segments: SegmentReader,
  ) {}

  /** One for each segment, or none for a segment that is damaged or has gone meanwhile. */
  of(workspaceId: string, segments: Segment[]): Promise<(PlacedMark[] | undefined)[]> {
    return this.locks.run(workspaceId, async () => {
      const wanted = segments.filter(({ index }) => !this.opened.has(index));
      for (const those of groupBy(wanted, ({ partition }) => partition).values()) {
        while (those.length > 0) {
          const missing = await this.open(workspaceId, those.splice(0, PAGE_SEGMENTS));
          while (missing.length > 0) await this.make(workspaceId, missing);
        }
      }
      return segments.map(({ index }) => this.opened.get(index));
    });
  }

  /** Caches the stored summaries. Returns the segments that have none, or have changed. */
  private async open(workspaceId: string, page: Segment[]): Promise<Segment[]> {
    const summaries = await this.database.transaction(workspaceId, (tx) => readSummaries(tx, page));
    const missing: Segment[] = [];
    for (const segment of page) {
      const marks = openSummary(segment.key, summaries.get(segment.seq));
      if (marks) this.opened.set(segment.index, placed(marks, segment.index, scopeOfRows(segment.index)));
      else missing.push(segment);
    }
    return missing;
  }

  /** Summarises as many segments as one read holds, and removes them from the front of `missing`. */
  private async make(workspaceId: string, missing: Segment[]): Promise<void> {
    const { partition } = missing[0]!;
    const seqs = missing.map(({ seq }) => seq);
    const range = { partition, after: seqs[0]! - 1, through: seqs.at(-1)! };
    const { segments, bodies, through } = await this.segments.read(workspaceId, range, PAGE_BYTES, { seqs });
    const taken = missing.splice(0, seqs.indexOf(through) + 1);
    const asked = new Map(taken.map((segment) => [segment.seq, segment.index]));
    const sealed = segments.map(({ seq, key, index }, at) => {
      // If the segment was cut meanwhile, its scopes have kept their positions.
      const scopes = scopeOfRows(index);
      const marks = summarise(index, bodies[at]!, scopes);
      const judged = asked.get(seq)!;
      this.opened.set(judged, placed(marks, judged, scopes));
      return sealSummary(key, index, marks)!;
    });
    await this.database.transaction(workspaceId, (tx) => saveSummaries(tx, partition, segments, sealed));
  }
}
