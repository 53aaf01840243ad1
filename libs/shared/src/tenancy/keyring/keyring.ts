import { BackgroundTask } from '../../platform/tasks';
import { type Database, NO_WORKSPACE, type Transaction } from '../../platform/database';
import { Problem } from '../../contracts/problems';
import type { DataKey } from '../../platform/sealing';

/** How often a running service says which key it seals with. */
export const KEY_HEARTBEAT_MS = 5000;

export const MY_KEYS = 'tenancy.data_keys WHERE workspace_id = tenancy.tenant()';

/** Records the first key, before anything is sealed with it. From then on no service starts without it. */
export async function enrolDataKey(tx: Transaction, dataKey: DataKey): Promise<void> {
  await checkDataKey(tx, dataKey);
  await announce(tx, dataKey);
}

/**
 * The database lists the data keys that anything may be sealed under. This throws if `dataKey` lacks one of them, and
 * otherwise gives it the root key for fingerprints.
 */
export async function checkDataKey(tx: Transaction, dataKey: DataKey): Promise<void> {
  await tx.query("SELECT pg_advisory_xact_lock(hashtextextended('data keys', 0))");
  const listed = await tx.query<{ id: string; sealed_root: Buffer | null }>(
    `SELECT id, sealed_root FROM ${MY_KEYS}`,
  );
  const missing = listed.filter(({ id }) => !dataKey.ids.includes(id)).map(({ id }) => id);
  if (missing.length > 0) {
    throw new Problem(
      500,
      'wrong-data-key',
      `The stored data is sealed with another data key (id ${missing.join(', ')}) than Weir was given (id ${dataKey.ids.join(', ')}). ` +
        "Put that key in WEIR_DATA_KEY, or in the home's data.key.",
    );
  }
  const sealedRoot = listed.find(({ sealed_root }) => sealed_root)?.sealed_root;
  if (sealedRoot) dataKey.openRoot(sealedRoot);
  else if (listed[0]) dataKey.rootAt(listed[0].id);
}

/** Keeps a rewrap from retiring the key that this process seals with. */
export function keepKeyInUse(database: Database, dataKey: DataKey): { close(): Promise<void> } {
  const beat = (): Promise<void> => database.transaction(NO_WORKSPACE, (tx) => announce(tx, dataKey));
  const task = new BackgroundTask('keyring', beat, KEY_HEARTBEAT_MS);
  task.wakeIn(KEY_HEARTBEAT_MS);
  return { close: () => task.stop() };
}

async function announce(tx: Transaction, dataKey: DataKey): Promise<void> {
  await tx.query(
    `INSERT INTO tenancy.data_keys AS known (id, sealed_root, used_at) VALUES ($1, $2, now())
     ON CONFLICT (workspace_id, id) DO UPDATE SET sealed_root = coalesce(known.sealed_root, $2), used_at = now()`,
    [dataKey.ids[0], dataKey.sealRoot()],
  );
}
