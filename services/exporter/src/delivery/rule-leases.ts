import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { HOLD_LEASE, type LeaseRequest, RELEASE_LEASE } from '@weir/shared/contracts/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { Questions } from '@weir/shared/platform/questions';
import type { Permit } from '../sinks/destination';
import { underLease } from '../ledger/lease';

/** How long one answer about a lease serves all who share it. */
const SHARED_ANSWER_MS = 200;

/** Writes that overlap, under one version of a workspace's rules, share a lease. The last to end gives it back. */
interface SharedLease {
  request: LeaseRequest;
  writes: number;
  asked?: { at: number; answer: Promise<{ granted: boolean }> };
}

/** The only source of a permit to write rows. */
@Injectable()
export class RuleLeases {
  private readonly leases = new Map<string, SharedLease>();

  constructor(private readonly questions: Questions<typeof HOLD_LEASE | typeof RELEASE_LEASE>) {}

  /** Runs `work` under the caller's claim and a lease on the rules that allowed the rows. `policy set` waits for it. */
  async write<Result>(
    { workspace, version }: { workspace: Workspace; version: number },
    renewClaim: () => Promise<boolean>,
    work: (permit: Permit) => Promise<Result>,
  ): Promise<Result> {
    const name = `${workspace.id} ${version}`;
    const lease = this.leases.get(name) ?? {
      request: { workspaceId: workspace.id, leaseId: randomUUID(), version },
      writes: 0,
    };
    this.leases.set(name, lease);
    const hold = async (): Promise<boolean> => {
      const [{ granted }, isOwner] = await Promise.all([this.ask(lease), renewClaim()]);
      return granted && isOwner;
    };
    lease.writes++;
    try {
      return await underLease(hold, work, SHARED_ANSWER_MS);
    } finally {
      if (--lease.writes === 0) {
        this.leases.delete(name);
        // A lease expires by itself, so a lost release only makes a rule change wait longer.
        await this.questions.ask(RELEASE_LEASE, lease.request).catch(() => undefined);
      }
    }
  }

  private ask(lease: SharedLease): Promise<{ granted: boolean }> {
    const now = Date.now();
    if (!lease.asked || Math.abs(now - lease.asked.at) >= SHARED_ANSWER_MS)
      lease.asked = { at: now, answer: this.questions.ask(HOLD_LEASE, lease.request) };
    return lease.asked.answer;
  }
}
