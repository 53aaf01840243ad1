import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import type { WithholdingReason } from '@weir/shared/contracts/privacy';
import { Problem } from '@weir/shared/contracts/problems';
import { DAMAGED, Judge, type Ruling, UPGRADING, upgrading } from '@weir/shared/store/judge';
import { OpenImports } from '@weir/shared/store/imports';
import { segmentName } from '@weir/shared/store/damage';
import { lastRemovalIn, SegmentReader, SegmentsChanged, type StoredSegment } from '@weir/shared/store/tables';
import { cutRows, eachLine, placesHeld, rowCountOf, rowsByScope } from '@weir/shared/store/segments';
import { shellWord } from '@weir/shared/contracts/wording';
import { damagedRows } from '../ledger/gaps';
import { Superseded } from '../ledger/lease';
import type { Lane } from '../ledger/pass';
import { type GatePage, Pager, type PageRequest, type ReadRange, type Unread } from './pager';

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

export interface JudgedBatch extends Unread, Pick<GatePage, 'withheldBefore'> {
  from: number;
  through: number;
  /** The version of the rules behind the decisions. */
  version: number;
  /** The partition's latest removal when the batch was judged. A preview may leave it out. */
  lastRemoval?: number;
  decisions: Decision[];
}

export interface ExportBatch extends JudgedBatch {
  /** The allowed rows, and nothing else. */
  content: Buffer[];
  /** `content`, split by segment. */
  contentBySeq: Map<number, Buffer[]>;
}

type WithSegments = JudgedBatch & {
  segments: (StoredSegment & { origins: string[]; statedSender?: string })[];
};

/** The one place where rows become bytes for a sink. */
@Injectable()
export class Gate {
  constructor(
    private readonly segments: SegmentReader,
    private readonly pager: Pager,
    private readonly judge: Judge,
    private readonly database: Database,
    private readonly openImports: OpenImports,
  ) {}

  /** Yields every batch of the range, even a wholly withheld one. Throws when some row has no verdict. */
  async *readRowsSince(
    lane: Lane,
    span: ReadRange,
    carried?: ReadonlyMap<number, Buffer | undefined>,
  ): AsyncGenerator<ExportBatch> {
    for await (const { segments, ...batch } of this.judged(lane, span)) {
      const allowed = new Map<number, Set<number>>();
      for (const { seq, scope, withheld } of batch.decisions) {
        if (!withheld) allowed.set(seq, (allowed.get(seq) ?? new Set<number>()).add(scope));
      }
      const wanted = segments.filter(({ seq }) => allowed.has(seq));
      const lines = await this.segments.open(lane.workspace.id, wanted, carried).catch((error: unknown) => {
        throw error instanceof SegmentsChanged ? new Superseded() : error;
      });
      const parts = wanted.flatMap(({ seq, index, origins, statedSender }, at): [number, Buffer[]][] => {
        if (!lines[at]) {
          batch.damaged[seq] = rowCountOf(index);
          return [];
        }
        const rows = cutRows(lines[at], index, (scope) => allowed.get(seq)!.has(scope));
        return [[seq, span.wantsOrigins ? withOrigins(withSender(rows, statedSender), origins) : rows]];
      });
      const damaged = Object.keys(batch.damaged).map(Number);
      if (damaged.length > 0 && !span.skipsDamage)
        throw damagedRows(damaged.map((seq) => segmentName({ partition: lane.partition, seq })));
      if (damaged.length > 0) batch.decisions = batch.decisions.filter(({ seq }) => !(seq in batch.damaged));
      yield { ...batch, content: parts.flatMap(([, rows]) => rows), contentBySeq: new Map(parts) };
    }
  }

  /** The decisions that `readRowsSince` would make now, without opening a row. */
  async *preview(lane: Lane, span: ReadRange): AsyncGenerator<Decision[]> {
    const isRepeated = !span.backfill && !span.runs;
    for await (const { decisions } of this.judged(lane, { ...span, isRepeated })) yield decisions;
  }

  /** Goes no further than the start of an import that was interrupted. */
  private async *judged(lane: Lane, span: PageRequest): AsyncGenerator<WithSegments, void> {
    // An unfinished import can change the class only of transcripts' rows, so runs need not wait.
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

  private async *judgedPages(lane: Lane, span: PageRequest): AsyncGenerator<WithSegments, void> {
    const { workspace, sink } = lane;
    for (let after = span.after; after < span.through;) {
      const lastRemoval = span.isRepeated
        ? undefined
        : await lastRemovalIn(this.database, lane.workspace, lane.partition);
      const page = await this.pager.page(lane, {
        ...span,
        after,
        through: Math.min(span.through, after === span.after ? (span.firstThrough ?? Infinity) : Infinity),
      });
      const { segments, through, withheldBefore } = page;
      const unread = await this.pager.unreadIn(lane, { ...span, after }, page);
      const indexes = segments.map(({ index }) => index);
      const { version, rulings, origins, statedSenders } = await this.judge.judge(workspace.id, indexes, {
        within: sink.only.length > 0 ? sink.only : undefined,
        sink,
        isRepeated: span.isRepeated,
      });
      const isChosen = await this.judge.inDirectory(workspace.id, indexes, span.backfill?.dir);

      const decisions: Decision[] = [];
      segments.forEach(({ seq, index }, at) =>
        rowsByScope(index).forEach((rows, scope) => {
          const { cwd, erased, resultSeq = seq } = index.scopes[scope]!;
          if (rulings[at]![scope] === DAMAGED) unread.damaged[seq] ??= rowCountOf(index);
          if (erased || seq in unread.damaged) return;
          // A sink that began after a tool call does not get the call's side file, even if that was recorded later.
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
      const traced = segments.map((segment, at) => ({
        ...segment,
        origins: origins[at]!,
        statedSender: statedSenders[at],
      }));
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
}

function withSender(rows: Buffer[], sender: string | undefined): Buffer[] {
  if (sender === undefined) return rows;
  const start = Buffer.from(`{"weirSender":${JSON.stringify(sender)},`);
  return rows.map((part) => Buffer.concat([...eachLine(part)].flatMap((line) => [start, line.subarray(1)])));
}

function withOrigins(rows: Buffer[], origins: string[]): Buffer[] {
  const [first, ...rest] = rows;
  if (!first || origins.length === 0) return rows;
  return [Buffer.concat([Buffer.from(`{"origins":${JSON.stringify(origins)},`), first.subarray(1)]), ...rest];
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
