import type { Transaction } from '../../platform/database';
import type { HeldKey } from '../workspaces';

/** Saves the reply under the idempotency key, if there is one, in the transaction. Returns the reply. */
export async function withKey<Reply>(
  tx: Transaction,
  key: HeldKey | undefined,
  reply: Reply,
): Promise<Reply> {
  await key?.commit(tx, reply);
  return reply;
}
