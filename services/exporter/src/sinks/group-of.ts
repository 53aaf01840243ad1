import type { Settings } from '@weir/shared/platform/settings';
import type { Workspace } from '@weir/shared/contracts/workspace';

/** The sink's consumer group, which is the same whichever exporters serve it. */
export function groupOf({ logPrefix }: Settings, workspace: Workspace, sink: { name: string }): string {
  return `${logPrefix}.${workspace.name}.${sink.name}`;
}
