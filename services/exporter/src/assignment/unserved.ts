import { Injectable, Optional } from '@nestjs/common';
import type { SinkStatus } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { Settings } from '@weir/shared/platform/settings';
import { findWorkspaceById } from '@weir/shared/tenancy/workspaces';
import { type Workspace } from '@weir/shared/contracts/workspace';
import { RowTopics } from '@weir/shared/platform/topics';
import { groupOf } from '../sinks/group-of';

/** Explains the backlog of a dedicated workspace whose exporters are not there to explain it. */
@Injectable()
export class Unserved {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    @Optional() private readonly topics?: RowTopics,
  ) {}

  /** An exporter is in a sink's group for as long as the sink is behind. */
  async explain(workspace: Workspace, sinks: SinkStatus[]): Promise<SinkStatus[]> {
    const heldUp = sinks.filter(({ state }) => state === 'behind' || state === 'waiting');
    if (!this.topics || heldUp.length === 0) return sinks;
    const dedicatedAt = (await findWorkspaceById(this.database, workspace.id))?.dedicatedAt?.toISOString();
    if (!dedicatedAt) return sinks;

    const empty = await this.topics.emptyGroups(
      heldUp.map((sink) => groupOf(this.settings, workspace, sink)),
    );
    const reason =
      'The workspace has exporters of its own, and none is running. An operator can start one, or run ' +
      `"weir workspace set ${workspace.name} --exporter shared".`;
    return sinks.map((sink) => {
      if (!empty.includes(groupOf(this.settings, workspace, sink))) return sink;
      const since = [dedicatedAt, sink.lastDeliveredAt ?? ''].sort()[1]!;
      return { ...sink, state: 'waiting', waiting: { code: 'no-exporter', reason, since, nextTryAt: null } };
    });
  }
}
