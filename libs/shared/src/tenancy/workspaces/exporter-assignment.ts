import type { Transaction } from '../../platform/database';
import { EventStore } from '../../platform/events';
import { Problem } from '../../contracts/problems';
import type { Settings } from '../../platform/settings';
import type { Workspace } from '../../contracts/workspace';

/** Who delivers a workspace's rows in the background: the shared pool, or exporters of its own. */
export type ExporterAssignment = 'shared' | 'dedicated';

type Assigned = { type: 'exporter-assigned'; exporter: ExporterAssignment; actor: string };

/** Assigns the transaction's workspace. Appends an event only if the assignment changes. */
export async function assignExporter(
  tx: Transaction,
  service: 'policy' | 'exporter',
  exporter: ExporterAssignment,
  actor: string,
): Promise<void> {
  const changed = await tx.query(
    `UPDATE tenancy.workspaces SET dedicated_at = CASE WHEN $1 THEN now() END
     WHERE id = tenancy.tenant() AND (dedicated_at IS NOT NULL) <> $1 RETURNING id`,
    [exporter === 'dedicated'],
  );
  if (changed.length === 0) return;
  const event: Assigned = { type: 'exporter-assigned', exporter, actor };
  await new EventStore<Assigned>(service).append(tx, 'workspace', [event]);
}

/** A tenant's own exporter answers for no other tenant. */
export function checkExporterAnswersFor({ exporterWorkspaces }: Settings, { name }: Workspace): void {
  if (!exporterWorkspaces || exporterWorkspaces.includes(name)) return;
  throw new Problem(
    421,
    'other-exporter',
    'This exporter is dedicated to other workspaces. Send the request to the shared exporters.',
  );
}
