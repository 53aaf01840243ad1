import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database, MINE } from '@weir/shared/platform/database';
import { Notices } from '@weir/shared/platform/notices';
import { codeOf } from '@weir/shared/contracts/problems';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { Drive } from './destination';
import { Destinations } from './destinations';
import { folderOf, type Sink } from './sink';
import { SinkStore } from './sink-store';

/** Of each lane, and of run exports. */
const NEWEST_OBJECTS = `
  (SELECT DISTINCT ON (partition) receipt ->> 'location' AS location FROM exporter.passes
   WHERE ${MINE} AND sink_id = $1 AND receipt IS NOT NULL ORDER BY partition, event_seq DESC)
  UNION ALL (SELECT receipt ->> 'location' FROM exporter.run_receipts
   WHERE ${MINE} AND sink_id = $1 AND receipt -> 'repaired' IS NULL ORDER BY event_seq DESC LIMIT 1)`;
const ADDED_AT = `SELECT min(at) AS at FROM exporter.events WHERE ${MINE} AND stream = 'sinks' AND strpos(event::text, $1) > 0`;

export const isAway = (error: unknown): boolean => codeOf(error) === 'target-away';

/** Knows whether a sink's directory is the one that it has delivered to. */
@Injectable()
export class Drives {
  /** By sink. A mount that hangs takes an I/O thread for each look, and the process has few. */
  private readonly looks = new Map<string, Promise<void>>();

  constructor(
    private readonly database: Database,
    private readonly destinations: Destinations,
    private readonly sinks: SinkStore,
    private readonly notices: Notices,
  ) {}

  /** Throws `target-away` unless it is. A directory that has no mark, and is plainly the sink's, gets one. */
  check(workspace: Workspace, sink: Sink): Promise<void> {
    const key = `${sink.id} ${sink.mark}`;
    const look = this.looks.get(key) ?? this.look(workspace, sink).finally(() => this.looks.delete(key));
    this.looks.set(key, look);
    return look;
  }

  /** Takes whatever is at the sink's path for its directory. The old one is no longer known, should it come back. */
  async replace({ workspace, actor }: Caller, sink: Sink): Promise<Sink> {
    const mark = randomUUID();
    await this.destinations.driveOf(workspace, { ...sink, mark })!.mark();
    await this.sinks.decide(workspace, () => [{ type: 'sink-marked', id: sink.id, mark, actor }]);
    this.notices.announce({ about: 'sinks', workspaceId: workspace.id });
    return { ...sink, mark };
  }

  private async look(workspace: Workspace, sink: Sink): Promise<void> {
    const drive = this.destinations.driveOf(workspace, sink);
    if (!drive) return;
    try {
      await drive.check();
    } catch (error) {
      if (!isAway(error) || !(await this.isOwn(workspace, sink, drive))) throw error;
      await drive.mark();
    }
    if (sink.mark) return;
    await this.sinks.decide(workspace, ({ live }) =>
      live
        .filter(({ id, mark }) => id === sink.id && !mark)
        .map(({ id }) => ({ type: 'sink-marked', id, mark: id, actor: 'upgrade' })),
    );
  }

  private async isOwn(workspace: Workspace, { id, name, mark }: Sink, drive: Drive): Promise<boolean> {
    const { live, removed } = await this.sinks.load(workspace);
    const all = [...live, ...removed];
    const markNow = all.find((sink) => sink.id === id)?.mark;
    if ((markNow ?? id) !== (mark ?? id)) return false;
    const newest = await this.database.query<{ location: string }>(workspace.id, NEWEST_OBJECTS, [id]);
    if (markNow) {
      // A copy may drop empty folders. An older copy, or a folder that an earlier version made, lacks these.
      for (const { location } of newest) if (!(await drive.has(location))) return false;
      return newest.length > 0 || drive.has(folderOf({ name, id }));
    }
    if (await drive.showsUse(all.map((sink) => sink.id))) return true;
    if (newest.length > 0) return false;
    const [added] = await this.database.query<{ at: Date }>(workspace.id, ADDED_AT, [id]);
    return drive.mayBeAsAdded(added!.at);
  }
}
