import { splitSubject, type Subject } from '@weir/shared/contracts/privacy';
import type { Scope } from '@weir/shared/store/segments';
import { pathsOfRow } from '../../rows/drafts/sent-scope';

/** What today's reader knows better than the one that stored a row. */
export interface Settled {
  /** Searched trees, of which it has read what the output shows. */
  trees: readonly string[];
  /** It can tell whether the line retells its session. */
  retelling: boolean;
}

/**
 * All that either scope is about, less what has been settled. The stored one may hold what cannot be found again:
 * the places of damaged lines, of ignored lines, and of words that a secret's marker has swallowed.
 */
export function neverLooser(stored: Scope, found: Scope, settled: Settled): Scope {
  const paths = new Set(found.paths);
  const kept = (stored.paths ?? []).filter(
    (subject) => !paths.has(subject) && !isSettled(subject, paths, settled),
  );
  // A repair marks each line as a name when it has lost their scopes.
  const isDoubtful =
    !settled.retelling || stored.isName || kept.some((subject) => subject.startsWith('searched:'));
  return {
    ...stored,
    paths: paths.size + kept.length > 0 ? [...paths, ...kept] : undefined,
    retells: found.retells ?? (isDoubtful ? stored.retells : undefined),
    isName: stored.isName ?? found.isName,
    summarises: stored.summarises ?? found.summarises,
    step: undefined,
    splitFrom: undefined,
  };
}

/** The same for a row's own `paths`. */
export function unsettledPaths(paths: readonly string[], { trees }: Settled): readonly string[] {
  if (trees.length === 0) return paths;
  const settled = new Set(pathsOfRow({ touched: trees, searched: trees }));
  return paths.filter((path) => !settled.has(path));
}

function isSettled(subject: Subject, found: Set<Subject>, { trees }: Settled): boolean {
  const [, path] = splitSubject(subject);
  // A known session's file is judged by a link to that session.
  return trees.includes(path) || found.has(`own-transcript:${path}`);
}
