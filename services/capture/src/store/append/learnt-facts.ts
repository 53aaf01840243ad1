import {
  ERASED_SESSION,
  type FactsBySession,
  mergeFacts,
  type Part,
  partsOf,
  sessionKeyIn,
  type SessionFacts,
  OPERATOR_SENDER,
} from '@weir/shared/store/sessions';
import { placesOf, type StoredLink } from '@weir/shared/store/segments';
import { type Draft, scopeOfRows } from '../../rows/drafts/draft';
import type { SortedDraft } from './draft-sorter';
import { type Arrival, GrowingTimeline } from './growing-timeline';

type Appended = { partKey: string; part: Part; draft: Draft } & Partial<Omit<SortedDraft, 'draft'>>;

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
  const timelineOf = (entry: Appended): GrowingTimeline => {
    const { partKey } = entry;
    if (!timelines.has(partKey)) {
      timelines.set(partKey, new GrowingTimeline(known.get(partKey)?.steps));
      if (!known.has(partKey)) timelines.get(partKey)!.link(openingOf(entry, known));
    }
    return timelines.get(partKey)!;
  };
  for (const entry of appended) {
    const { partKey, part, draft, newScopes, isErased, erasedIn = [] } = entry;
    const learn = (more: SessionFacts): void => {
      facts.set(partKey, mergeFacts(facts.get(partKey), { ...more, part }));
      if (!draft.index.isGuest) return;
      const first = sessionKeyIn(partKey);
      const guest = { session: '', places: [], origins: [], part: { guests: part.senders } };
      facts.set(first, mergeFacts(facts.get(first), guest));
    };
    if (isErased) learn({ ...ERASED_SESSION, sparesOthers: true });
    // Nothing may be learnt from an erased row, so its sender takes on what the part that lost it had seen.
    if (erasedIn.length > 0) {
      learn({ session: '', places: [], origins: [] });
      timelineOf(entry).link(erasedIn.map((session) => ({ kind: 'fork', session, isToPart: true })));
    }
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

    if (needsSteps) timelineOf(entry).take(draft, arrivalsIn(entry));
  }
  for (const [key, { added }] of timelines) {
    const learnt = facts.get(key)!;
    if (learnt.erased !== 'wholly') facts.set(key, { ...learnt, steps: added });
  }
  return facts;
}

/** The parts that a new one may go on with: its machine's under another actor's name, and one of unknown senders. */
function openingOf({ partKey, part: { machine }, draft }: Appended, known: FactsBySession): StoredLink[] {
  // An import has read the whole transcript.
  if (draft.index.sender === OPERATOR_SENDER) return [];
  return partsOf(sessionKeyIn(partKey), known)
    .filter((key) => {
      const other = known.get(key)?.part;
      return other?.isMixed || (machine !== undefined && other?.machine === machine);
    })
    .map((session) => ({ kind: 'copy', session, isToPart: true }));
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
