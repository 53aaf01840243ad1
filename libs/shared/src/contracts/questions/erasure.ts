import type { ErasurePreview, ErasureRecord, ErasureTarget } from '../api';
import type { DataClass } from '../controls';
import type { Workspace } from '../workspace';
import { question, type Question, questionForEach } from './question';

// What policy, which leads an erasure, asks of the services.

export type Counts = Partial<Record<DataClass, number>>;
export type Copies = Pick<ErasureRecord, 'copies' | 'unconfirmed' | 'possibleCopies'>;

/** Some of a segment's rows, by the places of their scopes in its index. */
export interface MatchedRows {
  partition: number;
  seq: number;
  scopes: number[];
  /** For each of them, the places that its rows had before upgrades, which older deliveries name. */
  formerly?: Record<number, number[]>;
  /** Its index is damaged, so it has no scopes to name. */
  isWhole?: true;
  /** It is damaged, and goes with rows that may be of something else. */
  isLoss?: true;
}

export interface Matches {
  cuts: MatchedRows[];
  /** By session key. A run only ever goes whole, so its segments are not among the cuts. */
  runs: string[];
}

/** Rows that had been erased, or had expired, before. */
export interface RemovedRows {
  /** Its place in the log of removals. A partition's commit in this order, because each holds its lock. */
  id: number;
  partition: number;
  seq: number;
  /** For each of their scopes, the places that it has had in the segment's index. Null if that is not known. */
  places: number[][] | null;
}

/** Those that an erasure would have covered, and those of which too little is known to tell. */
export interface FoundRemoved {
  certain: RemovedRows[];
  possible: RemovedRows[];
  /** Left out at the end of the log. */
  next?: number;
}

/** Segments are searched session by session. */
export type SearchCursor = [sessionKey: string, seq: number];

/** A sequence number for each partition that has one. */
export type LastSeqs = Record<string, number>;

export interface ErasureSearch {
  after?: SearchCursor;
  /** A time as PostgreSQL spells it. Later rows are new work. */
  until?: string;
  /** So are the rows of later segments. */
  through?: LastSeqs;
}

export interface ErasureFindings extends Matches {
  /** Those of the counted rows that go only because damage hides whether they match. */
  damagedRows?: number;
  counts: Counts;
  directories: NonNullable<ErasurePreview['directories']>;
  /** By session key: the rows that are left, but came after something that is being erased. */
  rowsAfter: Record<string, number>;
  /** The last segments that matched. */
  through: LastSeqs;
  /** How many rows would have matched, but for the search's `through`. */
  lateRows: number;
  /** Left out at the end of the store. */
  next?: SearchCursor;
}

type In<More = unknown> = { workspace: Workspace } & More;
type Of<More = unknown> = In<{ target: ErasureTarget } & More>;

export const FIND_ROWS = question<Of<ErasureSearch>, ErasureFindings>('capture', 'find rows');
export const FIND_REMOVED = question<Of<{ after: number }>, FoundRemoved>('capture', 'find removed');
export const REMOVE_ROWS = question<Of<Matches>>('capture', 'remove rows');
/** Null for a session that has been erased. */
export const NAME_SESSIONS = question<In<{ keys: string[] }>, (string | null)[]>('capture', 'name sessions');
/** Each takes a page of sessions, and gives the key to go on from. */
export const SCRUB_SESSIONS = question<Of<{ after: string; isRun?: boolean }>, string | undefined>(
  'capture',
  'scrub sessions',
);
export const HAND_OVER = question<In<{ successorId: string; after: string }>, string | undefined>(
  'capture',
  'hand over',
);
/** Only when embedded: every cwd that a session is still known to have had. */
export const LIST_DIRECTORIES = question<In, string[]>('capture', 'list directories');

/** Only when embedded: policy forgets that work was done where no session remains. */
export const TIDY_SIGHTINGS = question<In>('policy', 'tidy sightings');

/** `gone` has the keys of sessions that the store may no longer have. */
export const FIND_COPIES = question<In<Matches & { gone?: string[] }>, Copies>('exporter', 'find copies');
export const FIND_REMOVED_COPIES = question<In<FoundRemoved>, Copies>('exporter', 'find removed copies');
export const DESCRIBE_SINKS = question<
  In,
  { withoutFiles: { id: string; kind: string; target: string }[]; wasRestored: boolean }
>('exporter', 'describe sinks');
export const LIST_COPIES = question<In<{ skip: number }>, Copies & { sinks: number }>(
  'exporter',
  'list copies',
);
/** Gives the sinks' consumer groups. */
export const STOP_SINKS = question<In, string[]>('exporter', 'stop sinks');

/** Drops the notes that may quote a path, a session or an actor. */
export const FORGET_NOTES: Record<
  'capture' | 'exporter',
  Question<In<{ actor?: string }>, Counts>
> = questionForEach('forget notes');

export const FORGET_ACTOR = questionForEach<In<{ actor: string }>>('forget actor');
export const COUNT_TABLES = questionForEach<In, Counts>('count tables');
export const EMPTY_TABLES = questionForEach<In, { isEmpty: boolean }>('empty tables');
