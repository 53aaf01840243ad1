import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { SegmentCatalog } from '@weir/shared/store/catalog';
import { type SegmentFilter, type SegmentPage, SegmentReader } from '@weir/shared/store/tables';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { Ledger } from '../ledger/ledger';
import { inPresentPlaces, type Lane, type SentScopes, type WithheldScopes } from '../ledger/pass';
import { runSegmentsAmong } from './run-segments';

/** Counts withheld rows too. It bounds an object's size, and the memory needed to build it. */
export const BATCH_BYTES = 16 * 1024 * 1024;
const BACKFILL_PAGE = 1000;

export interface ReadRange {
  after: number;
  through: number;
  /** Where the first batch must end. */
  firstThrough?: number;
  /** For a destination that takes less than `BATCH_BYTES`. */
  batchBytes?: number;
  /** Adds the session's ancestors to the first row that is sent of each segment. */
  wantsOrigins?: true;
  /** Judge again only rows that the sink has withheld, in this directory or session if one is given. */
  backfill?: { dir?: string; session?: string };
  /** Look again only at rows that an earlier pass sent. */
  sent?: Pick<SentScopes, 'has'>;
  /** Look only at the rows of evaluation runs, and of those only at these segments. */
  runs?: SegmentFilter;
  /** Leave out damaged segments, and list them in the batch. By default damage throws. */
  skipsDamage?: true;
  /** Look only at these segments: those that were damaged when the sink came to them, or that a repair needs. */
  owed?: number[];
}

/** `isRepeated` takes the segments from the catalog, in its own large pages. */
export type PageRequest = ReadRange & { isRepeated?: boolean };

export interface GatePage extends SegmentPage {
  /** In a backfill: the scopes of each segment that the sink had withheld. */
  withheldBefore?: Map<number, WithheldScopes>;
}

export interface Unread {
  /** Row counts, by sequence number, of segments that cannot be read or judged. A vanished one counts 0. */
  damaged: Record<number, number>;
  /** Row counts of damaged segments that were discarded. */
  lost: Record<number, number>;
  /** The segments in the range's `owed` that this page has tried again. */
  retried?: number[];
}

/** Chooses the segments that the gate looks at next, and finds those that cannot be read. */
@Injectable()
export class Pager {
  constructor(
    private readonly segments: SegmentReader,
    private readonly catalog: SegmentCatalog,
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly ledger: Ledger,
  ) {}

  /** Looks for absent segments only if the page is unfiltered, and has fewer than its range should. */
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
  ): Promise<GatePage> {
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
