import { Injectable } from '@nestjs/common';
import type { ReasonCounts, Receipt } from '@weir/shared/api';
import { Database } from '@weir/shared/database';
import type { Workspace } from '@weir/shared/tenancy';
import type { Lane } from '../ledger/pass';
import type { Sink } from '../sinks/sink';

export interface RecordedPass {
  isBackfill: boolean;
  from: number;
  through: number;
  withheldBy: ReasonCounts;
  receipt: Receipt | null;
}

const SELECT = `
  SELECT is_backfill AS "isBackfill", from_seq AS "from", through_seq AS through,
    withheld_by AS "withheldBy", receipt
  FROM exporter.passes WHERE workspace_id = tenancy.tenant() AND sink_id = ANY($1)`;

/** Reads the record of deliveries, oldest first. */
@Injectable()
export class Passes {
  constructor(private readonly database: Database) {}

  ofLane({ workspace, sink, partition }: Lane): Promise<RecordedPass[]> {
    return this.database.query(workspace.id, `${SELECT} AND partition = $2 ORDER BY event_seq`, [
      [sink.id],
      partition,
    ]);
  }

  /** Without backfills. */
  since(workspace: Workspace, sinks: readonly Sink[], since: string): Promise<RecordedPass[]> {
    const sql = `${SELECT} AND at >= $2 AND NOT is_backfill ORDER BY at, event_seq`;
    return this.database.query(workspace.id, sql, [sinks.map(({ id }) => id), since]);
  }
}
