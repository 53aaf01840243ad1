export const WITHHOLDING_REASONS = [
  /** The row's cwd is private. */
  'directory',
  'touched-path',
  /** The row may retell a session that is about something private. */
  'retells-session',
  /** Something private had come before its session's model. */
  'after-private',
  /** It summarises, or follows from, a session or a sub-agent that Weir has not read. */
  'unknown-session',
  /** Its transcript never named a directory. */
  'no-directory',
  'source-rule',
  'session-rule',
  /** Allowed, but not among this sink's directories or sources. */
  'sink-scope',
] as const;

export type WithholdingReason = (typeof WITHHOLDING_REASONS)[number];

/** Rows that only these hold back are "held", and a release lets them go. */
export const RELEASABLE_REASONS: WithholdingReason[] = ['after-private', 'no-directory', 'unknown-session'];
