import {
  knownClass,
  type PrivacyClass,
  splitSubject,
  type Subject,
  type Verdict,
  type WithholdingReason,
} from '../../contracts/privacy';
import { Problem } from '../../contracts/problems';

/** The class of some rows, and why. */
export interface Ruling {
  /** Null means no verdict. */
  class: PrivacyClass | null;
  /** Left out for `full`. */
  reason?: WithholdingReason;
  /** The directory, path, source or session behind the reason. */
  path?: string;
  /** Why there is no verdict. */
  problem?: string;
  /** Something the rows are about lies outside the directories that were asked for. */
  outside?: true;
  /** The rows' session has been erased, so nothing at all may be kept of them. */
  isErased?: true;
  /** Names the rule, marker or gap behind it. Setting a rule again makes it another cause. */
  cause?: string;
  /** The client's feature by which the cause came into the rows' session. */
  feature?: string;
  /** Set if only these hold the rows back, so that a release of their causes would let them go. */
  holds?: Ruling[];
}

export const ERASED_CAUSE = 'erased';
/** The cause when rows draw on a session or a sub-agent that Weir has not read. */
export const UNKNOWN_CAUSE = 'unknown-session';

/** For the rows of a session that an older Weir stored, until capture has redacted and read them again. */
export const UPGRADING: Ruling = {
  class: null,
  problem: 'Weir is upgrading the rows that an older version stored.',
};

export function upgrading(): Problem {
  return new Problem(503, 'upgrading', UPGRADING.problem!);
}

/** For the rows of a session whose facts cannot be read, and of all sessions that draw on it. */
export const DAMAGED: Ruling = {
  class: null,
  problem:
    'What Weir has stored of this session, or of one that it draws on, is damaged. Run "weir doctor --repair".',
};

export const ALLOWED: Ruling = { class: 'full' };

/** Null (no verdict) outranks `local-only`, because the answer may yet be `ignore`. */
const STRICTNESS: Ruling['class'][] = ['full', 'local-only', null, 'ignore'];

/** If both are equally strict, the first gives the reason. */
export function stricter(one: Ruling, other: Ruling | undefined): Ruling {
  if (!other) return one;
  const ruling = STRICTNESS.indexOf(other.class) > STRICTNESS.indexOf(one.class) ? other : one;
  return (one.outside ?? other.outside) && !ruling.outside ? { ...ruling, outside: true } : ruling;
}

export function strictestRuling(rulings: Ruling[]): Ruling {
  return rulings.reduce(stricter, ALLOWED);
}

export function asRetold(ruling: Ruling): Ruling {
  return ruling.class === 'full' ? ruling : { ...ruling, reason: 'retells-session' };
}

/** Nothing private holds the rows: Weir only cannot tell which directory or session they come from. */
export function isOnlyUnplaced({ holds }: Ruling): boolean {
  return holds?.every(({ reason }) => reason !== 'after-private') ?? false;
}

/** The ruling on rows that follow something private: at most `local-only`, so they are still recorded. */
export function asFollowing(ruling: Ruling): Ruling {
  if (ruling.class === 'full' || ruling.cause === UNKNOWN_CAUSE) return ruling;
  return { ...ruling, class: ruling.class && 'local-only', reason: 'after-private' };
}

/** Adds the holds that no release has waived. A waived hold can still put the rows outside a sink's scope. */
export function withHolds(firm: Ruling, all: Ruling[], isWaived: (cause: string) => boolean): Ruling {
  const holds = all.filter(
    (hold) => hold.class === null || (hold.class !== 'full' && !isWaived(hold.cause!)),
  );
  let ruling = holds.reduce(stricter, firm);
  if (all.some(({ outside }) => outside)) ruling = { ...ruling, outside: true };
  return firm.class === 'full' && ruling.class === 'local-only' ? { ...ruling, holds } : ruling;
}

const REASON_BY_KIND = {
  cwd: 'directory',
  nowhere: 'directory',
  repository: 'directory',
  touched: 'touched-path',
  searched: 'touched-path',
  'own-transcript': 'touched-path',
  private: 'retells-session',
  source: 'source-rule',
  session: 'session-rule',
} as const;

export function rulingOn(subject: Subject, verdict: Verdict): Ruling {
  const { outside, cause } = verdict;
  if (verdict.class === 'full') return outside ? { class: 'full', outside } : ALLOWED;
  const [kind, value] = splitSubject(subject);
  const why = { reason: REASON_BY_KIND[kind], path: value || undefined, outside, cause: nameOf(cause) };
  if (verdict.class !== null) return { ...why, class: knownClass(verdict.class) };
  const problem = `Weir cannot tell whether ${value} is private. ${cause?.note ?? 'The policy service gave no verdict.'}`;
  return { ...why, class: null, problem };
}

function nameOf(cause: Verdict['cause']): string {
  return `${cause?.by} ${cause?.class} ${cause?.since} ${cause?.at}`;
}
