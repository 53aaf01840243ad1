export type Class = 'full' | 'local-only' | 'ignore';

/** As it is posted. A parsed line of an export fits too. An id stands for the same row in every post. */
export interface Row {
  id: string;
  source: string;
  session: string;
  /** Plain absolute paths in lower case, outside the system's own folders. Only rules count, not markers. */
  cwd?: string | null;
  paths?: string[];
  /** All the sessions that its own was forked from, the same in each of its rows. Exports leave it out. */
  origins?: string[];
  data: unknown;
}

/**
 * What happened, happened between these instants of one clock. Note `begun` before asking and `ended` after
 * the answer. A wider span never causes a false alarm: it only lets more pass.
 */
export interface Span {
  begun: number;
  /** Where the outcome is unknown: when it could no longer take effect, or Infinity. */
  ended: number;
}

/** One try at posting rows. `refused` is an answer which says that nothing was stored. */
export interface Post extends Span {
  type: 'post';
  rows: Row[];
  outcome: 'acknowledged' | 'refused' | 'unknown';
}

/** One try at changing a rule. A class of null unsets it. The default is a rule on the directory `/`. */
export interface RuleChange extends Span {
  type: 'rule';
  kind: 'directory' | 'session' | 'source';
  target: string;
  class: Class | null;
  outcome: 'returned' | 'unknown';
}

/** One try at an erasure. One that failed goes on by itself, so it ends no sooner than a later one returns. */
export interface Erasure extends Span {
  type: 'erasure';
  kind: 'directory' | 'session';
  target: string;
  outcome: 'returned' | 'unknown';
}

/**
 * An object that appeared, or a request that arrived, at some instant of the span. For a folder that is
 * polled, that is from the start of the last look without it. Tell of each object once, and of every request.
 */
export interface Delivery extends Span {
  type: 'delivery';
  sink: string;
  /** The object's name, or the request's export id. */
  id: string;
  rows: Row[];
}

/** The sink passed all that was acknowledged before `begun`: an export succeeded, or nothing was pending. */
export interface CaughtUp extends Span {
  type: 'caught-up';
  sink: string;
}

/** One try at a backfill of all that the sink has withheld. */
export interface Backfill extends Span {
  type: 'backfill';
  sink: string;
  outcome: 'returned' | 'unknown';
}

/** One reading of a lane. Its last must have `head`, the end of the partition once posting has stopped. */
export interface Watermark extends Span {
  type: 'watermark';
  sink: string;
  partition: number;
  seq: number;
  head?: number;
}

export type Event = Post | RuleChange | Erasure | Delivery | CaughtUp | Backfill | Watermark;

/** Of one workspace that began with no rules, until its sinks have had every chance to catch up. */
export interface History {
  /** Each takes every allowed row from the first. `once` is for a directory, a bucket or an Iceberg table. */
  sinks: Record<string, 'once' | 'at-least-once'>;
  /** In any order. */
  events: Event[];
  /** If given: the ids of the deliveries that the erasures' records list, as copies or as unconfirmed. */
  copies?: string[];
}

export interface Violation {
  kind:
    | 'lost'
    | 'invented'
    | 'altered'
    | 'doubled'
    | 'id-reused'
    | 'past-rule'
    | 'past-exposure'
    | 'past-erasure'
    | 'copy-unlisted'
    | 'ignored-but-sent'
    | 'sent-after-passed'
    | 'watermark-went-back'
    | 'watermark-stuck';
  sink: string;
  message: string;
}

export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
