import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { rowsStream } from '@weir/shared/store/tables';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { firstWatermark, type Watermark } from '../ledger/pass';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';

const POSITIONS = `
  SELECT
    (SELECT json_object_agg(stream, seq) FROM capture.streams
     WHERE workspace_id = tenancy.tenant() AND stream = ANY($1)) AS heads,
    (SELECT json_object_agg(sink_id || '/' || partition, json_build_object('seq', seq, 'backfills', backfills, 'totals', totals))
     FROM exporter.watermarks WHERE workspace_id = tenancy.tenant()) AS saved`;

interface Positions {
  heads: Record<string, number> | null;
  saved: Record<string, Watermark> | null;
}

export interface SinkLag {
  sink: Sink;
  /** One for each partition. */
  watermarks: Watermark[];
  /** That the sink has not passed. */
  segments: number;
}

/** From the store, because Kafka knows nothing of a new sink, and forgets an idle one. No backlog makes it slower. */
@Injectable()
export class Lag {
  constructor(
    private readonly database: Database,
    private readonly sinks: SinkStore,
  ) {}

  of(workspace: Workspace): Promise<SinkLag[]> {
    return this.database.transaction(workspace.id, async (tx) => {
      const { live } = await this.sinks.loadIn(tx);
      if (live.length === 0) return [];
      const partitions = partitionsOf(workspace);
      const { heads, saved } = (await tx.query<Positions>(POSITIONS, [partitions.map(rowsStream)]))[0]!;
      return live.map((sink) => {
        const watermarks = partitions.map(
          (partition) => saved?.[`${sink.id}/${partition}`] ?? firstWatermark({ workspace, sink, partition }),
        );
        const behind = watermarks.map(({ seq }, partition) => (heads?.[rowsStream(partition)] ?? 0) - seq);
        return { sink, watermarks, segments: behind.reduce((sum, one) => sum + Math.max(one, 0), 0) };
      });
    });
  }
}
