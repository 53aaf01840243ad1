import { Injectable } from '@nestjs/common';
import type { ReasonCounts, Receipt } from '@weir/shared/contracts/api';
import { eachLine } from '@weir/shared/store/segments';
import { Heads } from '../delivery/heads';
import { exportIdOf } from '../delivery/pass-of';
import { type ExportBatch, type Decision, Gate } from '../gate/gate';
import { Claims } from '../ledger/claims';
import { Ledger } from '../ledger/ledger';
import { addReasons, countOf, type Lane, type Pass, type SentScopes } from '../ledger/pass';
import { type RangePassed, receiptOf } from '../ledger/project';
import { Passes } from '../ledger/passes';
import { FoundRows } from '../restore/found-rows';
import { sizeAndHashOf } from '../sinks/destination';
import { FORMATS } from '../sinks/formats/formats';
import { LaneHistory } from './lane-history';
import { ObjectWriter, type SinkRepair } from './object-writer';

/** A pass whose object is to be written again. */
export interface DamagedPass {
  eventSeq: number;
  pass: RangePassed;
  sent: SentScopes;
  /** Shared by all the lane's damaged passes, and kept up to date. */
  history: LaneHistory;
}

interface Reading {
  lines: Buffer[];
  rows: number;
  /** The oldest version of the rules behind the decisions. */
  version: number;
  /** The first batch's, which was read before the others. */
  lastRemoval?: number;
  decisions: Decision[];
}

const isFound = ({ from, through }: Pass): boolean => from > through;

/** Writes an object again with the rows that it held, less those that the gate no longer allows. */
@Injectable()
export class RowRepair {
  constructor(
    private readonly gate: Gate,
    private readonly ledger: Ledger,
    private readonly passes: Passes,
    private readonly claims: Claims,
    private readonly found: FoundRows,
    private readonly heads: Heads,
    private readonly writer: ObjectWriter,
  ) {}

  /** The passes that now own these receipts. The caller must hold the lane until it has repaired them. */
  async passesOf(lane: Lane, receipts: Receipt[]): Promise<DamagedPass[]> {
    const wanted = new Set(receipts.map(({ exportId }) => exportId));
    const history = new LaneHistory();
    const passes = new Map<number, DamagedPass>();
    for await (const { seq: eventSeq, event: pass } of this.passes.eventsOf(lane)) {
      const sent = history.add(pass);
      if (pass.repair) passes.delete(pass.repair.of.eventSeq);
      if (pass.receipt && wanted.has(pass.receipt.exportId))
        passes.set(eventSeq, { eventSeq, pass, sent, history });
    }
    return [...passes.values()];
  }

  async rewrite(repair: SinkRepair, lane: Lane, damaged: DamagedPass): Promise<Receipt> {
    const before = receiptOf(damaged.pass)!;
    const reading = await this.read(lane, damaged);
    const content = await FORMATS[lane.sink.format].encode(reading.lines);
    const digest = sizeAndHashOf(content);
    const { version, rows, lines, decisions } = reading;
    await this.writer.write(repair, before, { ...digest, content, version }, () => this.claims.renew(lane));
    if (digest.contentHash === before.contentHash) return before;

    const { backfills } = await this.ledger.watermark(lane);
    const change = changeOf(damaged, decisions);
    const withheld = countOf(change.withheldBy);
    const { deliveredAt, repaired, ...kept } = before;
    const receipt = {
      ...kept,
      ...digest,
      exportId: exportIdOf(before.location, digest.contentHash),
      rows,
      withheld: before.withheld + withheld,
      repaired: {
        replaces: before.exportId,
        withheld: (repaired?.withheld ?? 0) + withheld,
        gone: (repaired?.gone ?? 0) + Math.max(before.rows - rows - withheld, 0),
      },
    };
    const pass = { ...change, backfill: backfills + 1, receipt, lastRemoval: reading.lastRemoval };
    const recorded = await this.ledger.record(lane, pass, async (tx) => {
      if (isFound(pass)) await this.found.replace(tx, lane, [before.exportId, receipt.exportId], lines);
    });
    damaged.history.add(pass);
    repair.result.withheldBy = addReasons(repair.result.withheldBy, change.withheldBy);
    repair.result.gone += receipt.repaired.gone - (repaired?.gone ?? 0);
    return recorded!;
  }

  private async read(lane: Lane, { pass, sent }: DamagedPass): Promise<Reading> {
    const batches = isFound(pass) ? await this.foundRows(lane, pass) : this.sentRows(lane, pass, sent);
    const reading: Reading = { lines: [], rows: 0, version: Infinity, decisions: [] };
    for await (const { content, version, decisions, lastRemoval } of batches) {
      reading.lastRemoval ??= lastRemoval;
      reading.version = Math.min(reading.version, version);
      reading.lines = reading.lines.concat(content);
      for (const part of content) reading.rows += [...eachLine(part)].length;
      if (!isFound(pass)) reading.decisions = reading.decisions.concat(decisions);
    }
    return reading;
  }

  private sentRows(lane: Lane, { from, through }: Pass, sent: SentScopes): AsyncIterable<ExportBatch> {
    const span = { after: from - 1, through, owed: sent.seqs, sent };
    return this.found.without(lane, this.gate.readRowsSince(lane, span));
  }

  /** An object that was found after a restore has no range, so its rows are looked for in the whole partition. */
  private async foundRows(lane: Lane, { receipt }: Pass): Promise<AsyncIterable<ExportBatch>> {
    const head = (await this.heads.deliverable(lane.workspace))[lane.partition]!;
    // At least one batch, for the version of the rules.
    const allowed = this.gate.readRowsSince(lane, { after: 0, through: Math.max(head, 1) });
    return this.found.within(lane, receipt!.exportId, allowed);
  }
}

/** Rows that have become private join those that are left for a backfill. */
function changeOf({ eventSeq, pass, history }: DamagedPass, decisions: Decision[]): Pass {
  const withheldBy: ReasonCounts = {};
  const withheld: Pass['withheld'] = {};
  const sent: Record<number, number[]> = {};
  for (const { seq, scope, rows, withheld: why } of decisions) {
    if (why) {
      withheldBy[why.reason] = (withheldBy[why.reason] ?? 0) + rows;
      (withheld[seq] ??= { ...history.withheld.get(seq) })[scope] = why.reason;
    } else (sent[seq] ??= []).push(scope);
  }
  const { from, through, location, receipt } = pass;
  const of = { eventSeq, rows: receipt!.rows, byteCount: receipt!.byteCount };
  const releasedBy = addReasons({}, withheldBy, -1);
  return { from, through, location, withheldBy, releasedBy, withheld, repair: { of, sent } };
}
