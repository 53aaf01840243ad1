const SINK = ['workspace', 'sink'];

// prettier-ignore
/** Read from the store, so every replica that reports one gives the same figure. Workspaces and sinks are ids. */
export const STORED = {
  weir_sink_lag_rows: ['gauge', SINK, 'Rows that the sink has not passed'],
  weir_sink_oldest_undelivered_age_seconds: ['gauge', SINK, 'Since the oldest of them was stored, or 0'],
  weir_sink_shipped_rows_total: ['counter', SINK, 'Rows delivered'],
  weir_sink_shipped_bytes_total: ['counter', SINK, 'Bytes delivered'],
  weir_sink_withheld_rows: ['gauge', SINK, 'Rows held back at the gate, less those that a backfill has sent'],
  weir_sink_breaker_open: ['gauge', SINK, "1 while the sink's last try has failed and it waits for the next"],
  weir_sink_paused: ['gauge', SINK, '1 while the sink is paused'],
  weir_relay_backlog_segments: ['gauge', ['workspace'], 'Segments that are stored and not yet published'],
  weir_workspace_stored_bytes: ['gauge', ['workspace'], 'Bytes of rows, before compression'],
  weir_workspace_size_quota_bytes: ['gauge', ['workspace'], 'The size quota, where there is one'],
} as const;

// prettier-ignore
/** Counted by each process for itself. */
export const COUNTED = {
  weir_ingested_rows_total: [['workspace'], 'Rows stored, by any way in'],
  weir_quota_refusals_total: [['workspace', 'code'], 'Requests and ingress batches that a quota refused'],
} as const;

export type Labels = Record<string, string>;
export type Sample = [name: keyof typeof STORED, labels: Labels, value: number];
