import { Injectable } from '@nestjs/common';
import type { ReplyOf } from '@weir/shared/contracts/api';
import { Database, hasLapsed, MINE, NO_WORKSPACE, type Transaction } from '@weir/shared/platform/database';
import { DataKey } from '@weir/shared/platform/sealing';
import { LEASE_MS, Settings } from '@weir/shared/platform/settings';
import type { Erasure, Progress } from './progress';
import { addToRecord, type KeptRecord, NOTHING_ERASED, publicRecord } from './record';

export const PROGRESS = 'erasure progress';

type Sealed = { sealed_progress: Buffer };

/** Stores erasures under way, and the records of ended ones. A target is looked up only by its fingerprint. */
@Injectable()
export class ErasureStore {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly settings: Settings,
  ) {}

  fingerprint(keeperId: string, kind: string, target: string): string {
    return this.dataKey.fingerprinter(keeperId, 'erasure')(JSON.stringify([kind, target]));
  }

  async add(
    tx: Transaction,
    id: string,
    kind: string,
    fingerprint: string,
    progress: Progress,
  ): Promise<void> {
    await tx.query(
      'INSERT INTO policy.erasures (id, kind, fingerprint, sealed_progress) VALUES ($1, $2, $3, $4)',
      [id, kind, fingerprint, this.seal(tx.workspaceId, progress)],
    );
    await tx.query('UPDATE tenancy.workspaces SET erasures = erasures + 1 WHERE id = tenancy.tenant()');
  }

  async has(tx: Transaction, id: string): Promise<boolean> {
    const sql = `SELECT FROM policy.erasures WHERE ${MINE} AND id = $1`;
    return (await tx.query(sql, [id])).length > 0;
  }

  /** The records of this target's ended erasures, oldest first. */
  async ended(keeperId: string, fingerprint: string): Promise<KeptRecord[]> {
    const sql = `SELECT sealed_progress FROM policy.erasures WHERE ${MINE} AND fingerprint = $1 AND ended_at IS NOT NULL ORDER BY begun_at`;
    return (await this.database.query<Sealed>(keeperId, sql, [fingerprint])).map(
      (row) => this.unseal(keeperId, row).record,
    );
  }

  /** Undefined if there has never been such an erasure. */
  async haveEnded(keeperId: string, fingerprint: string): Promise<boolean | undefined> {
    const sql = `SELECT bool_and(ended_at IS NOT NULL) AS ended FROM policy.erasures WHERE ${MINE} AND fingerprint = $1`;
    const [found] = await this.database.query<{ ended: boolean | null }>(keeperId, sql, [fingerprint]);
    return found!.ended ?? undefined;
  }

  /** The ids of the workspaces that keep an unfinished erasure. */
  async busyKeepers(): Promise<string[]> {
    const found = await this.database.query<{ id: string }>(
      NO_WORKSPACE,
      `SELECT id FROM tenancy.workspaces WHERE erasures > 0 AND erased_at IS NULL
       UNION SELECT workspace_id FROM policy.erasures WHERE ${MINE} AND ended_at IS NULL`,
    );
    return found.map(({ id }) => id);
  }

  /** Takes or renews the lead of the keeper's oldest unfinished erasure, unless another process has it. */
  async lead(keeperId: string): Promise<Erasure | undefined> {
    const [found] = await this.database.query<Omit<Erasure, 'keeperId' | 'progress'> & Sealed>(
      keeperId,
      `UPDATE policy.erasures SET leader = $1, led_until = now() + ${LEASE_MS} * interval '1 ms'
       WHERE ${MINE} AND (leader IS NULL OR leader = $1 OR ${hasLapsed('led_until', LEASE_MS)}) AND ended_at IS NULL
         AND id = (SELECT id FROM policy.erasures WHERE ${MINE} AND ended_at IS NULL ORDER BY begun_at LIMIT 1)
       RETURNING id, begun_at::text AS "begunAt", steps, sealed_progress`,
      [this.settings.instanceId],
    );
    return found && { ...found, keeperId, progress: this.unseal(keeperId, found) };
  }

  /** Does nothing if another process has saved this step first. */
  async save({ keeperId, id, steps }: Erasure, progress: Progress): Promise<void> {
    await this.database.query(
      keeperId,
      `WITH saved AS (
         UPDATE policy.erasures SET steps = steps + 1, sealed_progress = $3, ended_at = CASE WHEN $4 THEN now() END
         WHERE ${MINE} AND id = $1 AND steps = $2 RETURNING ended_at
       ) UPDATE tenancy.workspaces SET erasures = erasures - 1 FROM saved
         WHERE id = tenancy.tenant() AND ended_at IS NOT NULL`,
      [id, steps, this.seal(keeperId, progress), progress.next.stage === 'done'],
    );
  }

  /** Merges this target's records that were not yet returned to a caller, and marks them as returned. */
  report(keeperId: string, fingerprint: string): Promise<KeptRecord | undefined> {
    return this.database.transaction(keeperId, async (tx) => {
      const untold = `${MINE} AND fingerprint = $1 AND ended_at IS NOT NULL AND NOT is_reported`;
      const found = await tx.query<Sealed>(
        `SELECT sealed_progress FROM policy.erasures WHERE ${untold} FOR UPDATE`,
        [fingerprint],
      );
      if (found.length === 0) return undefined;
      // A workspace's record names its sinks, so it is returned once and then blanked.
      const blank = this.seal(keeperId, { next: { stage: 'done' }, record: NOTHING_ERASED });
      await tx.query(
        `UPDATE policy.erasures SET is_reported = true, sealed_progress = coalesce($2, sealed_progress) WHERE ${untold}`,
        [fingerprint, keeperId === NO_WORKSPACE ? blank : null],
      );
      return found.map((row) => this.unseal(keeperId, row).record).reduce(addToRecord, NOTHING_ERASED);
    });
  }

  async list(workspaceId: string): Promise<ReplyOf<'listErasures'>> {
    const found = await this.database.query<
      { id: string; kind: string; begun_at: Date; ended_at: Date | null } & Sealed
    >(workspaceId, `SELECT * FROM policy.erasures WHERE ${MINE} ORDER BY begun_at`);
    return found.map((row) => ({
      id: row.id,
      kind: row.kind,
      begunAt: row.begun_at.toISOString(),
      endedAt: row.ended_at?.toISOString() ?? null,
      ...publicRecord(this.unseal(workspaceId, row).record),
    }));
  }

  private seal(keeperId: string, progress: Progress): Buffer {
    return this.dataKey.sealJson(keeperId, PROGRESS, progress);
  }

  private unseal(keeperId: string, { sealed_progress }: Sealed): Progress {
    return this.dataKey.unsealJson<Progress>(keeperId, PROGRESS, sealed_progress);
  }
}
