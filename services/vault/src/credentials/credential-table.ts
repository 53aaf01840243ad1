import type { CredentialInfo } from '@weir/shared/contracts/api';
import { MINE, type Transaction } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import type { Binding, Envelope } from '../keys/envelope';
import { USES_STREAM } from './audit';

/** A revoked one has lost its envelope. */
export type StoredCredential = Binding & Envelope & { isRevoked: boolean };
type Times = 'createdAt' | 'rotatedAt' | 'lastUsedAt' | 'revokedAt';

const TABLE = 'vault.agentenv_credential_vault';
const SELECT = `
  SELECT workspace_id AS "workspaceId", id, name, kind, origin, header, revoked_at IS NOT NULL AS "isRevoked",
    key_version AS "keyVersion", wrapped_key AS "wrappedKey", sealed_secret AS "sealedSecret"
  FROM ${TABLE} WHERE ${MINE}`;

/** The live credential of that name, or else the one that was revoked last. */
export async function findByName(
  tx: Transaction,
  name: string,
  lock: '' | 'FOR UPDATE' = '',
): Promise<StoredCredential | undefined> {
  const sql = `${SELECT} AND name = $1 ORDER BY revoked_at DESC NULLS FIRST LIMIT 1 ${lock}`;
  return (await tx.query<StoredCredential>(sql, [name]))[0];
}

export function existing(found: StoredCredential | undefined): StoredCredential {
  if (found) return found;
  throw new Problem(404, 'credential-not-found', 'There is no such credential. See "weir credential list".');
}

export function live(found: StoredCredential | undefined): StoredCredential {
  const stored = existing(found);
  if (!stored.isRevoked) return stored;
  const message = `The credential ${stored.name} has been revoked. Add a new one with "weir credential add".`;
  throw new Problem(410, 'credential-revoked', message);
}

export function lockNotUnder(tx: Transaction, keyVersion: string): Promise<StoredCredential[]> {
  return tx.query(`${SELECT} AND key_version <> $1 ORDER BY id FOR UPDATE`, [keyVersion]);
}

/** False if a live credential has the name. */
export async function insert(tx: Transaction, { id, name, kind, origin, header }: Binding): Promise<boolean> {
  const sql = `INSERT INTO ${TABLE} (id, name, kind, origin, header) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT DO NOTHING RETURNING id`;
  return (await tx.query(sql, [id, name, kind, origin, header])).length > 0;
}

export async function saveEnvelope(tx: Transaction, id: string, envelope: Envelope | null): Promise<void> {
  await tx.query(
    `UPDATE ${TABLE} SET key_version = $2, wrapped_key = $3, sealed_secret = $4 WHERE ${MINE} AND id = $1`,
    [id, envelope?.keyVersion, envelope?.wrappedKey, envelope?.sealedSecret],
  );
}

export async function markRotated(tx: Transaction, { id, origin }: Binding): Promise<void> {
  await tx.query(`UPDATE ${TABLE} SET rotated_at = now(), origin = $2 WHERE ${MINE} AND id = $1`, [
    id,
    origin,
  ]);
}

export async function markRevoked(tx: Transaction, id: string): Promise<void> {
  await tx.query(`UPDATE ${TABLE} SET revoked_at = now() WHERE ${MINE} AND id = $1`, [id]);
}

/** Of all credentials, or of one. */
export async function readInfo(tx: Transaction, id: string | null = null): Promise<CredentialInfo[]> {
  const rows = await tx.query<Omit<CredentialInfo, Times> & Record<Times, Date | null>>(
    `SELECT id, name, kind, origin, header, key_version AS "keyVersion", created_at AS "createdAt",
       rotated_at AS "rotatedAt", revoked_at AS "revokedAt",
       (SELECT at FROM vault.events WHERE ${MINE} AND stream = $1 || id ORDER BY seq DESC LIMIT 1) AS "lastUsedAt"
     FROM ${TABLE} WHERE ${MINE} AND id = coalesce($2, id) ORDER BY name, created_at`,
    [USES_STREAM, id],
  );
  return rows.map((row) => ({
    ...row,
    createdAt: row.createdAt!.toISOString(),
    rotatedAt: row.rotatedAt?.toISOString() ?? null,
    lastUsedAt: row.lastUsedAt?.toISOString() ?? null,
    revokedAt: row.revokedAt?.toISOString() ?? null,
  }));
}
