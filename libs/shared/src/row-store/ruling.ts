import {
  knownClass,
  type PrivacyClass,
  splitSubject,
  type Subject,
  type Verdict,
  type WithholdingReason,
} from '../privacy';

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
}

export const ALLOWED: Ruling = { class: 'full' };

/** No verdict outranks `local-only`, because the answer may yet be `ignore`. */
const STRICTNESS: Ruling['class'][] = ['full', 'local-only', null, 'ignore'];

/** Of equally strict rulings the first gives the reason. */
export function stricter(one: Ruling, other: Ruling | undefined): Ruling {
  if (!other) return one;
  const ruling = STRICTNESS.indexOf(other.class) > STRICTNESS.indexOf(one.class) ? other : one;
  return (one.outside ?? other.outside) && !ruling.outside ? { ...ruling, outside: true } : ruling;
}

export function strictest(rulings: Ruling[]): Ruling {
  return rulings.reduce(stricter, ALLOWED);
}

const REASON_BY_KIND = {
  cwd: 'directory',
  nowhere: 'directory',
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
  const why = { reason: REASON_BY_KIND[kind], path: value || undefined, outside };
  if (verdict.class !== null) return { ...why, class: knownClass(verdict.class) };
  const problem = `Weir cannot tell whether ${value} is private. ${cause?.note ?? 'The policy service gave no verdict.'}`;
  return { ...why, class: null, problem };
}
