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

/** Once a session has this many guests, rows forwarded for a new sender count as their actor's own. */
const MAX_GUESTS = 100;

/** Rows that are about to be appended. */
export type IncomingRows = Pick<Draft, 'index' | 'statedSender'> &
  Partial<Pick<Draft, 'origins' | 'moves'>> & { sender?: string };

/** Decides who sent rows, and so which part of their session they join. A sender is an actor, whatever the token. */
@Injectable()
export class Senders {
  private readonly fingerprints: LRUCache<string, string>;

  constructor(
    private readonly dataKey: DataKey,
    private readonly settings: Settings,
  ) {
    // Not keyed by workspace, because the home workspace hands these fingerprints to its successor.
    const fingerprint = dataKey.fingerprinter(NO_WORKSPACE, 'sender');
    this.fingerprints = new LRUCache({ max: 1000, memoMethod: (text) => fingerprint(text).slice(0, 24) });
  }

  readParts(tx: Transaction, sessionKeys: string[]): Promise<FactsBySession> {
    return readSessionParts(tx, this.dataKey, sessionKeys);
  }

  /** Only the operator may state another actor, as in an import of an export. Others can only subdivide themselves. */
  of({ actor, source }: Pick<SegmentIndex, 'actor' | 'source'>, stated?: string): string {
    const { operatorName } = this.settings;
    if (actor !== operatorName) return this.fingerprint(stated === undefined ? [actor] : [actor, stated]);
    if (source === RUN_SOURCE) return RUNS_SENDER;
    return (stated ?? actor) === operatorName ? OPERATOR_SENDER : this.fingerprint([stated!]);
  }

  /** Sets `sender` and `isGuest` on each index, from the sessions' first parts. Returns whether any changed. */
  place(all: IncomingRows[], facts: FactsBySession, keyOf = lookupKey): boolean {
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
      const isGuest =
        partKeyFor(key, sender, first) !== key || needsOwnPart(first, sent, sender) || undefined;
      const part = isGuest
        ? { senders, guests: [...new Set([...guests, sender])] }
        : { senders: senders ?? [sender], guests };
      firsts.set(key, { ...first, part: { ...first.part, ...part } });
      hasChanged ||= index.sender !== sender || index.isGuest !== isGuest;
      Object.assign(index, { sender, isGuest });
    }
    return hasChanged;
  }

  /** The new part that a placed draft begins if its sender has none yet. */
  partOf({ index, machine }: Draft): Part {
    return { senders: [index.sender!], sinceMs: Date.now(), machine: this.machineOf(index.source, machine) };
  }

  /** Only for clients, whose session ids are random, so that nobody can claim another's session in advance. */
  machineOf(source: string, machine: string | null | undefined): string | undefined {
    return machine && clientOf(source) ? this.fingerprint({ machine }) : undefined;
  }

  private fingerprint(value: object): string {
    return this.fingerprints.memo(JSON.stringify(value));
  }
}

/** A sender leaves a shared part when it states a new origin, which must not apply to the other senders. */
function needsOwnPart(first: SessionFacts, { origins = [], moves }: IncomingRows, sender: string): boolean {
  const { isMixed, senders = [] } = first.part ?? {};
  if (!isMixed || senders.length < 2 || sender === OPERATOR_SENDER || isClosed(first)) return false;
  const known = new Set([...first.origins, ...(first.forkedAt ?? [])]);
  return [...origins, ...(moves?.forkedAt ?? [])].some((one) => !known.has(one));
}
