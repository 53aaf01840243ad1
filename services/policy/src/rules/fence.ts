import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { LEASE_MS, QUESTION_TIMEOUT_MS } from '@weir/shared/platform/settings';
import type { LeaseRequest } from '@weir/shared/contracts/questions';
import { Problem } from '@weir/shared/contracts/problems';
import { PolicyStore } from './policy-store';

const POLL_MS = 25;
const ERASURE_PATIENCE_MS = 0.6 * QUESTION_TIMEOUT_MS;

/** A delivery holds a lease on the version of the rules behind it, and a change waits for the older leases. */
@Injectable()
export class Fence {
  constructor(
    private readonly database: Database,
    private readonly store: PolicyStore,
  ) {}

  /** Waits briefly if an erasure is running. Its end changes the version, so the caller must then judge again. */
  async hold(request: LeaseRequest): Promise<boolean> {
    for (const deadline = performance.now() + ERASURE_PATIENCE_MS; performance.now() < deadline;) {
      const granted = await this.tryToHold(request);
      if (granted !== 'erasing') return granted;
      await sleep(4 * POLL_MS);
    }
    throw new Problem(
      503,
      'erasure-unfinished',
      'An erasure is under way. Delivery goes on when its rows are gone.',
    );
  }

  private tryToHold({ workspaceId, leaseId, version }: LeaseRequest): Promise<boolean | 'erasing'> {
    return this.database.transaction(workspaceId, async (tx) => {
      // Under the lock a change either comes first and refuses this lease, or comes after and sees it.
      const current = await this.store.lock(tx);
      if (current.stamp !== version) return false;
      if (current.state.erasing.length > 0) return 'erasing';
      await tx.query(
        `INSERT INTO policy.leases (id, version, expires_at) VALUES ($1, $2, clock_timestamp() + $3 * interval '1 ms')
         ON CONFLICT (workspace_id, id) DO UPDATE SET expires_at = excluded.expires_at`,
        [leaseId, current.version, LEASE_MS],
      );
      return true;
    });
  }

  /** Also deletes the expired leases of dead processes. */
  async release({ workspaceId, leaseId }: LeaseRequest): Promise<boolean> {
    const ended = await this.database.query<{ id: string }>(
      workspaceId,
      'DELETE FROM policy.leases WHERE workspace_id = tenancy.tenant() AND (id = $1 OR expires_at < now()) RETURNING id',
      [leaseId],
    );
    return ended.some(({ id }) => id === leaseId);
  }

  /** Takes at most one lease's length, because older leases cannot be renewed. */
  async waitForLeasesBefore(workspaceId: string, version: number): Promise<void> {
    const older = (): Promise<unknown[]> =>
      this.database.query(
        workspaceId,
        'SELECT FROM policy.leases WHERE workspace_id = tenancy.tenant() AND version < $1 AND expires_at > now() LIMIT 1',
        [version],
      );
    for (const deadline = performance.now() + LEASE_MS; performance.now() < deadline; await sleep(POLL_MS))
      if ((await older()).length === 0) return;
    // Any that remain were dated before the clock was set back. Their holders' own timers have run out.
    await this.database.query(
      workspaceId,
      'DELETE FROM policy.leases WHERE workspace_id = tenancy.tenant() AND version < $1',
      [version],
    );
  }
}
