import type { Transaction } from '../../platform/database';

/** The `Idempotency-Key` that a request has claimed. Both methods fail if another attempt has taken it over. */
export interface HeldKey {
  /** What an earlier attempt gave to `note`. */
  noted?: unknown;
  /** Call it in the transaction of the request's write, so that neither commits alone. */
  commit(tx: Transaction, reply: unknown): Promise<void>;
  /** For work that goes on after its first write, so that a retry joins it. The note may hold no tenant text. */
  note(tx: Transaction, note: unknown): Promise<void>;
}

/** Gives the reply, once it is part of the transaction. */
export async function withKey<Reply>(
  tx: Transaction,
  key: HeldKey | undefined,
  reply: Reply,
): Promise<Reply> {
  await key?.commit(tx, reply);
  return reply;
}
