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
import { type ScopeArrival, GrowingTimeline } from './growing-timeline';

type Appended = { partKey: string; part: Part; draft: Draft } & Partial<Omit<SortedDraft, 'draft'>>;

/**
 * The facts that some drafts add to those that are `known`. Also sets their scopes' steps. For drafts that have not
 * been sorted yet, every row counts.
 */
export function learntFacts(appended: Appended[], known: FactsBySession): FactsBySession {
  const facts: FactsBySession = new Map();
  const timelines = new Map<string, GrowingTimeline>();
  // Before sorting, steps are needed only for rows that copy a session: nothing else in them can drop a row.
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
    // An erased row must add no facts, so its sender inherits the exposure of the parts that it was erased from.
    if (erasedIn.length > 0) {
      learn({ session: '', places: [], origins: [] });
      timelineOf(entry).link(erasedIn.map((session) => ({ kind: 'fork', session, isToPart: true })));
    }
    // Add no places to an outdated session: its upgrade would take them for those of ignored rows.
    if (newScopes?.size === 0 || known.get(partKey)?.isOutdated) continue;
    const { session, source } = draft.index;
    const scopes = draft.index.scopes.filter((_, at) => newScopes?.has(at) ?? true);
    const places = [...new Set(scopes.flatMap(placesOf))];
    // Settings and snapshots that a client writes before the first prompt do not count as work.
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

/** Links a new part to those that it may continue: the same machine's under another actor, and mixed ones. */
function openingOf({ partKey, part: { machine }, draft }: Appended, known: FactsBySession): StoredLink[] {
  // An import reads the whole transcript, so it continues no other part.
  if (draft.index.sender === OPERATOR_SENDER) return [];
  return partsOf(sessionKeyIn(partKey), known)
    .filter((key) => {
      const other = known.get(key)?.part;
      return other?.isMixed || (machine !== undefined && other?.machine === machine);
    })
    .map((session) => ({ kind: 'copy', session, isToPart: true }));
}

/** Pending rows will be sent again, and only then get their steps. */
function arrivalsIn({
  draft,
  keeps,
  keys,
  newScopes,
  tally,
}: Appended): (scope: number) => ScopeArrival | undefined {
  if (!keeps || tally!.rows === draft.rows) return () => 'new';
  const ignored = new Set(keys!.ignored);
  const fresh = new Set(
    scopeOfRows(draft.index).filter((_, row) => keeps[row] || ignored.has(draft.rowKeys[row]!)),
  );
  return (scope) =>
    fresh.has(scope) ? 'new' : newScopes!.has(scope) && tally!.pending === 0 ? 'again' : undefined;
}
