import type { CheckedPage } from '../../contracts/api';
import { entryOf } from './error-corrector';
import { sealedColumnsOf, type SealedTable } from './sealed-values';
import { type StoredSegment } from '../tables';
import { damageTo, readStored, SEGMENT_KEY } from '../tables/segment-heads';
import { MESSAGE_LISTS, openMessages, readSessionFacts, type StoredMessages } from '../sessions';
import { noteDamage, readable, unlessDamaged } from '../damage';
import { MINE, type Transaction } from '../../platform/database';
import type { DataKey } from '../../platform/sealing';
import { isOutdated } from '../segments';

const PAGE_VALUES = 500;

/** Checks each segment's unsealed columns and usage summary, and that its session has facts. */
export async function checkEntries(
  tx: Transaction,
  dataKey: DataKey,
  partition: number,
  segments: StoredSegment[],
  openSummary: (key: Buffer, sealed: Buffer) => unknown,
): Promise<void> {
  const bySeq = new Map(segments.map((segment) => [segment.seq, segment]));
  const sessionKeys = new Set<string>();
  for (const entry of await readStored(tx, partition, [...bySeq.keys()], ['sealed_usage'])) {
    const { key, index } = bySeq.get(entry.seq)!;
    // An erasure has sealed it again since.
    if (!dataKey.unseal(tx.workspaceId, SEGMENT_KEY, entry.wrapped_key).equals(key)) continue;
    const [sessionKey, rows, bytes] = entryOf(index);
    const damage = { ...entry, session_key: sessionKey, rows };
    if (entry.session_key !== sessionKey || entry.rows !== rows || entry.bytes !== bytes)
      await noteDamage(tx, damageTo('entry', damage));
    // An older Weir's summary has another form, and goes in the upgrade.
    if (entry.sealed_usage.length && !isOutdated(index) && !openSummary(key, entry.sealed_usage))
      await noteDamage(tx, damageTo('usage', damage));
    sessionKeys.add(sessionKey);
  }
  await readSessionFacts(tx, dataKey, [...sessionKeys]);
}

/** A page of one table's sealed values. */
export async function checkValues(
  tx: Transaction,
  dataKey: DataKey,
  sealed: SealedTable,
  after: string,
): Promise<Partial<CheckedPage>> {
  const {
    part,
    table,
    place: [key, type],
    sessionKey,
  } = sealed;
  const columns = sealedColumnsOf(sealed);
  const places = await tx.query<{ place: string }>(
    `SELECT ${key} AS place FROM capture.${table} WHERE ${MINE} AND ($1 = '' OR ${key} > nullif($1, '')::${type})
     ORDER BY ${key} LIMIT ${PAGE_VALUES}`,
    [after],
  );
  const rows = await tx.query<{ place: string; owner: string | null } & Record<string, unknown>>(
    `SELECT ${key} AS place, ${sessionKey} AS owner, ${columns.map(({ column }) => `${readable(column)} AS ${column}`).join()}
     FROM capture.${table} WHERE ${MINE} AND ${key} = ANY($1)`,
    [places.map(({ place }) => place)],
  );
  for (const row of rows) {
    const damage = { part, place: row.place, sessionKey: row.owner ?? undefined };
    for (const { column, purpose } of columns.filter(({ column }) => row[column]))
      await unlessDamaged(tx, damage, () => dataKey.unseal(tx.workspaceId, purpose, row[column] as Buffer));
  }
  return { sessions: part === 'facts' ? rows.length : 0, next: places[PAGE_VALUES - 1]?.place };
}

/** A page of the lists of messages. */
export async function checkMessages(tx: Transaction, after: number): Promise<Partial<CheckedPage>> {
  const lists = await tx.query<StoredMessages>(
    `${MESSAGE_LISTS} AND id > $1 ORDER BY id LIMIT ${PAGE_VALUES}`,
    [after],
  );
  for (const list of lists) await openMessages(tx, list);
  return { next: lists[PAGE_VALUES - 1]?.id.toString() };
}
