import { splitSubject, type Subject } from '@weir/shared/contracts/privacy';
import type { Scope } from '@weir/shared/store/segments';
import { pathsOfRow } from '../../rows/drafts/sent-scope';

/** The points on which today's reader may overrule the one that stored a row. */
export interface Settled {
  /** Searched trees that can be dropped, because the reader has listed the files that the output shows. */
  trees: readonly string[];
  /** The reader can tell whether the line retells its session. */
  retelling: boolean;
}

/**
 * The union of both scopes, less what is settled. The stored one may know places that cannot be found again: those of
 * damaged lines, of ignored lines, and in text that redaction has removed.
 */
export function neverLooser(stored: Scope, found: Scope, settled: Settled): Scope {
  const paths = new Set(found.paths);
  const kept = (stored.paths ?? []).filter(
    (subject) => !paths.has(subject) && !isSettled(subject, paths, settled),
  );
  // `isName` may come from a repair, which sets it on every line whose scope was lost.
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

/** Drops the settled trees from a row's own `paths`. */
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
