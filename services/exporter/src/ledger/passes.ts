import { Injectable } from '@nestjs/common';
import type { ExportPosition, ReasonCounts, Receipt } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { EventStore, type StoredEvent } from '@weir/shared/platform/events';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { type Lane, lanesOf } from './pass';
import type { RangePassed } from './project';
import type { Sink } from '../sinks/sink';

export interface RecordedPass {
  isBackfill: boolean;
  from: number;
  through: number;
  withheldBy: ReasonCounts;
  receipt: Receipt | null;
}

/** How far replicas' clocks may differ. */
const CLOCK_SKEW_MS = 60_000;
const PAGE_EVENTS = 500;

const COLUMNS = `is_backfill AS "isBackfill", from_seq AS "from", through_seq AS through, withheld_by AS "withheldBy", receipt`;
const SELECT = `SELECT ${COLUMNS} FROM exporter.passes WHERE workspace_id = tenancy.tenant() AND sink_id = ANY($1)`;

/** Reads the record of deliveries, oldest first. */
@Injectable()
export class Passes {
  private readonly events = new EventStore<RangePassed>('exporter');

  constructor(private readonly database: Database) {}

  ofLane({ workspace, sink, partition }: Lane): Promise<RecordedPass[]> {
    return this.database.query(workspace.id, `${SELECT} AND partition = $2 ORDER BY event_seq`, [
      [sink.id],
      partition,
    ]);
  }

  async *eventsOf({ workspace, sink, partition }: Lane): AsyncGenerator<StoredEvent<RangePassed>> {
    for (let after = 0; ; after += PAGE_EVENTS) {
      const page = await this.database.transaction(workspace.id, (tx) =>
        this.events.read(tx, `passes-${sink.id}-${partition}`, after, PAGE_EVENTS),
      );
      yield* page;
      if (page.length < PAGE_EVENTS) return;
    }
  }

  /** The last event of each lane. */
  async position(workspace: Workspace): Promise<ExportPosition> {
    const lanes = await this.database.query<{ lane: string; seq: number }>(
      workspace.id,
      `SELECT replace(stream, 'passes-', '') AS lane, seq FROM exporter.streams
       WHERE workspace_id = tenancy.tenant() AND starts_with(stream, 'passes-')`,
    );
    return Object.fromEntries(lanes.map(({ lane, seq }) => [lane, seq]));
  }

  /** Without backfills. */
  after(workspace: Workspace, sinks: readonly Sink[], position: ExportPosition): Promise<RecordedPass[]> {
    const lanes = sinks.flatMap((sink) => lanesOf(workspace, sink));
    return this.database.query(
      workspace.id,
      `SELECT later.* FROM unnest($1::uuid[], $2::int[], $3::bigint[]) AS lane (sink, number, after), LATERAL (
         SELECT ${COLUMNS}, at, event_seq FROM exporter.passes WHERE workspace_id = tenancy.tenant()
           AND sink_id = sink AND partition = number AND event_seq > after AND NOT is_backfill) AS later
       ORDER BY at, event_seq`,
      [
        lanes.map(({ sink }) => sink.id),
        lanes.map(({ partition }) => partition),
        lanes.map(({ sink, partition }) => position[`${sink.id}-${partition}`] ?? 0),
      ],
    );
  }

  /** Without backfills, and without what a clock that was ahead has dated. */
  since(workspace: Workspace, sinks: readonly Sink[], since: string): Promise<RecordedPass[]> {
    const sql = `${SELECT} AND at BETWEEN $2 AND $3 AND NOT is_backfill ORDER BY at, event_seq`;
    return this.database.query(workspace.id, sql, [
      sinks.map(({ id }) => id),
      since,
      new Date(Date.now() + CLOCK_SKEW_MS),
    ]);
  }
}
