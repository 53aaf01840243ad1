import type { Subject, Verdict } from '../privacy';
import { question, type QuestionOptions } from './question';

// What the gate, and all else that judges rows, asks of policy.

export interface VerdictsQuestion {
  workspaceId: string;
  subjects: Subject[];
  /** Directories that narrow a sink or a query. They change no class. */
  within?: string[];
  /** Asks what an erasure covers: `ignore` for what a rule on this alone would, and anything else for the rest. */
  alone?: { kind: 'directory' | 'session'; target: string };
}

export interface VerdictsAnswer {
  /** Differs after every change to the workspace's rules. It is no count, which a failover could repeat. */
  version: number;
  redact: boolean;
  /** One for each subject, in order. */
  verdicts: Verdict[];
}

export interface LeaseRequest {
  workspaceId: string;
  leaseId: string;
  version: number;
}

/** With no answer the asker waits, whatever the reason. A late grant would be of a lease that has run out. */
const FAIL_CLOSED: QuestionOptions = { isQuick: true, failsAsUnavailable: true };

export const VERDICTS = question<VerdictsQuestion, VerdictsAnswer>('policy', 'verdicts', FAIL_CLOSED);
/** Takes or renews a lease to deliver under `version`. Refused once the rules have changed. */
export const HOLD_LEASE = question<LeaseRequest, { granted: boolean }>('policy', 'hold lease', FAIL_CLOSED);
export const RELEASE_LEASE = question<LeaseRequest, { released: boolean }>(
  'policy',
  'release lease',
  FAIL_CLOSED,
);
