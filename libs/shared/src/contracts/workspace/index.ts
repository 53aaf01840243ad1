import type { Limits } from '../api';

export interface Workspace {
  id: string;
  name: string;
  /** Fixed for the workspace's life, because a session's partition must never change. */
  partitions: number;
  /** Those that the operator has set for it. */
  quotas?: Partial<Limits>;
}

export const HOME_WORKSPACE = 'default';

export function partitionsOf(workspace: Workspace): number[] {
  return Array.from({ length: workspace.partitions }, (_, partition) => partition);
}
