import { lookupKey } from '../../platform/sealing';
import type { SegmentIndex } from '../segments';
import { type FactsBySession, isClosed, type Part, type SessionFacts } from './session-facts';

// Each sender has its own part of a session, with its own facts and key lists. The first part's key is the session's
// key. A later part, a "guest", has the session's key followed by its sender.

const SESSION_KEY_LENGTH = 32;

/** The sender of the rows that Weir makes for runs, whoever sent each step. */
export const RUNS_SENDER = 'runs';
/** The laptop's user. It does not depend on the user name, so that a home can move. */
export const OPERATOR_SENDER = 'operator';

/** The parts that some rows draw on: their sender's, and those of others. */
export interface Drawn {
  own: string[];
  others: string[];
}

export function partKeyOf(
  { session, sender, isGuest }: Pick<SegmentIndex, 'session' | 'sender' | 'isGuest'>,
  keyOf = lookupKey,
): string {
  return isGuest ? keyOf(session) + sender! : keyOf(session);
}

export function sessionKeyIn(partKey: string): string {
  return partKey.slice(0, SESSION_KEY_LENGTH);
}

/** The keys of all parts of a session. `facts` must include the first part. */
export function partsOf(sessionKey: string, facts: FactsBySession): string[] {
  return [sessionKey, ...(facts.get(sessionKey)?.part?.guests ?? []).map((guest) => sessionKey + guest)];
}

/** The session's id, or null if none of its parts has rows left. */
export function nameIn(sessionKey: string, facts: FactsBySession): string | null {
  return (
    partsOf(sessionKey, facts)
      .map((key) => facts.get(key)?.session)
      .find(Boolean) ?? null
  );
}

/** The key of the part that takes a sender's rows, given the facts of the session's first part. */
export function partKeyFor(sessionKey: string, sender: string, first: SessionFacts | undefined): string {
  const { senders, guests } = first?.part ?? {};
  if (isClosed(first)) return sessionKey;
  const isGuest = guests?.includes(sender) || (!first?.isOutdated && senders?.includes(sender) === false);
  return isGuest ? sessionKey + sender : sessionKey;
}

/**
 * The sender to name to another Weir, which gets all rows under one token. Undefined for this Weir's own rows, and for
 * a part that an older Weir stored, whose earlier rows were forwarded with no sender.
 */
export function senderToState({ sender, isGuest }: SegmentIndex, part: Part | undefined): string | undefined {
  const isOwn = sender === OPERATOR_SENDER || sender === RUNS_SENDER;
  return isGuest || (!isOwn && part?.sinceMs !== undefined) ? sender : undefined;
}

export function runPartOf(sessionKey: string, facts: FactsBySession): string {
  return partKeyFor(sessionKey, RUNS_SENDER, facts.get(sessionKey));
}

/** Parts that an older Weir stored count as having one sender, as they did then. */
function isSameSender(one: Part | undefined, other: Part | undefined): boolean {
  if (!one?.senders || !other?.senders || (one.sinceMs ?? other.sinceMs) === undefined) return true;
  return one.senders.some((sender) => other.senders!.includes(sender));
}

/** The parts that a link from `by` to a session leads to: the same sender's, or else all that are older than `by`. */
export function drawnBySession(sessionKey: string, by: Part | undefined, facts: FactsBySession): Drawn {
  const first = facts.get(sessionKey);
  // The first part never draws on its guests, though one of its senders may have become one.
  if (isClosed(first) || (by && by === first?.part)) return { own: [sessionKey], others: [] };
  return drawnAmong(
    partsOf(sessionKey, facts).filter((key) => facts.has(key)),
    by,
    facts,
  );
}

/** The parts that a link to a message leads to. `holders` is oldest first, and a part can only copy an earlier one. */
export function drawnByMessage(holders: Iterable<string>, partKey: string, facts: FactsBySession): Drawn {
  const all = [...holders];
  const drawn = drawnAmong(all, facts.get(partKey)?.part, facts);
  if (!all.includes(partKey)) return drawn;
  return { ...drawn, others: all.slice(0, all.indexOf(partKey)).filter((key) => !drawn.own.includes(key)) };
}

function drawnAmong(keys: string[], by: Part | undefined, facts: FactsBySession): Drawn {
  const own = keys.filter((key) => isSameSender(facts.get(key)?.part, by));
  if (own.length > 0) return { own, others: [] };
  return { own, others: keys.filter((key) => (facts.get(key)!.part!.sinceMs ?? 0) <= (by!.sinceMs ?? 0)) };
}
