import type { Receipt } from '@weir/shared/contracts/api';
import type { Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';

const STREAM = 'set-aside';

/** Recorded before the copy is made, so that no copy is unaccounted for. */
interface ObjectSetAside {
  type: 'object-set-aside';
  actor: string;
  /** Where it was. */
  location: string;
  /** The object's receipt, with the copy's place, hash and size. */
  copy: Receipt;
}

const events = new EventStore<ObjectSetAside>('exporter');

export async function noteSetAside(tx: Transaction, event: Omit<ObjectSetAside, 'type'>): Promise<void> {
  await events.append(tx, STREAM, [{ type: 'object-set-aside', ...event }]);
}

/** Each copy once, even if an interrupted repair recorded it twice. */
export async function readSetAside(tx: Transaction): Promise<ObjectSetAside[]> {
  const stored = await events.read(tx, STREAM, 0);
  return [...new Map(stored.map(({ event }) => [event.copy.location, event])).values()];
}
