import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type LeaseRequest, PolicyQuestions } from '@weir/shared/contracts/privacy';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { Permit } from '../sinks/destination';
import { underLease } from './lease';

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

  constructor(private readonly policy: PolicyQuestions) {}

  /** Holds the caller's claim, and a lease on the rules that allowed the rows, which `policy set` waits for. */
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
        // It runs out by itself, so a lost release only makes a rule change wait longer.
        await this.policy.releaseLease(lease.request).catch(() => undefined);
      }
    }
  }

  private ask(lease: SharedLease): Promise<{ granted: boolean }> {
    const now = Date.now();
    if (!lease.asked || Math.abs(now - lease.asked.at) >= SHARED_ANSWER_MS)
      lease.asked = { at: now, answer: this.policy.holdLease(lease.request) };
    return lease.asked.answer;
  }
}
