import type { Postgres } from './engine/postgres';
import type { World } from './world/world';

const LANES = `
  SELECT sink.id AS "sinkId", place - 1 AS partition,
    coalesce((SELECT seq FROM exporter.watermarks
              WHERE workspace_id = tenancy.tenant() AND sink_id = sink.id AND partition = place - 1), 0) AS seq,
    coalesce((SELECT seq FROM capture.streams
              WHERE workspace_id = tenancy.tenant() AND stream = 'rows-' || place - 1), 0) AS head
  FROM unnest($1::uuid[]) AS sink (id), generate_series(1, $2::int) AS place ORDER BY 1, 2`;

interface Lane {
  sinkId: string;
  partition: number;
  seq: number;
  head: number;
}

/** Reads the watermarks straight from their table, after every commit that moves one or a head. */
export class Watermarks {
  private lanes: (Lane & { sink: string })[] = [];

  /** `sinks` has their names, by id. */
  constructor(
    private readonly world: World,
    private readonly postgres: Postgres,
    private readonly workspace: { id: string; partitions: number },
    private readonly sinks: Map<string, string>,
  ) {}

  get areAtHeads(): boolean {
    return this.lanes.every(({ seq, head }) => seq >= head);
  }

  /** Not while a transaction is open. */
  async read(): Promise<void> {
    const { world, postgres, workspace, sinks } = this;
    await postgres.become('weir_exporter', workspace.id);
    const found = await postgres.query<Lane>(LANES, [[...sinks.keys()], workspace.partitions]);
    this.lanes = found.map((lane) => ({ ...lane, sink: sinks.get(lane.sinkId)! }));
    const instant = world.instant();
    const span = { begun: instant, ended: instant };
    for (const { sink, partition, seq, head } of this.lanes)
      world.events.push({ type: 'watermark', sink, partition, seq, head, ...span });
    for (const sink of sinks.values())
      if (this.lanes.every((lane) => lane.sink !== sink || lane.seq >= lane.head))
        world.events.push({ type: 'caught-up', sink, ...span });
    const places = this.lanes.map(({ sink, partition, seq, head }) => `${sink} p${partition} ${seq}/${head}`);
    world.note(`watermarks: ${places.join(', ')}`);
  }

  /** The log's offset may only follow the store. */
  checkOffset(group: string, partition: number, offset: number): void {
    const lane = this.lanes.find((one) => group.endsWith(`.${one.sink}`) && one.partition === partition);
    if (offset > (lane?.seq ?? 0))
      this.world.complain('offset-ahead', `${group} committed ${offset} on partition ${partition} too soon.`);
  }
}
