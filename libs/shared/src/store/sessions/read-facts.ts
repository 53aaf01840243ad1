import { MINE, type Transaction } from '../../platform/database';
import type { DataKey } from '../../platform/sealing';
import { ROWS_VERSION } from '../segments';
import { type Damage, noteDamage, readable, unlessDamaged } from '../damage';
import type { FactsBySession, SessionFacts } from './session-facts';
import { partsOf } from './session-parts';

export const SESSION_FACTS = 'session facts';
/** The version given to a session that cannot be upgraded, because its rows or a sub-agent's are damaged. */
export const STUCK_VERSION = -1;

const FACTS = `
  SELECT session_key, ${readable('sealed_session')} AS sealed_session, version FROM capture.sessions
  WHERE ${MINE} AND session_key = ANY($1)`;
/** Finds sessions with rows but no facts. One statement, since an append may create both between two. */
const WITH_ROWS_ALONE = `
  SELECT key FROM unnest($1::text[]) AS key,
    LATERAL (SELECT FROM capture.segments WHERE ${MINE} AND session_key = key LIMIT 1) AS stored
  WHERE NOT EXISTS (SELECT FROM capture.sessions WHERE ${MINE} AND session_key = key OFFSET 0)`;

/** The only reader of stored facts. Facts that are damaged, or missing despite rows, get `isDamaged`. */
export async function readSessionFacts(
  tx: Transaction,
  dataKey: DataKey,
  sessionKeys: string[],
): Promise<FactsBySession> {
  if (sessionKeys.length === 0) return new Map();
  const found = await tx.query<{ session_key: string; sealed_session: Buffer; version: number }>(FACTS, [
    sessionKeys,
  ]);
  const all: FactsBySession = new Map();
  const unread = (): SessionFacts => ({ session: '', places: [], origins: [], isDamaged: true });
  const damageTo = (key: string): Damage => ({ part: 'facts', place: key, sessionKey: key });
  for (const { session_key: key, sealed_session, version } of found) {
    const facts = await unlessDamaged(tx, damageTo(key), () =>
      dataKey.unsealJson<SessionFacts>(tx.workspaceId, SESSION_FACTS, sealed_session),
    );
    if (facts)
      [facts.isOutdated, facts.isStuck] = [
        version < ROWS_VERSION || undefined,
        version === STUCK_VERSION || undefined,
      ];
    all.set(key, facts ?? unread());
  }
  const absent = sessionKeys.filter((one) => !all.has(one));
  for (const { key } of absent.length > 0 ? await tx.query<{ key: string }>(WITH_ROWS_ALONE, [absent]) : []) {
    await noteDamage(tx, damageTo(key));
    all.set(key, unread());
  }
  return all;
}

export async function readSessionParts(
  tx: Transaction,
  dataKey: DataKey,
  sessionKeys: string[],
): Promise<FactsBySession> {
  const facts = await readSessionFacts(tx, dataKey, sessionKeys);
  const guests = [...facts.keys()].flatMap((key) => partsOf(key, facts).slice(1));
  for (const [key, known] of await readSessionFacts(tx, dataKey, guests)) facts.set(key, known);
  return facts;
}

/** The keys of each group's sessions, erased ones included. An outdated session counts as in every group. */
export async function readGroups(
  tx: Transaction,
  groups: string[],
  unsaved: FactsBySession = new Map(),
): Promise<Map<string, string[]>> {
  const members = new Map(groups.map((group): [string, string[]] => [group, []]));
  if (groups.length === 0) return members;
  const found = await tx.query<{ session_key: string; group_keys: string[] }>(
    `SELECT session_key, group_keys FROM capture.sessions WHERE ${MINE} AND group_keys && $1
     UNION ALL (SELECT session_key, $1 FROM capture.sessions
                WHERE ${MINE} AND version < ${ROWS_VERSION} LIMIT 1)`,
    [groups],
  );
  for (const { session_key, group_keys } of found)
    for (const group of group_keys) members.get(group)?.push(session_key);
  for (const [key, facts] of unsaved) for (const group of facts.groups ?? []) members.get(group)?.push(key);
  return members;
}
