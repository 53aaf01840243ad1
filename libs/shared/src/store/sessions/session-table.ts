import { STUCK_VERSION } from './read-facts';
import { MINE, type Transaction } from '../../platform/database';
import { ROWS_VERSION } from '../segments';

const PAGE_PARTS = 200;
const OUTDATED = `FROM capture.sessions WHERE ${MINE} AND version < ${ROWS_VERSION}`;

/** SQL that gives 1 if a part waits for its upgrade, and else 0. */
export const ANY_OUTDATED = `SELECT count(*) FROM (SELECT ${OUTDATED} LIMIT 1) AS one`;

export async function sessionKeysFrom(
  tx: Transaction,
  select: string,
  parameters?: unknown[],
): Promise<string[]> {
  return (await tx.query<{ session_key: string }>(select, parameters)).map(({ session_key }) => session_key);
}

export function allParts(tx: Transaction): Promise<string[]> {
  return sessionKeysFrom(tx, `SELECT session_key FROM capture.sessions WHERE ${MINE}`);
}

export function partsAfter(tx: Transaction, after: string): Promise<string[]> {
  const sql = `SELECT session_key FROM capture.sessions WHERE ${MINE} AND session_key > $1 ORDER BY 1 LIMIT ${PAGE_PARTS}`;
  return sessionKeysFrom(tx, sql, [after]);
}

export function outdatedParts(tx: Transaction, after: string, through: string): Promise<string[]> {
  const sql = `SELECT session_key ${OUTDATED} AND session_key > $1 AND session_key <= $2 ORDER BY 1 LIMIT ${PAGE_PARTS}`;
  return sessionKeysFrom(tx, sql, [after, through]);
}

export async function hasStuckPart(tx: Transaction): Promise<boolean> {
  return (await tx.query(`SELECT ${OUTDATED} AND version = ${STUCK_VERSION} LIMIT 1`)).length > 0;
}

export async function setVersion(tx: Transaction, partKeys: string[], version: number): Promise<void> {
  const sql = `UPDATE capture.sessions SET version = $2 WHERE ${MINE} AND session_key = ANY($1)`;
  await tx.query(sql, [partKeys, version]);
}

/** What is known of a part without opening its facts. */
export async function unsealedFacts(
  tx: Transaction,
  partKey: string,
): Promise<{ guests: string[]; groups?: string[] }> {
  const stored = await tx.query<{ session_key: string; group_keys: string[] }>(
    `SELECT session_key, group_keys FROM capture.sessions WHERE ${MINE} AND session_key BETWEEN $1 AND $1 || 'z'`,
    [partKey],
  );
  return {
    guests: stored.map(({ session_key }) => session_key.slice(partKey.length)).filter(Boolean),
    groups: stored.find(({ session_key }) => session_key === partKey)?.group_keys,
  };
}

export async function deleteFacts(tx: Transaction, partKeys: string[]): Promise<void> {
  await tx.query(`DELETE FROM capture.sessions WHERE ${MINE} AND session_key = ANY($1)`, [partKeys]);
}

/** Only those that are beyond mending. They stay damaged. */
export async function emptyDamagedFacts(tx: Transaction, partKeys: string[]): Promise<void> {
  await tx.query(
    `UPDATE capture.sessions SET sealed_session = '' WHERE ${MINE} AND session_key = ANY($1) AND session_key IN (
       SELECT place FROM capture.damage WHERE ${MINE} AND part = 'facts' AND is_beyond_mending)`,
    [partKeys],
  );
}
