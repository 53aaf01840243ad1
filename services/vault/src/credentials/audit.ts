import type { Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import type { Binding } from '../keys/envelope';

type Change = 'credential-added' | 'credential-rotated' | 'credential-revoked' | 'credential-rewrapped';

/** It names no path: a path can hold a secret or a user's text, and events cannot be erased. */
export interface Use {
  actor: string;
  via: 'sign' | 'call' | 'proxy';
  method: string;
}

type AuditEvent = Pick<Binding, 'id' | 'name' | 'origin'> &
  (
    | { type: Change; actor: string }
    | ({ type: 'credential-used' } & Use)
    | ({ type: 'credential-refused'; code: string } & Use)
  );

/** Followed by the id. A stream for each credential, so that a busy one holds up no other. */
export const USES_STREAM = 'credential-uses/';
const REFUSALS_STREAM = 'credential-refusals';

const events = new EventStore<AuditEvent>('vault');

export async function recordChange(
  tx: Transaction,
  type: Change,
  { id, name, origin }: Binding,
  actor: string,
): Promise<void> {
  await events.append(tx, 'credentials', [{ type, id, name, origin, actor }]);
}

export async function recordUse(tx: Transaction, { id, name, origin }: Binding, use: Use): Promise<void> {
  await events.append(tx, USES_STREAM + id, [{ type: 'credential-used', id, name, origin, ...use }]);
}

export async function recordRefusal(
  tx: Transaction,
  { id, name, origin }: Binding,
  use: Use,
  code: string,
): Promise<void> {
  await events.append(tx, REFUSALS_STREAM, [{ type: 'credential-refused', id, name, origin, ...use, code }]);
}
