import { Injectable } from '@nestjs/common';
import type { Bucket, DeliveryPoint, InputOf, ReplyOf } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { SinkStore } from '../sinks/sink-store';

const HOUR_MS = 60 * 60 * 1000;

const PASSES = 'exporter.passes WHERE workspace_id = tenancy.tenant()';
const FIRST = `SELECT min((SELECT min(at) FROM ${PASSES} AND sink_id = sink)) AS at FROM unnest($1::uuid[]) AS sink`;
/** What a backfill withholds was counted when it was first withheld. */
const POINTS = `
  SELECT sink_id, date_trunc($2, at, 'UTC') AS start,
    coalesce(sum((receipt ->> 'rows')::int), 0) AS rows,
    coalesce(sum((receipt ->> 'byteCount')::int), 0) AS bytes,
    coalesce(sum((SELECT sum(value::int) FROM json_each_text(withheld_by))) FILTER (WHERE NOT is_backfill), 0)::bigint AS withheld
  FROM ${PASSES} AND sink_id = ANY($1) AND at >= coalesce($3::timestamptz, '-infinity')
  GROUP BY 1, 2 ORDER BY 2`;

/** What each sink has shipped and withheld over time. As in its totals, exports of runs do not count. */
@Injectable()
export class Deliveries {
  constructor(
    private readonly database: Database,
    private readonly sinks: SinkStore,
  ) {}

  async list(workspace: Workspace, query: InputOf<'listDeliveries'>): Promise<ReplyOf<'listDeliveries'>> {
    const sinks = await this.sinks.namedOrAll(workspace, query.sink);
    const ids = sinks.map(({ id }) => id);
    const since = query.since === undefined ? undefined : new Date(query.since);
    const bucket = query.bucket ?? fitting(since ?? (await this.firstPass(workspace, ids)));
    type Found = Omit<DeliveryPoint, 'at'> & { sink_id: string; start: Date };
    const found = await this.database.query<Found>(workspace.id, POINTS, [ids, bucket, since]);
    const pointsOf = (id: string): DeliveryPoint[] =>
      found
        .filter(({ sink_id, rows, withheld }) => sink_id === id && rows + withheld > 0)
        .map(({ start, rows, withheld, bytes }) => ({ at: start.toISOString(), rows, withheld, bytes }));
    return { bucket, sinks: sinks.map(({ id, name }) => ({ sink: name, points: pointsOf(id) })) };
  }

  private async firstPass(workspace: Workspace, sinkIds: string[]): Promise<Date> {
    const [first] = await this.database.query<{ at: Date | null }>(workspace.id, FIRST, [sinkIds]);
    return first!.at ?? new Date();
  }
}

function fitting(start: Date): Bucket {
  const hours = (Date.now() - start.getTime()) / HOUR_MS;
  return hours <= 3 ? 'minute' : hours <= 8 * 24 ? 'hour' : 'day';
}
