import {
  ERASED_SESSION,
  type FactsBySession,
  mergeFacts,
  type Part,
  partsOf,
  sessionKeyIn,
  type SessionFacts,
  type Step,
} from '@weir/shared/row-store';
import { placesOf } from '@weir/shared/segments';
import { type Draft, scopeOfRows } from '../rows/draft';
import { type Arrival, GrowingTimeline } from './growing-timeline';
import { OPERATOR_SENDER } from './senders';
import type { Sorted } from './sort-rows';

type Appended = { partKey: string; part: Part; draft: Draft; isErased?: boolean } & Partial<Sorted>;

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
    const { partKey, part, draft, newScopes, isErased } = entry;
    const learn = (more: SessionFacts): void => {
      facts.set(partKey, mergeFacts(facts.get(partKey), { ...more, part }));
      if (!draft.index.isGuest) return;
      const first = sessionKeyIn(partKey);
      const guest = { session: '', places: [], origins: [], part: { guests: part.senders } };
      facts.set(first, mergeFacts(facts.get(first), guest));
    };
    if (isErased) learn({ ...ERASED_SESSION, sparesOthers: true });
    // The upgrade takes a place that no stored row has for that of an ignored one.
    if (newScopes?.size === 0 || known.get(partKey)?.isOutdated) continue;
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
    learn(learnt);

    if (!needsSteps) continue;
    if (!timelines.has(partKey)) {
      const opening = known.has(partKey) ? [] : openingOf(entry, known);
      facts.set(partKey, { ...facts.get(partKey)!, steps: opening });
      timelines.set(partKey, new GrowingTimeline(known.get(partKey)?.steps ?? opening));
    }
    timelines.get(partKey)!.take(draft, arrivalsIn(entry));
  }
  for (const [key, { added }] of timelines) {
    const learnt = facts.get(key)!;
    if (learnt.erased !== 'wholly') facts.set(key, { ...learnt, steps: [...learnt.steps!, ...added] });
  }
  return facts;
}

/** A machine that goes on with its session under another actor's name brings along all that the session has seen. */
function openingOf({ partKey, part: { machine }, draft }: Appended, known: FactsBySession): Step[] {
  // An import has read the whole transcript.
  if (machine === undefined || draft.index.sender === OPERATOR_SENDER) return [];
  const earlier = partsOf(sessionKeyIn(partKey), known).filter(
    (key) => known.get(key)?.part?.machine === machine,
  );
  return earlier.length > 0
    ? [{ links: earlier.map((session) => ({ kind: 'copy', session, isToPart: true })) }]
    : [];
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
