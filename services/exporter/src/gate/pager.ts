import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { SegmentCatalog } from '@weir/shared/store/catalog';
import { type SegmentFilter, type SegmentPage, SegmentReader } from '@weir/shared/store/tables';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { Ledger } from '../ledger/ledger';
import { inPresentPlaces, type Lane, type SentScopes, type WithheldScopes } from '../ledger/pass';
import { runSegmentsAmong } from './run-segments';

/** Of rows before any is withheld. It bounds an object's size, and the memory behind it. */
export const BATCH_BYTES = 16 * 1024 * 1024;
const BACKFILL_PAGE = 1000;

export interface ReadRange {
  after: number;
  through: number;
  /** Where the first batch must end. */
  firstThrough?: number;
  /** For a destination that takes less than `BATCH_BYTES`. */
  batchBytes?: number;
  /** The first row sent of each segment names the sessions that its own descends from. */
  wantsOrigins?: true;
  /** Look again only at rows that the sink has withheld, and of those only at these. */
  backfill?: { dir?: string; session?: string };
  /** Look again only at rows that an earlier pass sent. */
  sent?: Pick<SentScopes, 'has'>;
  /** Look only at the rows of evaluation runs, and of those only at these segments. */
  runs?: SegmentFilter;
  /** Damaged segments are left out, and named in their batch. Otherwise they are a failure. */
  skipsDamage?: true;
  /** Look only at these segments: those that were damaged when the sink came to them, or that a repair needs. */
  owed?: number[];
}

/** `isRepeated` takes the segments from the catalog, in its own large pages. */
export type PageRequest = ReadRange & { isRepeated?: boolean };

export interface Page extends SegmentPage {
  /** In a backfill: what the sink had withheld of each segment. */
  withheldBefore?: Map<number, WithheldScopes>;
}

export interface Unread {
  /** The rows of each segment that cannot be read or judged, by its number. One that has vanished counts 0. */
  damaged: Record<number, number>;
  /** The same for those that were given up. */
  lost: Record<number, number>;
  /** Those of the span's `owed` that it has looked at. */
  retried?: number[];
}

/** Chooses the segments of a span that the gate looks at next, and finds those that it cannot read. */
@Injectable()
export class Pager {
  constructor(
    private readonly segments: SegmentReader,
    private readonly catalog: SegmentCatalog,
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly ledger: Ledger,
  ) {}

  /** Only a page of all segments shows, by its count, that some are absent. */
  async unreadIn(
    { workspace, partition }: Lane,
    { after, owed, backfill, runs, isRepeated }: PageRequest,
    page: SegmentPage,
  ): Promise<Unread> {
    const { through } = page;
    const damaged = Object.fromEntries(page.damaged.map(({ seq, rows }) => [seq, rows]));
    const lost: Unread['lost'] = {};
    const retried = owed?.filter((seq) => seq > after && seq <= through);
    const isShort = page.segments.length + page.damaged.length < (retried?.length ?? through - after);
    if (isShort && !backfill && !runs && !isRepeated) {
      for (const { seq, lostRows } of await this.segments.absent(workspace.id, { partition, after, through }))
        if (retried?.includes(seq) !== false) (lostRows === null ? damaged : lost)[seq] = lostRows ?? 0;
    }
    return { damaged, lost, retried };
  }

  async page(
    lane: Lane,
    { after, through, backfill, runs, owed, isRepeated, batchBytes = BATCH_BYTES }: PageRequest,
  ): Promise<Page> {
    const range = { partition: lane.partition, after, through };
    if (isRepeated) return this.catalog.page(lane.workspace.id, range);
    if (runs) {
      const page = await this.segments.page(lane.workspace.id, range, batchBytes, runs);
      return {
        ...page,
        segments: await runSegmentsAmong(this.database, this.dataKey, lane.workspace.id, page.segments),
      };
    }
    if (!backfill) return this.segments.page(lane.workspace.id, range, batchBytes, { seqs: owed });

    const withheldBefore = await this.ledger.withheld(lane, after, BACKFILL_PAGE);
    const seqs = [...withheldBefore.keys()];
    if (seqs.length === BACKFILL_PAGE) range.through = Math.min(through, seqs.at(-1)!);
    const sessionKey = backfill.session === undefined ? undefined : lookupKey(backfill.session);
    const page = await this.segments.page(lane.workspace.id, range, batchBytes, { seqs, sessionKey });
    for (const { seq, index } of page.segments)
      withheldBefore.set(seq, inPresentPlaces(withheldBefore.get(seq)!, index));
    return { ...page, withheldBefore };
  }
}
