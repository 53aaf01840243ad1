import { Injectable } from '@nestjs/common';
import type { Receipt } from '@weir/shared/contracts/api';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { Problem } from '@weir/shared/contracts/problems';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { recordGap } from './gaps';
import { Superseded } from './lease';
import { sinkHeld } from '../sinks/hold';
import { noSuchSink, type Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { Claims, IN_LANE, laneParams } from './claims';
import {
  firstWatermark,
  follows,
  type Lane,
  lanesOf,
  type Pass,
  type Watermark,
  type WithheldScopes,
} from './pass';
import { project, type RangePassed, receiptOf } from './project';

const REPLAY_PAGE_EVENTS = 500;

/** An uncheckable intent stays until its own bytes have a receipt: they may have arrived, as an erasure must say. */
const IS_CHECKABLE = "pass ->> 'isUncheckable' IS NULL";

const streamOf = ({ sink, partition }: Lane): string => `passes-${sink.id}-${partition}`;

/** Records each sink's passes, its intents, and the rows that it has left for a backfill. */
@Injectable()
export class Ledger {
  private readonly events = new EventStore<RangePassed>('exporter');

  constructor(
    private readonly database: Database,
    private readonly claims: Claims,
    private readonly sinks: SinkStore,
  ) {}

  /** One for each partition. */
  watermarks(workspace: Workspace, sink: Sink): Promise<Watermark[]> {
    return this.database.transaction(workspace.id, (tx) => this.watermarksIn(tx, workspace, sink));
  }

  async watermark({ workspace, sink, partition }: Lane): Promise<Watermark> {
    return (await this.watermarks(workspace, sink))[partition]!;
  }

  /** Must be durable before the object is written, so that a crash leaves no object unaccounted for. */
  intend(lane: Lane, pass: Pass, canBeReadBack: boolean): Promise<void> {
    return this.database.transaction(lane.workspace.id, async (tx) => {
      await this.checkTurn(tx, lane, pass);
      await this.checkActive(tx, lane.sink);
      const intent = { ...pass, isUncheckable: !canBeReadBack || undefined };
      await tx.query(
        `INSERT INTO exporter.intents (sink_id, partition, location, content_hash, intended_at, pass)
         VALUES ($1, $2, $3, $4, now(), $5)
         ON CONFLICT (workspace_id, sink_id, partition, location, content_hash)
         DO UPDATE SET intended_at = now(), pass = excluded.pass`,
        [...laneParams(lane), pass.location, pass.receipt!.contentHash, JSON.stringify(intent)],
      );
    });
  }

  /** The intents that a next attempt can settle. A failed backfill's rows are left for the next backfill. */
  async intents(lane: Lane): Promise<Pass[]> {
    const sql = `SELECT pass FROM exporter.intents WHERE ${IN_LANE} AND (${IS_CHECKABLE} OR (pass ->> 'backfill' IS NULL
                 AND (pass ->> 'from')::bigint > (SELECT coalesce(max(seq), 0) FROM exporter.watermarks WHERE ${IN_LANE})))`;
    return (await this.database.query<{ pass: Pass }>(lane.workspace.id, sql, laneParams(lane))).map(
      ({ pass }) => pass,
    );
  }

  /** For a location with no object. Recent intents stay, because a frozen process may yet write one of them. */
  async dropOldIntents(lane: Lane, location: string): Promise<void> {
    await this.database.query(
      lane.workspace.id,
      `DELETE FROM exporter.intents WHERE ${IN_LANE}
       AND pass -> 'receipt' ->> 'location' = $3 AND intended_at < now() - interval '1 hour'`,
      [...laneParams(lane), location],
    );
  }

  async dropIntents(lane: Lane): Promise<void> {
    await this.database.query(
      lane.workspace.id,
      `DELETE FROM exporter.intents WHERE ${IN_LANE}`,
      laneParams(lane),
    );
  }

  /** Stores the receipt and moves the watermark, in one transaction. */
  record(
    lane: Lane,
    pass: Pass,
    alongside?: (tx: Transaction) => Promise<void>,
  ): Promise<Receipt | undefined> {
    return this.database.transaction(lane.workspace.id, async (tx) => {
      const watermark = await this.checkTurn(tx, lane, pass);
      // An object that exists needs its receipt whatever has happened to the sink since. Passes that come with
      // `alongside` are exempt too, since they are recorded while the sink is held.
      if (!pass.receipt && !alongside) await this.checkActive(tx, lane.sink);
      await alongside?.(tx);
      const event: RangePassed = { type: 'range-passed', at: new Date().toISOString(), ...pass };
      const eventSeq = await this.events.append(tx, streamOf(lane), [event]);
      const rangeStart = pass.backfill === undefined ? pass.from : null;
      // By range too: an attempt from before a restore has another name.
      await tx.query(
        `DELETE FROM exporter.intents WHERE ${IN_LANE}
         AND (location = $3 OR (pass ->> 'backfill' IS NULL AND (pass ->> 'from')::bigint <= $4))
         AND (${IS_CHECKABLE} OR (content_hash = $5 AND (location = $3 OR (pass ->> 'from')::bigint = $6)))`,
        [...laneParams(lane), pass.location, pass.through, pass.receipt?.contentHash, rangeStart],
      );
      await project(tx, lane, watermark, [{ seq: eventSeq, event }]);
      await recordGap(tx, lane, pass, event.at);
      return receiptOf(event);
    });
  }

  /** Empties what is derived for the lane, and builds it again from its events. */
  async replay(tx: Transaction, lane: Lane): Promise<void> {
    const head = await this.events.lock(tx, streamOf(lane));
    for (const table of ['watermarks', 'passes', 'withheld'])
      await tx.query(`DELETE FROM exporter.${table} WHERE ${IN_LANE}`, laneParams(lane));
    let watermark = firstWatermark(lane);
    for (let after = 0; after < head; after += REPLAY_PAGE_EVENTS) {
      const page = await this.events.read(tx, streamOf(lane), after, REPLAY_PAGE_EVENTS);
      watermark = await project(tx, lane, watermark, page);
    }
  }

  /** The first segments after `after` that have withheld rows, by sequence number. */
  async withheld(lane: Lane, after: number, limit: number): Promise<Map<number, WithheldScopes>> {
    const found = await this.database.query<{ seq: number; scopes: WithheldScopes }>(
      lane.workspace.id,
      `SELECT seq, scopes FROM exporter.withheld WHERE ${IN_LANE} AND seq > $3 ORDER BY seq LIMIT $4`,
      [...laneParams(lane), after, limit],
    );
    return new Map(found.map(({ seq, scopes }) => [seq, scopes]));
  }

  private async watermarksIn(tx: Transaction, workspace: Workspace, sink: Sink): Promise<Watermark[]> {
    const saved = await tx.query<Watermark & { partition: number }>(
      'SELECT partition, seq, backfills, totals FROM exporter.watermarks WHERE workspace_id = tenancy.tenant() AND sink_id = $1',
      [sink.id],
    );
    return lanesOf(workspace, sink).map(
      (lane) => saved.find((one) => one.partition === lane.partition) ?? firstWatermark(lane),
    );
  }

  private async checkTurn(tx: Transaction, lane: Lane, pass: Pass): Promise<Watermark> {
    if (!(await this.claims.renewIn(tx, lane))) throw new Superseded();
    const watermark = (await this.watermarksIn(tx, lane.workspace, lane.sink))[lane.partition]!;
    if (!follows(watermark, pass)) throw new Superseded();
    return watermark;
  }

  private async checkActive(tx: Transaction, { id, era }: Sink): Promise<void> {
    const sink = (await this.sinks.loadIn(tx)).live.find((candidate) => candidate.id === id);
    if (!sink) throw noSuchSink();
    if (sink.paused) throw new SinkPaused(sink);
    // It was held and resumed since the caller looked.
    if (sink.era !== era) throw new Superseded();
  }
}

export class SinkPaused extends Problem {
  constructor(sink: Sink) {
    const { code, message } = sink.heldSince
      ? sinkHeld(sink)
      : { code: 'sink-paused', message: `The sink is paused. Run "weir sink resume ${sink.name}".` };
    super(409, code, message);
  }
}
