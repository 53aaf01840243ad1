import { sessionKeysFrom } from './session-table';
import { readable, unlessDamaged } from '../damage';
import { byteaArray, MINE, type Transaction } from '../../platform/database';
import type { DataKey } from '../../platform/sealing';

const ROW_KEYS = 'row keys';
/** Of one part, in one read. */
export const PAGE_KEY_LISTS = 64;
/** The key's id and the random nonce. */
const SEAL_START_BYTES = 16;

/** The keys of one append's rows. */
interface SealedKeyList {
  partKey: string;
  id: number;
  /** Tells it from another list that was given its id. */
  start: string;
  sealed: Buffer;
}

export async function addKeyLists(
  tx: Transaction,
  dataKey: DataKey,
  lists: { sessionKey: string; keys: object }[],
): Promise<void> {
  if (lists.length === 0) return;
  await tx.query(
    'INSERT INTO capture.row_keys (session_key, sealed_keys) SELECT * FROM unnest($1::text[], $2::bytea[])',
    [
      lists.map(({ sessionKey }) => sessionKey),
      byteaArray(lists.map(({ keys }) => dataKey.sealJson(tx.workspaceId, ROW_KEYS, keys))),
    ],
  );
}

export async function addDamagedKeyList(tx: Transaction, partKey: string): Promise<void> {
  await tx.query("INSERT INTO capture.row_keys (session_key, sealed_keys) VALUES ($1, '')", [partKey]);
}

/** Gives the parts that had any. */
export function deleteKeyLists(tx: Transaction, partKeys: string[]): Promise<string[]> {
  const gone = `DELETE FROM capture.row_keys WHERE ${MINE} AND session_key = ANY($1) RETURNING session_key`;
  return sessionKeysFrom(tx, `WITH gone AS (${gone}) SELECT DISTINCT session_key FROM gone`, [partKeys]);
}

/** A page of each part's lists. The one with the part's last known id comes with only its start. */
export async function keyListsFrom(
  tx: Transaction,
  partKeys: string[],
  lastIds: number[],
): Promise<SealedKeyList[]> {
  const lists = await tx.query<Omit<SealedKeyList, 'start'>>(
    `SELECT session_key AS "partKey", id,
       CASE WHEN id = last THEN substring(sealed_keys FOR ${SEAL_START_BYTES}) ELSE ${readable('sealed_keys')} END AS sealed
     FROM unnest($1::text[], $2::bigint[]) AS wanted (key, last),
     LATERAL (SELECT * FROM capture.row_keys WHERE ${MINE} AND session_key = key AND id >= last
              ORDER BY id LIMIT ${PAGE_KEY_LISTS}) AS lists
     ORDER BY id`,
    [partKeys, lastIds],
  );
  return lists.map((list) => ({ ...list, start: list.sealed.toString('hex', 0, SEAL_START_BYTES) }));
}

export function openKeyList<Keys>(
  tx: Transaction,
  dataKey: DataKey,
  { partKey, sealed }: SealedKeyList,
): Promise<Keys | undefined> {
  const damage = { part: 'row-keys', place: partKey, sessionKey: partKey } as const;
  return unlessDamaged(tx, damage, () => dataKey.unsealJson<Keys>(tx.workspaceId, ROW_KEYS, sealed));
}
