import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { Metrics, type Sample } from '@weir/shared/platform/metrics';
import { limitsOf, STORED_BYTES } from '@weir/shared/tenancy/quotas';
import { Settings } from '@weir/shared/platform/settings';
import { countInEach, listWorkspaces } from '@weir/shared/tenancy/workspaces';
import { UNPUBLISHED } from '@weir/shared/store/tables';

@Injectable()
export class CaptureMetrics {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    metrics: Metrics,
  ) {
    metrics.readAtScrape(() => this.read());
  }

  private async read(): Promise<Sample[]> {
    const workspaces = await listWorkspaces(this.database);
    const unpublished = await countInEach(this.database, workspaces, UNPUBLISHED);
    const stored = await countInEach(this.database, workspaces, STORED_BYTES);
    return workspaces.flatMap((workspace) => {
      const labels = { workspace: workspace.id };
      const { size } = limitsOf(workspace, this.settings.quotas);
      const samples: Sample[] = [
        ['weir_relay_backlog_segments', labels, unpublished.get(workspace.id)!],
        ['weir_workspace_stored_bytes', labels, stored.get(workspace.id)!],
      ];
      if (size !== 'unlimited') samples.push(['weir_workspace_size_quota_bytes', labels, size]);
      return samples;
    });
  }
}
