import type { ReasonCounts, Receipt } from '@weir/shared/contracts/api';
import type { WithholdingReason } from '@weir/shared/contracts/privacy';
import { placesHeld, type SegmentIndex } from '@weir/shared/store/segments';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import type { Sink } from '../sinks/sink';

/** One sink on one partition. */
export interface Lane {
  workspace: Workspace;
  sink: Sink;
  partition: number;
}

/** Why each withheld scope of a segment was withheld, by its position in the segment's index. */
export type WithheldScopes = Record<number, WithholdingReason> & {
  /** None of its rows was sent, because it was damaged. */
  isDamaged?: true;
};

/** Maps withheld scopes to their present positions, after an upgrade has split them. */
export function inPresentPlaces(withheld: WithheldScopes, index: SegmentIndex): WithheldScopes {
  const present: WithheldScopes = {};
  for (const [scope] of index.runs)
    for (const place of placesHeld(index, scope)) if (withheld[place]) present[scope] = withheld[place];
  return present;
}

/** A range of segments that a sink has dealt with. It is the exporter's event, and before that its intent. */
export interface Pass {
  /** Which of the lane's backfills this is. Left out when the pass moves the watermark. */
  backfill?: number;
  /** Greater than `through` for an object that was found after a restore, which belongs to no range. */
  from: number;
  through: number;
  /** The range's name, the same in every attempt. The receipt has the object's name, which can differ in a table. */
  location: string;
  withheldBy: ReasonCounts;
  /** The rows that a backfill sends, by the reason that they were withheld for. */
  releasedBy?: ReasonCounts;
  /** What is left for a backfill, by sequence number. An empty entry clears what was there. */
  withheld: Record<number, WithheldScopes>;
  /** Row counts of the damaged segments that the pass skipped, by sequence number. Null settles an earlier one. */
  owed?: Record<number, number | null>;
  /** Row counts of the segments that had been discarded when the pass reached them. */
  lost?: Record<number, number>;
  /** The partition's newest removal when the rows were read. From it an erasure knows which rows were already gone. */
  lastRemoval?: number;
  /** Left out when every row was withheld. */
  receipt?: Omit<Receipt, 'deliveredAt'>;
  /** Set if it wrote an earlier pass's object again with other bytes. It then counts as one of the backfills. */
  repair?: {
    /** The earlier pass, by its place among the lane's events, and what its receipt counted. */
    of: { eventSeq: number; rows: number; byteCount: number };
    /** The scopes that the object holds now, by sequence number. */
    sent: Record<number, number[]>;
  };
}

export interface SentScopes {
  /** Left out if any segment of its range may have some. */
  seqs?: number[];
  /** `places` are a scope's position, and those that its rows had before upgrades. */
  has(seq: number, places: number[]): boolean;
}

export interface SinkTotals {
  rows: number;
  bytes: number;
  withheldBy: ReasonCounts;
  lastDeliveredAt: string | null;
  /** For one lane only: the damaged segments that it has skipped, and has yet to settle. */
  owed?: Record<number, number>;
}

export interface Watermark {
  seq: number;
  backfills: number;
  totals: SinkTotals;
}

export function lanesOf(workspace: Workspace, sink: Sink): Lane[] {
  return partitionsOf(workspace).map((partition) => ({ workspace, sink, partition }));
}

export function firstWatermark({ sink, partition }: Lane): Watermark {
  return {
    seq: sink.start[partition]!,
    backfills: 0,
    totals: { rows: 0, bytes: 0, withheldBy: {}, lastDeliveredAt: null },
  };
}

/** Whether the pass begins exactly where the lane stands. */
export function follows(watermark: Watermark, pass: Pass): boolean {
  return pass.backfill === undefined
    ? pass.from === watermark.seq + 1
    : pass.backfill === watermark.backfills + 1;
}

export function advance({ seq, backfills, totals }: Watermark, pass: Pass, at: string): Watermark {
  const isBackfill = pass.backfill !== undefined;
  return {
    seq: isBackfill ? seq : pass.through,
    backfills: pass.backfill ?? backfills,
    totals: {
      rows: totals.rows + (pass.receipt?.rows ?? 0) - (pass.repair?.of.rows ?? 0),
      bytes: totals.bytes + (pass.receipt?.byteCount ?? 0) - (pass.repair?.of.byteCount ?? 0),
      withheldBy: isBackfill
        ? addReasons(totals.withheldBy, pass.releasedBy!, -1)
        : addReasons(totals.withheldBy, pass.withheldBy),
      lastDeliveredAt: pass.receipt ? at : totals.lastDeliveredAt,
      owed: pass.owed ? unsettled({ ...totals.owed, ...pass.owed }) : totals.owed,
    },
  };
}

function unsettled(owed: NonNullable<Pass['owed']>): SinkTotals['owed'] {
  const left = Object.entries(owed).filter((entry): entry is [string, number] => entry[1] !== null);
  return left.length > 0 ? Object.fromEntries(left) : undefined;
}

/** Of all a sink's lanes. */
export function sinkTotalsOf(watermarks: Watermark[]): SinkTotals {
  return watermarks
    .map(({ totals }) => totals)
    .reduce((sum, one) => ({
      rows: sum.rows + one.rows,
      bytes: sum.bytes + one.bytes,
      withheldBy: addReasons(sum.withheldBy, one.withheldBy),
      lastDeliveredAt: ((one.lastDeliveredAt ?? '') > (sum.lastDeliveredAt ?? '') ? one : sum)
        .lastDeliveredAt,
    }));
}

export function addReasons(counts: ReasonCounts, more: ReasonCounts, sign = 1): ReasonCounts {
  const sum = { ...counts };
  for (const [reason, rows] of Object.entries(more) as [WithholdingReason, number][]) {
    sum[reason] = (sum[reason] ?? 0) + sign * rows;
    if (sum[reason] === 0) delete sum[reason];
  }
  return sum;
}

export function countOf(counts: ReasonCounts): number {
  return Object.values(counts).reduce((sum, rows) => sum + rows, 0);
}
