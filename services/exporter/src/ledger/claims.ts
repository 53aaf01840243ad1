import { Injectable } from '@nestjs/common';
import type { SinkStatus } from '@weir/shared/contracts/api';
import { Database, hasLapsed, type Transaction } from '@weir/shared/platform/database';
import type { Problem } from '@weir/shared/contracts/problems';
import { LEASE_MS, Settings } from '@weir/shared/platform/settings';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { Lane } from './pass';

export type Waiting = NonNullable<SinkStatus['waiting']>;

export const IN_LANE = 'workspace_id = tenancy.tenant() AND sink_id = $1 AND partition = $2';

export function laneParams({ sink, partition }: Lane): [string, number] {
  return [sink.id, partition];
}

/**
 * Which process may deliver on a lane. A consumer group spreads the work, but it cannot fence a
 * member that has lost a partition, and `weir export` works outside it.
 */
@Injectable()
export class Claims {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  /** False while another process holds the lane. */
  async take(lane: Lane): Promise<boolean> {
    const taken = await this.database.query(
      lane.workspace.id,
      `INSERT INTO exporter.claims (sink_id, partition, owner, expires_at) VALUES ($1, $2, $3, now() + $4 * interval '1 ms')
       ON CONFLICT (workspace_id, sink_id, partition) DO UPDATE SET owner = excluded.owner, expires_at = excluded.expires_at
       WHERE claims.owner = excluded.owner OR ${hasLapsed('claims.expires_at', LEASE_MS)} RETURNING owner`,
      [...laneParams(lane), this.settings.instanceId, LEASE_MS],
    );
    return taken.length > 0;
  }

  /** False once another process has taken the lane, even if it has let go since. */
  renew(lane: Lane): Promise<boolean> {
    return this.database.transaction(lane.workspace.id, (tx) => this.renewIn(tx, lane));
  }

  /** When true, no other process can take the lane before the transaction ends. */
  async renewIn(tx: Transaction, lane: Lane): Promise<boolean> {
    const renewed = await tx.query(
      `UPDATE exporter.claims SET expires_at = now() + $4 * interval '1 ms' WHERE ${IN_LANE} AND owner = $3 RETURNING owner`,
      [...laneParams(lane), this.settings.instanceId, LEASE_MS],
    );
    return renewed.length > 0;
  }

  /** Gives up the claim, and records for `weir status` what the lane waits for. */
  async release(lane: Lane, problem: Problem | undefined): Promise<void> {
    await this.database.query(
      lane.workspace.id,
      `UPDATE exporter.claims SET expires_at = '-infinity', waiting = CASE WHEN $4::text IS NOT NULL THEN
         json_build_object('code', $4::text, 'reason', $5::text, 'since', coalesce(waiting ->> 'since', $6),
           'nextTryAt', waiting ->> 'nextTryAt') END
       WHERE ${IN_LANE} AND owner = $3`,
      [
        ...laneParams(lane),
        this.settings.instanceId,
        problem?.code,
        problem?.message.replaceAll('\0', ''),
        new Date().toISOString(),
      ],
    );
  }

  /** Adds the time of the next try to what `release` recorded. */
  async noteNextTry(lane: Lane, at: Date): Promise<void> {
    await this.database.query(
      lane.workspace.id,
      `UPDATE exporter.claims SET waiting = (waiting::jsonb || jsonb_build_object('nextTryAt', $3::text))::json
       WHERE ${IN_LANE} AND waiting IS NOT NULL`,
      [...laneParams(lane), at.toISOString()],
    );
  }

  /** By sink id: the latest reason among its lanes, and the time when the first of them began to wait. */
  async waiting(workspace: Workspace): Promise<Map<string, Waiting>> {
    const found = await this.database.query<{ sink_id: string; waiting: Waiting; since: string }>(
      workspace.id,
      `SELECT sink_id, waiting, min(waiting ->> 'since') OVER (PARTITION BY sink_id) AS since FROM exporter.claims
       WHERE workspace_id = tenancy.tenant() AND waiting IS NOT NULL ORDER BY waiting ->> 'nextTryAt' NULLS FIRST`,
    );
    return new Map(found.map(({ sink_id, waiting, since }) => [sink_id, { ...waiting, since }]));
  }
}
