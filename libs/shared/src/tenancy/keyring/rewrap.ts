import { setTimeout as sleep } from 'node:timers/promises';
import { byteaArray, type Database, NO_WORKSPACE, type Transaction } from '../../platform/database';
import { Problem } from '../../contracts/problems';
import type { DataKey } from '../../platform/sealing';
import { checkDataKey, enrolDataKey, KEY_HEARTBEAT_MS, MY_KEYS } from './keyring';
import { type BinaryColumn, columnsToRewrap, SEALED_COLUMNS } from './sealed-columns';

const BATCH_VALUES = 500;
const BATCH_BYTES = 8 * 1024 * 1024;
const POLL_MS = 200;

export interface Rewrapped {
  keyId: string;
  rewrapped: number;
  /** The ids of the old keys, which no longer seal anything. */
  retired: string[];
}

/**
 * Moves everything to the first data key, while the services run. Each value says which key sealed it, so there
 * is no progress to save: after a crash, run it again. The other keys stay required until the very end.
 */
export class DataKeyRewrap {
  private readonly oldIds: string[];

  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {
    this.oldIds = dataKey.ids.slice(1);
  }

  /** With `isAlone`, the caller knows that no service is running. */
  async run({ isAlone }: { isAlone: boolean }): Promise<Rewrapped> {
    const startedAt = await this.asOwner(NO_WORKSPACE, async (tx) => {
      await checkDataKey(tx, this.dataKey);
      return (await tx.query<{ at: string }>('SELECT now()::text AS at'))[0]!.at;
    });
    while (!isAlone && !(await this.areOldKeysIdle(startedAt))) await sleep(POLL_MS);
    // Only after the check: if that refused later, running services could not restart with the keys that they have.
    await this.asOwner(NO_WORKSPACE, (tx) => enrolDataKey(tx, this.dataKey));

    let rewrapped = 0;
    // Repeat until a whole pass finds nothing, because a row that is locked or has moved is skipped.
    for (let found = this.oldIds.length; found > 0;) {
      found = 0;
      for (const [workspaceId, column] of await this.places()) {
        const batches = await this.batchesOf(workspaceId, column);
        for (const batch of batches) rewrapped += await this.move(workspaceId, column, batch);
        found += batches.length;
      }
      if (found > 0) await sleep(POLL_MS);
    }

    await this.areOldKeysIdle(startedAt);
    await this.asOwner(NO_WORKSPACE, async (tx) => {
      await checkNoneIsBeingErased(tx);
      await tx.query(`DELETE FROM ${MY_KEYS} AND id = ANY($1)`, [this.oldIds]);
    });
    return { keyId: this.dataKey.ids[0]!, rewrapped, retired: this.oldIds };
  }

  /** Throws if a service has sealed with an old key since the start. False while it is too soon to tell. */
  private async areOldKeysIdle(startedAt: string): Promise<boolean> {
    const keys = await this.asOwner(NO_WORKSPACE, (tx) =>
      tx.query<{ id: string; isUsed: boolean; isRecent: boolean }>(
        `SELECT id, used_at > $2 AS "isUsed", used_at > now() - $3 * interval '1 ms' AS "isRecent" FROM ${MY_KEYS} AND id <> $1`,
        [this.dataKey.ids[0], startedAt, 3 * KEY_HEARTBEAT_MS],
      ),
    );
    const used = keys.find(({ isUsed }) => isUsed);
    if (!used) return !keys.some(({ isRecent }) => isRecent);
    throw new Problem(
      409,
      'data-key-in-use',
      `A service still seals with data key ${used.id}. Restart every service with the new key first in WEIR_DATA_KEY, and run this again.`,
    );
  }

  /** Every workspace and column to rewrap, except workspaces that are being erased, which take no writes. */
  private places(): Promise<[string, BinaryColumn][]> {
    return this.asOwner(NO_WORKSPACE, async (tx) => {
      const open = await tx.query<{ id: string }>(
        'SELECT id FROM tenancy.workspaces WHERE erased_at IS NULL',
      );
      const everyone = [NO_WORKSPACE, ...open.map(({ id }) => id)];
      return (await columnsToRewrap(tx)).flatMap((column) =>
        (column.isTenant ? everyone : [NO_WORKSPACE]).map((id): [string, BinaryColumn] => [id, column]),
      );
    });
  }

  private async batchesOf(workspaceId: string, column: BinaryColumn): Promise<string[][]> {
    const batches = await this.asOwner(workspaceId, (tx) =>
      tx.query<{ places: string[] }>(
        `SELECT array_agg(ctid::text) AS places FROM (
           SELECT ctid, sum(greatest(length(${column.column}), ${Math.ceil(BATCH_BYTES / BATCH_VALUES)})) OVER (ORDER BY ctid) AS bytes
           FROM ${underOldKey(column)}) AS old GROUP BY bytes / ${BATCH_BYTES}`,
        [this.oldIds],
      ),
    );
    return batches.map(({ places }) => places);
  }

  private move(workspaceId: string, column: BinaryColumn, places: string[]): Promise<number> {
    const purpose = SEALED_COLUMNS[column.name];
    if (purpose === undefined) {
      const message = `${column.name} holds values under the old key, and this Weir cannot move them. Keep that key, and use the version that migrated the database.`;
      throw new Problem(500, 'unknown-sealed-column', message);
    }
    return this.asOwner(workspaceId, async (tx) => {
      // Waiting for a lock while holding others could make a service's transaction the victim of a deadlock.
      const old = await tx.query<{ place: string; sealed: Buffer }>(
        `SELECT ctid::text AS place, ${column.column} AS sealed FROM ${underOldKey(column)}
         AND ctid = ANY($2::tid[]) FOR NO KEY UPDATE SKIP LOCKED`,
        [this.oldIds, places],
      );
      const resealed = old.map(({ sealed }) =>
        this.dataKey.seal(workspaceId, purpose, this.dataKey.unseal(workspaceId, purpose, sealed)),
      );
      await tx.query(
        `UPDATE ${column.table} AS target SET ${column.column} = moved.sealed
         FROM unnest($1::tid[], $2::bytea[]) AS moved (place, sealed)
         WHERE target.ctid = ANY($1::tid[]) AND target.ctid = moved.place`,
        [old.map(({ place }) => place), byteaArray(resealed)],
      );
      return old.length;
    });
  }

  /** No service's role may change every sealed column, so this takes the login that migrates. */
  private asOwner<Result>(workspaceId: string, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return this.database.transaction(workspaceId, async (tx) => {
      await tx.query('SET LOCAL ROLE NONE');
      return work(tx);
    });
  }
}

/** Such a workspace's values cannot be rewrapped, and its erasure still needs to open them. */
async function checkNoneIsBeingErased(tx: Transaction): Promise<void> {
  const [workspace] = await tx.query<{ name: string }>(
    'SELECT name FROM tenancy.workspaces WHERE erased_at IS NOT NULL AND name IS NOT NULL',
  );
  if (!workspace) return;
  throw new Problem(
    409,
    'workspace-being-erased',
    `Workspace ${workspace.name} is being erased, which needs the old key. Keep it, and run this again when that has finished.`,
  );
}

function underOldKey({ table, column, isTenant }: BinaryColumn): string {
  const mine = isTenant ? 'workspace_id = tenancy.tenant() AND' : '';
  return `${table} WHERE ${mine} encode(substring(${column} FOR 4), 'hex') = ANY($1)`;
}
