import type { Subject } from '../../contracts/privacy';
import { ownPlaceOf, type SegmentIndex, type StoredLink } from '../segments';
import { inAskingOrder, mergeSorted } from './asking-order';
import {
  drawnByMessage,
  drawnBySession,
  type FactsBySession,
  isClosed,
  linksOf,
  type Part,
  partKeyOf,
  senderToState,
  type SessionFacts,
  subjectsOf,
} from '../sessions';

export interface Sessions {
  facts: FactsBySession;
  /** The messages that the rows summarise, and the links by which they copy other sessions. */
  summarised: Set<string>;
  copies: StoredLink[];
  /** Here and below, sessions are given as part keys. */
  byMessage: Map<string, Set<string>>;
  byGroup: Map<string, string[]>;
  /** The sessions whose timelines affect the rows. */
  timelines: Set<string>;
  keyOf: (session: string) => string;
}

/** Everything that some rows are about. It holds no verdict, so it stays valid when rules or markers change. */
export interface SubjectList {
  indexes: SegmentIndex[];
  sessions: Sessions;
  /** Distinct, and in the order in which to ask policy. */
  subjects: Subject[];
  /** A number for each subject, used below because it is far quicker to look up. Later lists extend this map. */
  numbers: Map<Subject, number>;
  /** One for each index. */
  entries: Entry[];
  /** For each session that some row retells, all of that session's subjects. */
  wholes: Map<string, number[]>;
}

interface Entry {
  partKey: string;
  /** All ancestors of the index's session. */
  origins: string[];
  statedSender: string | undefined;
  /** The session or one of its ancestors has been erased. */
  isErased: boolean;
  /** The subjects for the source, the session and its ancestors. */
  identity: number[];
  /** Each scope's own place and paths, and then `END_OF_SCOPE`. */
  places: number[];
}

export const END_OF_SCOPE = -1;

export function subjectListOf(indexes: SegmentIndex[], sessions: Sessions): SubjectList {
  const subjectList = additionsTo(undefined, indexes, sessions);
  return { ...subjectList, subjects: inAskingOrder(subjectList.subjects) };
}

/** For a list that will be reused. `earlier` must cover a prefix of `indexes`, and pass `grownFrom`. */
export function sortedSubjectListOf(
  indexes: SegmentIndex[],
  sessions: Sessions,
  earlier?: SubjectList,
): SubjectList {
  const subjectList = additionsTo(earlier, indexes, sessions);
  return { ...subjectList, subjects: mergeSorted(earlier?.subjects ?? [], subjectList.subjects) };
}

/** Whether facts were only added. If not, `earlier` may name erased paths, which policy would then record again. */
export function grownFrom({ facts }: Sessions, earlier: SubjectList): boolean {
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

/** The result's `subjects` holds only those that are not in `earlier`, so that each is asked about once. */
function additionsTo(
  earlier: SubjectList | undefined,
  indexes: SegmentIndex[],
  sessions: Sessions,
): SubjectList {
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
    const partKey = partKeyOf(index, sessions.keyOf);
    const { ancestry, isErased } = descentOf(index.session, partOf(index, partKey, sessions), sessions);
    const origins = ancestry.slice(1);
    const before = earlier?.entries[at];
    return {
      partKey,
      origins,
      statedSender: senderToState(index, sessions.facts.get(partKey)?.part),
      isErased,
      identity:
        before?.origins.length === origins.length && startsWith(origins, before.origins)
          ? before.identity
          : [numberOf(`source:${index.source}`), ...lineageOf(ancestry).map(numberOf)],
      places: before?.places ?? placesIn(index),
    };
  });

  const isUnchanged = (key: string): boolean => sessions.facts.get(key) === earlier?.sessions.facts.get(key);
  const retold = new Set(earlier?.wholes.keys());
  for (const message of sessions.summarised)
    for (const key of sessions.byMessage.get(message)!) retold.add(key);
  for (const index of indexes.slice(earlier?.indexes.length))
    if (index.scopes.some(({ retells }) => retells)) retold.add(partKeyOf(index, sessions.keyOf));
  const wholes = new Map<string, number[]>();
  for (const key of retold) {
    const facts = sessions.facts.get(key);
    // A session with origins or copies also depends on their facts, so its earlier subjects cannot be reused.
    const isSame =
      isUnchanged(key) && facts?.origins.length === 0 && !facts.forkedAt && copiesIn(facts).length === 0;
    wholes.set(key, (isSame ? earlier?.wholes.get(key) : undefined) ?? wholeOf(key, sessions).map(numberOf));
  }
  const askIfUnknown = ({ ifUnknown, home = '' }: StoredLink): unknown =>
    ifUnknown && numberOf(`private:${home}`);
  for (const key of sessions.timelines) {
    const facts = sessions.facts.get(key);
    if (!facts?.steps) continue;
    identitySubjects(facts, sessions).forEach(numberOf);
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

/** The sender's part may be too new to have facts. */
function partOf({ sender }: SegmentIndex, partKey: string, { facts }: Sessions): Part | undefined {
  const part = facts.get(partKey)?.part;
  return sender === undefined || part?.senders?.includes(sender)
    ? part
    : { senders: [sender], sinceMs: Infinity };
}

/** The session and its ancestors. Only origins that the same sender stated count. */
function descentOf(
  session: string,
  part: Part | undefined,
  sessions: Sessions,
): { ancestry: string[]; isErased: boolean } {
  const { facts, keyOf } = sessions;
  const lineage = new Set([session]);
  let isErased = false;
  for (const member of lineage) {
    for (const key of drawnBySession(keyOf(member), part, facts).own) {
      const parents = parentsOf(key, sessions);
      isErased ||= [key, ...parents].some((one) => facts.get(one)?.erased === 'wholly');
      for (const origin of facts.get(key)!.origins) lineage.add(origin);
      for (const parent of parents) lineage.add(facts.get(parent)?.session || member);
    }
  }
  return { ancestry: [...lineage], isErased };
}

/** The parts that first held the prompts that this fork copied. An erased fork no longer lists its prompts. */
function parentsOf(partKey: string, { facts, byMessage }: Sessions): string[] {
  return (facts.get(partKey)?.forkedAt ?? []).flatMap((message) => {
    const { own, others } = drawnByMessage(byMessage.get(message) ?? [], partKey, facts);
    // Skip another sender's part that is erased only for that sender: anyone can cause that by naming an erased origin.
    const binding = others.filter((key) => facts.get(key)?.erased !== 'wholly' || isClosed(facts.get(key)));
    return [...own, ...binding].filter((key) => {
      const copied = facts.get(key)?.forkedAt;
      return !copied || (copied.length > 0 && !copied.includes(message));
    });
  });
}

/** All the subjects of a session. One that has named no directory gets `nowhere:`. */
function wholeOf(sessionKey: string, sessions: Sessions): Subject[] {
  const known = sessions.facts.get(sessionKey);
  if (!known) return ['nowhere:'];
  return lineageOf(descentOf(known.session, known.part, sessions).ancestry).concat(
    isPlaced(known) ? [] : 'nowhere:',
    known.places,
    copiedBy(known, sessions).flatMap((key) => sessions.facts.get(key)?.places ?? []),
  );
}

function copiesIn({ steps }: SessionFacts): StoredLink[] {
  return linksOf(steps).filter(({ kind, session }) => kind === 'copy' && session);
}

/** The keys of the parts that a part holds a copy of. */
function copiedBy(known: SessionFacts, { facts }: Sessions): string[] {
  const keys = copiesIn(known).flatMap(({ session, isToPart }) => {
    if (isToPart) return session!;
    const { own, others } = drawnBySession(session!, known.part, facts);
    return [...own, ...others];
  });
  return [...new Set(keys)];
}

/** The subjects that source rules and session rules match. */
export function identitySubjects(facts: SessionFacts, sessions: Sessions): Subject[] {
  const sources = facts.sources?.map((source): Subject => `source:${source}`) ?? [];
  return [...sources, ...lineageOf(descentOf(facts.session, facts.part, sessions).ancestry)];
}

export function isPlaced(facts: SessionFacts | undefined): boolean {
  return facts?.places.some((place) => place.startsWith('cwd:')) ?? false;
}
