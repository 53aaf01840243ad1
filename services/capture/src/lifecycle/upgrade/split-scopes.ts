import type { RowSpan, Scope, SegmentIndex } from '@weir/shared/store/segments';
import { addToRuns } from '../../rows/drafts/draft';

/** A row's stored scope, its newly found scope, and its size. */
export type RowScopes = [stored: number, found: number, bytes: number];

/**
 * Sinks' ledgers and erasures name scopes by position, so no position may come to mean other rows. If any scope is
 * split, all the stored ones are left empty, and the new ones follow them with `splitFrom` set.
 */
export function splitScopes(
  stored: Scope[],
  found: Scope[],
  rows: RowScopes[],
): Pick<SegmentIndex, 'scopes' | 'runs'> {
  const foundFor = new Map(rows.map(([from, to]) => [from, to]));
  const runs: RowSpan[] = [];
  if (rows.every(([from, to]) => foundFor.get(from) === to)) {
    for (const [from, , bytes] of rows) addToRuns(runs, from, bytes);
    const scopes = stored.map((scope, place) =>
      foundFor.has(place) ? { ...found[foundFor.get(place)!]!, splitFrom: scope.splitFrom } : scope,
    );
    return { scopes, runs };
  }

  const scopes = stored.map(({ splitFrom }): Scope => ({ cwd: null, erased: true, splitFrom }));
  const places = new Map<number, number>();
  for (const [from, to, bytes] of rows) {
    const pair = from * found.length + to;
    if (!places.has(pair)) places.set(pair, scopes.push({ ...found[to]!, splitFrom: from }) - 1);
    addToRuns(runs, places.get(pair)!, bytes);
  }
  return { scopes, runs };
}
