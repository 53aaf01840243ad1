import { Injectable } from '@nestjs/common';
import { clientOf } from '@weir/agents/clients';
import { NO_WORKSPACE, type Transaction } from '@weir/shared/platform/database';
import {
  type FactsBySession,
  isClosed,
  OPERATOR_SENDER,
  type Part,
  partKeyFor,
  readSessionParts,
  RUNS_SENDER,
  type SessionFacts,
} from '@weir/shared/store/sessions';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { RUN_SOURCE, type SegmentIndex } from '@weir/shared/store/segments';
import { Settings } from '@weir/shared/platform/settings';
import { LRUCache } from 'lru-cache';
import type { Draft } from '../../rows/drafts/draft';

/** Past this many parts of a session, rows that are passed on for yet another sender count as their actor's own. */
const MAX_GUESTS = 100;

/** Rows on their way in. */
export type Sent = Pick<Draft, 'index' | 'statedSender'> &
  Partial<Pick<Draft, 'origins' | 'moves'>> & { sender?: string };

/** Tells whose rows are, and which part of their session they belong to. A sender is an actor, whatever the token. */
@Injectable()
export class Senders {
  private readonly fingerprints: LRUCache<string, string>;

  constructor(
    private readonly dataKey: DataKey,
    private readonly settings: Settings,
  ) {
    // Under no workspace's key, because the home workspace hands its sessions' marks to its successor.
    const fingerprint = dataKey.fingerprinter(NO_WORKSPACE, 'sender');
    this.fingerprints = new LRUCache({ max: 1000, memoMethod: (text) => fingerprint(text).slice(0, 24) });
  }

  /** The facts of all parts of these sessions. */
  readParts(tx: Transaction, sessionKeys: string[]): Promise<FactsBySession> {
    return readSessionParts(tx, this.dataKey, sessionKeys);
  }

  /** Only the operator may speak for another actor, as in an import of an export. Others can only divide their own. */
  of({ actor, source }: Pick<SegmentIndex, 'actor' | 'source'>, stated?: string): string {
    const { operatorName } = this.settings;
    if (actor !== operatorName) return this.fingerprint(stated === undefined ? [actor] : [actor, stated]);
    if (source === RUN_SOURCE) return RUNS_SENDER;
    return (stated ?? actor) === operatorName ? OPERATOR_SENDER : this.fingerprint([stated!]);
  }

  /** Writes sender and part into each index, by the facts of the sessions' first parts. Says whether any has changed. */
  place(all: Sent[], facts: FactsBySession, keyOf = lookupKey): boolean {
    const firsts: FactsBySession = new Map();
    let hasChanged = false;
    for (const sent of all) {
      const { index, statedSender, sender: given } = sent;
      const key = keyOf(index.session);
      const first = firsts.get(key) ?? facts.get(key) ?? { session: '', places: [], origins: [] };
      const { senders, guests = [] } = first.part ?? {};
      let sender = given ?? this.of(index, statedSender);
      const isNew = !senders?.includes(sender) && !guests.includes(sender);
      if (isNew && guests.length >= MAX_GUESTS) sender = given ?? this.of(index);
      const isGuest = partKeyFor(key, sender, first) !== key || leaves(first, sent, sender) || undefined;
      const part = isGuest
        ? { senders, guests: [...new Set([...guests, sender])] }
        : { senders: senders ?? [sender], guests };
      firsts.set(key, { ...first, part: { ...first.part, ...part } });
      hasChanged ||= index.sender !== sender || index.isGuest !== isGuest;
      Object.assign(index, { sender, isGuest });
    }
    return hasChanged;
  }

  /** The part that a placed draft begins, unless its sender has one. */
  partOf({ index, machine }: Draft): Part {
    return { senders: [index.sender!], sinceMs: Date.now(), machine: this.machineOf(index.source, machine) };
  }

  /** Only clients' session ids are random, so that nobody can begin another's session before it does. */
  machineOf(source: string, machine: string | null | undefined): string | undefined {
    return machine && clientOf(source) ? this.fingerprint({ machine }) : undefined;
  }

  private fingerprint(value: object): string {
    return this.fingerprints.memo(JSON.stringify(value));
  }
}

/** A sender that shares a part with others gets one of its own when it states a new origin, which must not bind them. */
function leaves(first: SessionFacts, { origins = [], moves }: Sent, sender: string): boolean {
  const { isMixed, senders = [] } = first.part ?? {};
  if (!isMixed || senders.length < 2 || sender === OPERATOR_SENDER || isClosed(first)) return false;
  const known = new Set([...first.origins, ...(first.forkedAt ?? [])]);
  return [...origins, ...(moves?.forkedAt ?? [])].some((one) => !known.has(one));
}
