import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/database';
import type { WithholdingReason } from '@weir/shared/privacy';
import { Problem } from '@weir/shared/problems';
import {
  DAMAGED,
  Judge,
  OpenImports,
  type Ruling,
  SegmentCatalog,
  type SegmentFilter,
  segmentName,
  type SegmentPage,
  SegmentReader,
  SegmentsChanged,
  type StoredSegment,
  UPGRADING,
  upgrading,
} from '@weir/shared/row-store';
import { DataKey, lookupKey } from '@weir/shared/sealing';
import { cutRows, eachLine, placesHeld, rowsByScope, type SegmentIndex } from '@weir/shared/segments';
import { shellWord } from '@weir/shared/wording';
import { damagedRows } from '../damage/gaps';
import { Superseded } from '../delivery/lease';
import { lastRemovalIn } from '../erasure/lane-records';
import { Ledger } from '../ledger/ledger';
import { inPresentPlaces, type Lane, type SentScopes, type WithheldScopes } from '../ledger/pass';
import { runSegmentsAmong } from './run-segments';

/** Of rows before any is withheld. It bounds an object's size, and the memory behind it. */
export const BATCH_BYTES = 16 * 1024 * 1024;
const BACKFILL_PAGE = 1000;

export interface Span {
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

/** What happens to the rows of one scope of a segment. */
export interface Decision {
  seq: number;
  scope: number;
  cwd: string | null;
  rows: number;
  /** Undefined when the rows are sent. */
  withheld?: { reason: WithholdingReason; path?: string };
  /** Set if a release would let the rows go to this sink. */
  held?: { session: string; holds: Ruling[] };
}

export interface JudgedBatch {
  from: number;
  through: number;
  /** Of the rules behind the decisions. */
  version: number;
  /** As in a pass. A preview may leave it out. */
  lastRemoval?: number;
  decisions: Decision[];
  /** In a backfill: what the sink had withheld of each segment. */
  withheldBefore?: Map<number, WithheldScopes>;
  /** The rows of each segment that cannot be read or judged, by its number. One that has vanished counts 0. */
  damaged: Record<number, number>;
  /** The same for those that were given up. */
  lost: Record<number, number>;
  /** Those of the span's `owed` that it has looked at. */
  retried?: number[];
}

export interface Batch extends JudgedBatch {
  /** The allowed rows, and nothing else. */
  content: Buffer[];
  /** The same, by segment. */
  contentBySeq: Map<number, Buffer[]>;
}

/** `isRepeated` takes the segments from the catalog, in its own large pages. */
type Reading = Span & { isRepeated?: boolean };

type WithSegments = JudgedBatch & { segments: (StoredSegment & { origins: string[] })[] };

/** The one place where rows become bytes for a sink. */
@Injectable()
export class Gate {
  constructor(
    private readonly segments: SegmentReader,
    private readonly catalog: SegmentCatalog,
    private readonly judge: Judge,
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly ledger: Ledger,
    private readonly openImports: OpenImports,
  ) {}

  /** Every batch of the span, wholly withheld ones too. Throws when some row has no verdict. */
  async *readRowsSince(
    lane: Lane,
    span: Span,
    carried?: ReadonlyMap<number, Buffer | undefined>,
  ): AsyncGenerator<Batch> {
    for await (const { segments, ...batch } of this.judged(lane, span)) {
      const allowed = new Map<number, Set<number>>();
      for (const { seq, scope, withheld } of batch.decisions) {
        if (!withheld) allowed.set(seq, (allowed.get(seq) ?? new Set<number>()).add(scope));
      }
      const wanted = segments.filter(({ seq }) => allowed.has(seq));
      const lines = await this.segments.open(lane.workspace.id, wanted, carried).catch((error: unknown) => {
        throw error instanceof SegmentsChanged ? new Superseded() : error;
      });
      const parts = wanted.flatMap(({ seq, index, origins }, at): [number, Buffer[]][] => {
        if (!lines[at]) {
          batch.damaged[seq] = rowsIn(index);
          return [];
        }
        const rows = cutRows(lines[at], index, (scope) => allowed.get(seq)!.has(scope));
        return [[seq, span.wantsOrigins ? withOrigins(withSender(rows, index), origins) : rows]];
      });
      const damaged = Object.keys(batch.damaged).map(Number);
      if (damaged.length > 0 && !span.skipsDamage)
        throw damagedRows(damaged.map((seq) => segmentName({ partition: lane.partition, seq })));
      if (damaged.length > 0) batch.decisions = batch.decisions.filter(({ seq }) => !(seq in batch.damaged));
      yield { ...batch, content: parts.flatMap(([, rows]) => rows), contentBySeq: new Map(parts) };
    }
  }

  /** The decisions that `readRowsSince` would make now, without opening a row. */
  async *preview(lane: Lane, span: Span): AsyncGenerator<Decision[]> {
    const isRepeated = !span.backfill && !span.runs;
    for await (const { decisions } of this.judged(lane, { ...span, isRepeated })) yield decisions;
  }

  /** Goes no further than the start of an import that was interrupted. */
  private async *judged(lane: Lane, span: Reading): AsyncGenerator<WithSegments, void> {
    // What an import has yet to store can change the class only of a transcript's rows.
    if (span.runs) return yield* this.judgedPages(lane, span);
    const [unfinished] = (await this.openImports.list(lane.workspace.id)).imports
      .map(({ paths, after }) => ({ paths, after: after[lane.partition]! }))
      .filter(({ after }) => after < span.through)
      .sort((one, other) => one.after - other.after);
    yield* this.judgedPages(lane, { ...span, through: unfinished?.after ?? span.through });
    if (!unfinished) return;
    const command = `weir import ${unfinished.paths.map(shellWord).join(' ')}`;
    const message = `An import was interrupted. Run "${command}", even if that has gone: the sinks then go on.`;
    throw new Problem(409, 'import-unfinished', message);
  }

  private async *judgedPages(lane: Lane, span: Reading): AsyncGenerator<WithSegments, void> {
    const { workspace, sink } = lane;
    for (let after = span.after; after < span.through;) {
      const lastRemoval = span.isRepeated ? undefined : await lastRemovalIn(this.database, lane);
      const page = await this.page(lane, {
        ...span,
        after,
        through: Math.min(span.through, after === span.after ? (span.firstThrough ?? Infinity) : Infinity),
      });
      const { segments, through, withheldBefore } = page;
      const unread = await this.unreadIn(lane, { ...span, after }, page);
      const indexes = segments.map(({ index }) => index);
      const { version, rulings, origins } = await this.judge.judge(workspace.id, indexes, {
        within: sink.only.length > 0 ? sink.only : undefined,
        sink,
        isRepeated: span.isRepeated,
      });
      const isChosen = await this.judge.inDirectory(workspace.id, indexes, span.backfill?.dir);

      const decisions: Decision[] = [];
      segments.forEach(({ seq, index }, at) =>
        rowsByScope(index).forEach((rows, scope) => {
          const { cwd, erased, resultSeq = seq } = index.scopes[scope]!;
          if (rulings[at]![scope] === DAMAGED) unread.damaged[seq] ??= rowsIn(index);
          if (erased || seq in unread.damaged) return;
          // To a sink that began after a call, its side file is history too.
          if (resultSeq < seq && resultSeq <= sink.start[lane.partition]!) return;
          if (withheldBefore && !(withheldBefore.get(seq)![scope] && isChosen(cwd))) return;
          if (span.sent && !span.sent.has(seq, placesHeld(index, scope))) return;
          decisions.push({
            seq,
            scope,
            cwd,
            rows,
            withheld: whyWithheld(rulings[at]![scope]!),
            held: heldIn(index.session, rulings[at]![scope]!),
          });
        }),
      );
      const traced = segments.map((segment, at) => ({ ...segment, origins: origins[at]! }));
      yield {
        from: after + 1,
        through,
        version,
        lastRemoval,
        decisions,
        withheldBefore,
        ...unread,
        segments: traced,
      };
      after = through;
    }
  }

  /** Only a page of all segments shows, by its count, that some are absent. */
  private async unreadIn(
    { workspace, partition }: Lane,
    { after, owed, backfill, runs, isRepeated }: Reading,
    page: SegmentPage,
  ): Promise<Pick<JudgedBatch, 'damaged' | 'lost' | 'retried'>> {
    const { through } = page;
    const damaged = Object.fromEntries(page.damaged.map(({ seq, rows }) => [seq, rows]));
    const lost: JudgedBatch['lost'] = {};
    const retried = owed?.filter((seq) => seq > after && seq <= through);
    const isShort = page.segments.length + page.damaged.length < (retried?.length ?? through - after);
    if (isShort && !backfill && !runs && !isRepeated) {
      for (const { seq, lostRows } of await this.segments.absent(workspace.id, { partition, after, through }))
        if (retried?.includes(seq) !== false) (lostRows === null ? damaged : lost)[seq] = lostRows ?? 0;
    }
    return { damaged, lost, retried };
  }

  private async page(
    lane: Lane,
    { after, through, backfill, runs, owed, isRepeated, batchBytes = BATCH_BYTES }: Reading,
  ): Promise<SegmentPage & Pick<JudgedBatch, 'withheldBefore'>> {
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

/** Another Weir gets all rows under one token, and must not take a guest's for those of the session's first sender. */
function withSender(rows: Buffer[], { sender, isGuest }: StoredSegment['index']): Buffer[] {
  if (!isGuest) return rows;
  const start = Buffer.from(`{"weirSender":${JSON.stringify(sender)},`);
  return rows.map((part) => Buffer.concat([...eachLine(part)].flatMap((line) => [start, line.subarray(1)])));
}

function withOrigins(rows: Buffer[], origins: string[]): Buffer[] {
  const [first, ...rest] = rows;
  if (!first || origins.length === 0) return rows;
  return [Buffer.concat([Buffer.from(`{"origins":${JSON.stringify(origins)},`), first.subarray(1)]), ...rest];
}

function rowsIn({ runs }: SegmentIndex): number {
  return runs.reduce((sum, [, rows]) => sum + rows, 0);
}

function heldIn(session: string, { holds, outside }: Ruling): Decision['held'] {
  return holds && !outside ? { session, holds } : undefined;
}

function whyWithheld(ruling: Ruling): Decision['withheld'] {
  if (ruling === UPGRADING) throw upgrading();
  if (ruling.class === 'local-only' || ruling.class === 'ignore')
    return { reason: ruling.reason!, path: ruling.path };
  if (ruling.outside) return { reason: 'sink-scope' };
  if (ruling.class === 'full') return undefined;
  throw new Problem(503, 'no-verdict', ruling.problem!);
}
