import type { Subject } from '../privacy';
import { ownPlaceOf, type SegmentIndex, type StoredLink } from '../segments';
import { inAskingOrder, mergeSorted } from './asking-order';
import type { FactsBySession, SessionFacts } from './session-facts';
import { linksOf, subjectsOf } from './timeline';

export interface Sessions {
  facts: FactsBySession;
  /** The messages that the rows summarise, and the links by which they copy other sessions. */
  summarised: Set<string>;
  copies: StoredLink[];
  /** Session keys. */
  byMessage: Map<string, Set<string>>;
  byGroup: Map<string, string[]>;
  /** The keys of the sessions whose steps bear on the rows. */
  timelines: Set<string>;
  keyOf: (session: string) => string;
}

/** All that some rows are about. It holds no verdict, so no change of rule or marker outdates it. */
export interface Docket {
  indexes: SegmentIndex[];
  sessions: Sessions;
  /** Distinct, in the order to ask. */
  subjects: Subject[];
  /** The lists below name subjects by these, which are far quicker to look up. A later docket adds to them. */
  numbers: Map<Subject, number>;
  /** One for each index. */
  entries: Entry[];
  /** By the key of each session that some row retells. */
  wholes: Map<string, number[]>;
}

interface Entry {
  sessionKey: string;
  /** All the sessions that its own descends from. */
  origins: string[];
  /** Its session or one of those has been erased. */
  isErased: boolean;
  /** Its source, its session and those. */
  identity: number[];
  /** Each scope's own place and paths, and then `END_OF_SCOPE`. */
  places: number[];
}

export const END_OF_SCOPE = -1;

export function docketOf(indexes: SegmentIndex[], sessions: Sessions): Docket {
  const docket = additionsTo(undefined, indexes, sessions);
  return { ...docket, subjects: inAskingOrder(docket.subjects) };
}

/** For a docket that is used many times. `earlier` is of the first of these indexes, and its sessions have only grown. */
export function sortedDocketOf(indexes: SegmentIndex[], sessions: Sessions, earlier?: Docket): Docket {
  const docket = additionsTo(earlier, indexes, sessions);
  return { ...docket, subjects: mergeSorted(earlier?.subjects ?? [], docket.subjects) };
}

/** If not, the earlier docket may name what has been erased, and asking about that would bring it back. */
export function grownFrom({ facts }: Sessions, earlier: Docket): boolean {
  return [...earlier.sessions.facts].every(([key, before]) => {
    const now = facts.get(key);
    if (now === before) return true;
    return (
      now !== undefined &&
      now.erased === before.erased &&
      now.isOutdated === before.isOutdated &&
      startsWith(now.places, before.places) &&
      startsWith(now.origins, before.origins)
    );
  });
}

export function startsWith<Item>(list: Item[], start: Item[]): boolean {
  return start.every((item, at) => item === list[at]);
}

/** Its subjects are only those that `earlier` lacks. */
function additionsTo(earlier: Docket | undefined, indexes: SegmentIndex[], sessions: Sessions): Docket {
  const subjects: Subject[] = [];
  const numbers = earlier?.numbers ?? new Map<Subject, number>();
  const numberOf = (subject: Subject): number => {
    const known = numbers.get(subject);
    if (known !== undefined) return known;
    subjects.push(subject);
    return numbers.set(subject, numbers.size).size - 1;
  };

  const homeOf = memoised((cwd): Subject => `cwd:${cwd}`);
  const placesIn = ({ scopes }: SegmentIndex): number[] => {
    const list: number[] = [];
    for (const scope of scopes) {
      const home = ownPlaceOf(scope, homeOf);
      if (home) list.push(numberOf(home));
      if (scope.paths) for (const path of scope.paths) list.push(numberOf(path));
      list.push(END_OF_SCOPE);
    }
    return list;
  };
  const entries = indexes.map((index, at): Entry => {
    const ancestry = ancestryOf(index.session, sessions);
    const keys = ancestry.map(sessions.keyOf);
    const origins = ancestry.slice(1);
    const before = earlier?.entries[at];
    return {
      sessionKey: keys[0]!,
      origins,
      isErased: keys
        .flatMap((key) => [key, ...parentsOf(key, sessions)])
        .some((key) => sessions.facts.get(key)?.erased === 'wholly'),
      identity:
        before?.origins.length === origins.length
          ? before.identity
          : [numberOf(`source:${index.source}`), ...lineageOf(ancestry).map(numberOf)],
      places: before?.places ?? placesIn(index),
    };
  });

  const isUnchanged = (key: string): boolean => sessions.facts.get(key) === earlier?.sessions.facts.get(key);
  const retold = new Set(earlier?.wholes.keys());
  for (const message of sessions.summarised)
    for (const key of sessions.byMessage.get(message)!) retold.add(key);
  for (const { session, scopes } of indexes.slice(earlier?.indexes.length))
    if (scopes.some(({ retells }) => retells)) retold.add(sessions.keyOf(session));
  const wholes = new Map<string, number[]>();
  for (const key of retold) {
    const facts = sessions.facts.get(key);
    // The whole of a session with origins or copies follows their facts too.
    const isSame =
      isUnchanged(key) && facts?.origins.length === 0 && !facts.forkedAt && copiedBy(facts).length === 0;
    wholes.set(key, (isSame ? earlier?.wholes.get(key) : undefined) ?? wholeOf(key, sessions).map(numberOf));
  }
  const askIfUnknown = ({ ifUnknown, home = '' }: StoredLink): unknown =>
    ifUnknown && numberOf(`private:${home}`);
  for (const key of sessions.timelines) {
    const facts = sessions.facts.get(key);
    if (!facts?.steps) continue;
    identityOf(facts, sessions).forEach(numberOf);
    if (!isUnchanged(key) || !earlier!.sessions.timelines.has(key)) subjectsOf(facts.steps).forEach(numberOf);
    linksOf(facts.steps).forEach(askIfUnknown);
  }
  sessions.copies.forEach(askIfUnknown);
  return { indexes, sessions, subjects, numbers, entries, wholes };
}

export function memoised<Value>(compute: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  return (text) => known.get(text) ?? known.set(text, compute(text)).get(text)!;
}

/** A rule on a session covers all that descends from it. */
function lineageOf(ancestry: string[]): Subject[] {
  return ancestry.map((member): Subject => `session:${member}`);
}

function ancestryOf(session: string, sessions: Sessions): string[] {
  const { facts, keyOf } = sessions;
  const lineage = new Set([session]);
  for (const member of lineage) {
    for (const origin of facts.get(keyOf(member))?.origins ?? []) lineage.add(origin);
    for (const key of parentsOf(keyOf(member), sessions)) lineage.add(facts.get(key)?.session || member);
  }
  return [...lineage];
}

/** The keys of the sessions that first held the prompts which one has copied. An erased fork no longer says which it copied. */
function parentsOf(sessionKey: string, { facts, byMessage }: Sessions): string[] {
  return (facts.get(sessionKey)?.forkedAt ?? []).flatMap((message) =>
    [...(byMessage.get(message) ?? [])].filter((key) => {
      const copied = facts.get(key)?.forkedAt;
      return !copied || (copied.length > 0 && !copied.includes(message));
    }),
  );
}

/** All that a session is known to be about. One that has named no directory counts as being nowhere. */
function wholeOf(sessionKey: string, sessions: Sessions): Subject[] {
  const known = sessions.facts.get(sessionKey);
  if (!known) return ['nowhere:'];
  return lineageOf(ancestryOf(known.session, sessions)).concat(
    isPlaced(known) ? [] : 'nowhere:',
    known.places,
    copiedBy(known).flatMap((key) => sessions.facts.get(key)?.places ?? []),
  );
}

/** The keys of the sessions that a session holds a copy of. */
function copiedBy({ steps }: SessionFacts): string[] {
  return [...new Set(linksOf(steps).flatMap(({ kind, session }) => (kind === 'copy' && session) || []))];
}

/** What rules on sources and sessions go by. */
export function identityOf(facts: SessionFacts, sessions: Sessions): Subject[] {
  const sources = facts.sources?.map((source): Subject => `source:${source}`) ?? [];
  return [...sources, ...lineageOf(ancestryOf(facts.session, sessions))];
}

export function isPlaced(facts: SessionFacts | undefined): boolean {
  return facts?.places.some((place) => place.startsWith('cwd:')) ?? false;
}
