import type { PrivacyClass } from './privacy-class';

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
