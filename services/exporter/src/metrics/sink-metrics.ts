import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { Metrics, type Sample } from '@weir/shared/platform/metrics';
import { Settings } from '@weir/shared/platform/settings';
import { listWorkspaces } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { SEGMENT_ENTRIES } from '@weir/shared/store/tables';
import { countOf, sinkTotalsOf } from '../ledger/pass';
import { Lag, type SinkLag } from './lag';

const BACKLOG = `
  SELECT coalesce(sum(rows), 0) AS rows, coalesce(extract(epoch FROM now() - min(appended_at)), 0)::float8 AS seconds,
    EXISTS (SELECT FROM exporter.claims
            WHERE workspace_id = tenancy.tenant() AND sink_id = $2 AND waiting IS NOT NULL) AS "hasFailed"
  FROM unnest($1::bigint[]) WITH ORDINALITY AS start (after, place),
  LATERAL (SELECT rows, appended_at FROM ${SEGMENT_ENTRIES} AS segments
           WHERE partition = place - 1 AND seq > after OFFSET 0) AS later`;

const CAUGHT_UP = { rows: 0, seconds: 0, hasFailed: false };

/** The shared pool reports every sink, also of a tenant whose own exporters are not running. Those report none. */
@Injectable()
export class SinkMetrics {
  constructor(
    private readonly database: Database,
    private readonly lag: Lag,
    metrics: Metrics,
    settings: Settings,
  ) {
    if (!settings.exporterWorkspaces) metrics.readAtScrape(() => this.read());
  }

  /** In turn, so that a scrape takes one connection. */
  private async read(): Promise<Sample[]> {
    const samples: Sample[] = [];
    for (const workspace of await listWorkspaces(this.database)) {
      for (const lag of await this.lag.of(workspace)) samples.push(...(await this.ofSink(workspace, lag)));
    }
    return samples;
  }

  private async ofSink({ id }: Workspace, { sink, watermarks, segments }: SinkLag): Promise<Sample[]> {
    const after = watermarks.map(({ seq }) => seq);
    const [{ rows, seconds, hasFailed } = CAUGHT_UP] =
      segments > 0 ? await this.database.query<typeof CAUGHT_UP>(id, BACKLOG, [after, sink.id]) : [];
    const totals = sinkTotalsOf(watermarks);
    const labels = { workspace: id, sink: sink.id };
    return [
      ['weir_sink_lag_rows', labels, rows],
      ['weir_sink_oldest_undelivered_age_seconds', labels, Math.max(seconds, 0)],
      ['weir_sink_shipped_rows_total', labels, totals.rows],
      ['weir_sink_shipped_bytes_total', labels, totals.bytes],
      ['weir_sink_withheld_rows', labels, countOf(totals.withheldBy)],
      ['weir_sink_breaker_open', labels, Number(hasFailed && rows > 0 && !sink.paused)],
      ['weir_sink_paused', labels, Number(sink.paused)],
    ];
  }
}
