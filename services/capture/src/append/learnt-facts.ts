import { ERASED_SESSION, type FactsBySession, mergeFacts } from '@weir/shared/row-store';
import { placesOf } from '@weir/shared/segments';
import { type Draft, scopeOfRows } from '../rows/draft';
import { type Arrival, GrowingTimeline } from './growing-timeline';
import type { Sorted } from './sort-rows';

type Appended = { sessionKey: string; draft: Draft; isErased?: boolean } & Partial<Sorted>;

/**
 * What some drafts add to the facts that are `known`, which also gives their scopes their steps. Before they have been
 * sorted, every row counts.
 */
export function learntFacts(appended: Appended[], known: FactsBySession): FactsBySession {
  const facts: FactsBySession = new Map();
  const timelines = new Map<string, GrowingTimeline>();
  // Only what they copy bears on whether rows are recorded.
  const needsSteps = appended.some(
    ({ keeps, draft }) => keeps ?? draft.index.scopes.some(({ copies }) => copies),
  );
  for (const entry of appended) {
    const { sessionKey, draft, newScopes, isErased } = entry;
    if (isErased) facts.set(sessionKey, ERASED_SESSION);
    // The upgrade takes a place that no stored row has for that of an ignored one.
    if (newScopes?.size === 0 || known.get(sessionKey)?.isOutdated) continue;
    const { session, source } = draft.index;
    const scopes = draft.index.scopes.filter((_, at) => newScopes?.has(at) ?? true);
    const places = [...new Set(scopes.flatMap(placesOf))];
    // Settings and snapshots that a client writes before the first prompt are no work.
    const unplaced = scopes.some((scope) => scope.unplaced && !scope.retells) || undefined;
    const { origins, moves } = draft;
    const learnt = {
      session,
      places,
      origins,
      unplaced,
      sources: [source],
      groups: moves.groups,
      forkedAt: moves.forkedAt.length > 0 ? moves.forkedAt : undefined,
    };
    facts.set(sessionKey, mergeFacts(facts.get(sessionKey), learnt));

    if (!needsSteps) continue;
    if (!timelines.has(sessionKey))
      timelines.set(sessionKey, new GrowingTimeline(known.get(sessionKey)?.steps));
    timelines.get(sessionKey)!.take(draft, arrivalsIn(entry));
  }
  for (const [key, { added }] of timelines) {
    const learnt = facts.get(key)!;
    if (learnt.erased !== 'wholly') facts.set(key, { ...learnt, steps: added });
  }
  return facts;
}

/** Rows that wait come again, and only then take their place in the timeline. */
function arrivalsIn({
  draft,
  keeps,
  keys,
  newScopes,
  tally,
}: Appended): (scope: number) => Arrival | undefined {
  if (!keeps || tally!.rows === draft.rows) return () => 'new';
  const ignored = new Set(keys!.ignored);
  const fresh = new Set(
    scopeOfRows(draft.index).filter((_, row) => keeps[row] || ignored.has(draft.rowKeys[row]!)),
  );
  return (scope) =>
    fresh.has(scope) ? 'new' : newScopes!.has(scope) && tally!.pending === 0 ? 'again' : undefined;
}
