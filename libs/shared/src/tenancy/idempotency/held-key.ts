import type { Transaction } from '../../platform/database';
import type { HeldKey } from '../workspaces';

/** Gives the reply, once it is part of the transaction. */
export async function withKey<Reply>(
  tx: Transaction,
  key: HeldKey | undefined,
  reply: Reply,
): Promise<Reply> {
  await key?.commit(tx, reply);
  return reply;
}
