import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import {
  RUN_DELIVERIES,
  type RunDelivery,
  SINK_PLACES,
  type SinkWatermarks,
} from '@weir/shared/contracts/questions';
import { RUN_SOURCE } from '@weir/shared/store/segments';
import { Answers } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { SEGMENT_ENTRIES } from '@weir/shared/store/tables';
import { Ledger } from '../ledger/ledger';
import { Destinations } from '../sinks/destinations';
import type { Sink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';
import { CopyChecker } from './copy-checker';

/** How far one sink has come with each run. `$3` is where the sink began, by partition. */
const PROGRESS = `
  SELECT place, coalesce(sum(rows) FILTER (WHERE segment.seq > coalesce(mark.seq, began)), 0) AS unpassed,
    bool_and(segment.seq > began AND segment.seq <= coalesce(mark.seq, 0) AND held.seq IS NULL) AS "isStreamed",
    max(segment.seq) <= (
      SELECT coalesce(max(through_seq), 0) FROM exporter.run_receipts
      WHERE workspace_id = tenancy.tenant() AND session_key = key AND sink_id = $1) AS "isExported"
  FROM unnest($2::text[]) WITH ORDINALITY AS wanted (key, place)
  CROSS JOIN LATERAL (
    SELECT partition, seq, rows, ($3::bigint[])[partition + 1] AS began FROM ${SEGMENT_ENTRIES} AS segments
    WHERE session_key = key OFFSET 0) AS segment
  LEFT JOIN exporter.watermarks AS mark
    ON mark.workspace_id = tenancy.tenant() AND mark.sink_id = $1 AND mark.partition = segment.partition
  LEFT JOIN exporter.withheld AS held
    ON held.workspace_id = tenancy.tenant() AND held.sink_id = $1 AND held.partition = segment.partition
      AND held.seq = segment.seq
  GROUP BY place, key`;

interface Progress {
  place: number;
  unpassed: number;
  isStreamed: boolean;
  isExported: boolean;
}

/** Tells retention what the sinks have had. A removed sink counts for nothing. */
@Injectable()
export class DeliveryAnswers {
  constructor(
    private readonly database: Database,
    private readonly sinks: SinkStore,
    private readonly ledger: Ledger,
    private readonly destinations: Destinations,
    answers: Answers,
  ) {
    answers.on(SINK_PLACES, (workspace) => this.places(workspace));
    answers.on(RUN_DELIVERIES, ({ workspace, sessionKeys, readsCopies }) =>
      this.runs(workspace, sessionKeys, readsCopies),
    );
  }

  private async places(workspace: Workspace): Promise<SinkWatermarks[]> {
    const { live } = await this.sinks.load(workspace);
    return Promise.all(
      live.map(async (sink) => ({
        sink: sink.name,
        passed: (await this.ledger.watermarks(workspace, sink)).map(({ seq }) => seq),
      })),
    );
  }

  private async runs(
    workspace: Workspace,
    sessionKeys: string[],
    readsCopies: boolean,
  ): Promise<RunDelivery[]> {
    const deliveries = sessionKeys.map((): RunDelivery => ({ isSent: false, waiting: [] }));
    const progress = new Map<Sink, Progress[]>();
    for (const sink of (await this.sinks.load(workspace)).live) {
      const found = await this.database.query<Progress>(workspace.id, PROGRESS, [
        sink.id,
        sessionKeys,
        sink.start,
      ]);
      progress.set(sink, found);
      for (const { place, unpassed, isStreamed, isExported } of found) {
        const delivery = deliveries[place - 1]!;
        delivery.isSent ||= isStreamed || isExported;
        if (unpassed > 0 && !isExported && takesRuns(sink))
          delivery.waiting.push({ sink: sink.name, rows: unpassed });
      }
    }
    for (const [sink, found] of readsCopies ? progress : []) {
      const destination = this.destinations.open(workspace, sink);
      // What cannot be read back has acknowledged the run, and no more can be known.
      if (!destination.objects) continue;
      const checker = new CopyChecker(this.database, workspace, sink, destination);
      for (const { place, isStreamed, isExported } of found) {
        const delivery = deliveries[place - 1]!;
        if (!(isStreamed || isExported) || delivery.waiting.length > 0 || delivery.checkedAt) continue;
        const key = sessionKeys[place - 1]!;
        if ((isExported && (await checker.hasExport(key))) || (isStreamed && (await checker.hasRows(key))))
          Object.assign(delivery, { checkedAt: sink.name, faultyAt: undefined });
        else delivery.faultyAt ??= sink.name;
      }
    }
    return deliveries;
  }
}

function takesRuns({ sources }: Sink): boolean {
  return sources.length === 0 || sources.some((source) => source.toLowerCase() === RUN_SOURCE);
}
