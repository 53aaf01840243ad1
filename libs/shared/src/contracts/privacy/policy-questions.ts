import type { PrivacyClass } from './privacy-class';
import type { Subject } from './subject';

export interface Cause {
  by:
    | 'marker'
    | 'rule'
    | 'default'
    | 'source-rule'
    | 'session-rule'
    | 'weir-data'
    | 'anything-private'
    | 'relative-path'
    | 'unreadable';
  /** The marker file, the rule's directory, source or session, or the path that could not be read. */
  at?: string;
  /** Null where a marker could not be read. */
  class: PrivacyClass | null;
  /** For people: a marker's unknown word, a read error, or the link or worktree that led here. */
  note?: string;
  /**
   * The version at which its rule or the default was last set. Of equally strict causes the latest is given. For
   * `weir-data` and `anything-private` it is that of the latest private rule.
   */
  since?: number;
}

export interface Verdict {
  /** Null means no verdict: whoever asked must wait. */
  class: PrivacyClass | null;
  /** What decided it. Left out for `full`. */
  cause?: Cause;
  /** The subject lies outside the question's `within`. */
  outside?: true;
}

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

/** How long a granted or renewed lease holds up a change to the rules. */
export const LEASE_MS = 6000;

/** What the other services ask the policy service. A rejection means that there is no answer. */
export abstract class PolicyQuestions {
  /** Its questions are function calls, and not messages. */
  readonly isLocal?: boolean;

  abstract verdicts(question: VerdictsQuestion): Promise<VerdictsAnswer>;

  /** Takes or renews a lease to deliver under `version`. Refused once the rules have changed. */
  abstract holdLease(request: LeaseRequest): Promise<{ granted: boolean }>;

  abstract releaseLease(request: LeaseRequest): Promise<{ released: boolean }>;
}
