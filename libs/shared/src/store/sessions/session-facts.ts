import type { Subject } from '../../contracts/privacy';
import type { Release, TimelineStep } from './timeline';

/** Whose part of a session some facts describe. */
export interface Part {
  /** Several only if an older Weir stored their rows together. If unset, the next sender takes the part. */
  senders?: string[];
  /** When the part began, by the server's clock. Unset if an older Weir stored it. */
  sinceMs?: number;
  /** A fingerprint of the machine that the client ran on. */
  machine?: string;
  /** An older Weir stored the part from several actors, or lost some of its rows, so the sender is uncertain. */
  isMixed?: true;
  /** Only in the first part: the senders of the others. */
  guests?: string[];
}

/** All that is known of one sender's part of a session, ignored rows included. Only an erasure removes facts. */
export interface SessionFacts {
  session: string;
  part?: Part;
  places: Subject[];
  /** Sessions that it was forked or spawned from. */
  origins: string[];
  /** The ids of prompts copied from a parent that the fork does not name. The parent is found by these ids. */
  forkedAt?: string[];
  sources?: string[];
  /** The lookup keys of the groups that it has joined. */
  groups?: string[];
  steps?: TimelineStep[];
  releases?: Release[];
  /** Some of its work was done where no directory is known. */
  unplaced?: true;
  /** The keys of transcripts whose import stopped half-way, so that what the model saw later is unknown. */
  partlyRead?: string[];
  /** `wholly`: all its rows are ignored. `partly`: rows that may retell it are. With no rows left, `session` is ''. */
  erased?: 'wholly' | 'partly';
  /** Before it was erased, it descended from some other session. */
  hadOrigins?: true;
  /** Only this sender's part is wholly erased: no erasure has named the session itself. */
  sparesOthers?: true;
  /** An erasure has removed rows, and has yet to remove the facts that were learnt from them. */
  isStale?: true;
  /** An older Weir stored the session, and it awaits its upgrade. Read from the table's `version`, not the seal. */
  isOutdated?: true;
  /** The session is outdated, and damage prevents its upgrade. */
  isStuck?: true;
  /** Marks a placeholder for facts that cannot be read. It is never saved. */
  isDamaged?: true;
}

export const ERASED_SESSION: SessionFacts = { session: '', places: [], origins: [], erased: 'wholly' };

/** By the key of each part. */
export type FactsBySession = Map<string, SessionFacts>;

/** An erasure has named the session, so no sender may add to it. */
export function isClosed(facts: SessionFacts | undefined): boolean {
  return facts?.erased === 'wholly' && !facts.sparesOthers;
}

/** Returns `known` itself when `more` adds nothing to it. The steps of `more` come after the others. */
export function mergeFacts(known: SessionFacts | undefined, more: SessionFacts): SessionFacts {
  if (!known || isClosed(known)) return known ?? more;
  const merged = known.erased === 'wholly' ? known : more.erased === 'wholly' ? more : grown(known, more);
  const part = mergeParts(known.part, more.part);
  return part === merged.part ? merged : { ...merged, part };
}

function grown(known: SessionFacts, more: SessionFacts): SessionFacts {
  const session = more.session || known.session;
  const places = union(known.places, more.places);
  const origins = union(known.origins, more.origins);
  const sources = union(known.sources, more.sources);
  const groups = union(known.groups, more.groups);
  const forkedAt = more.forkedAt ? union(known.forkedAt, more.forkedAt) : known.forkedAt;
  const steps = more.steps?.length ? [...(known.steps ?? []), ...more.steps] : known.steps;
  const unplaced = known.unplaced ?? more.unplaced;
  const hasGrown =
    places.length > known.places.length ||
    origins.length > known.origins.length ||
    sources.length > (known.sources?.length ?? 0) ||
    groups.length > (known.groups?.length ?? 0) ||
    steps !== known.steps ||
    forkedAt?.length !== known.forkedAt?.length ||
    unplaced !== known.unplaced ||
    session !== known.session;
  return hasGrown
    ? { ...known, session, places, origins, sources, groups, forkedAt, steps, unplaced }
    : known;
}

function union<Item>(known: Item[] = [], more: Item[] = []): Item[] {
  return [...new Set([...known, ...more])];
}

/** Returns `known` itself when `more` adds nothing to it. */
export function mergeParts(known: Part | undefined, more: Part | undefined): Part | undefined {
  const taken = known?.senders || !more?.senders ? known : { ...known, ...more };
  const guests = [...new Set([...(known?.guests ?? []), ...(more?.guests ?? [])])];
  return guests.length === (taken?.guests?.length ?? 0) ? taken : { ...taken, guests };
}
