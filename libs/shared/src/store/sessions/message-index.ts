import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { MINE, type Transaction } from '../../platform/database';
import { messageHash } from '../segments';
import { noteDamage, readable } from '../damage';

/** Some of a session's message ids, as pairs of 32-bit words from `messageHash`. */
export interface MessageList {
  sessionKey: string;
  hashes: Uint32Array;
}

interface Loaded {
  throughId: number;
  lists: MessageList[];
}

/** Counted as a holder of every message while a list is damaged, since that list may have had any of them. */
export const UNKNOWN_HOLDER = 'unknown holder';

const NONE: Loaded = { throughId: 0, lists: [] };
const PAGE_LISTS = 1000;

/** The lists are not sealed, so only this checksum reveals damage. */
export function checksumOf(hashes: Uint8Array): string {
  return hash('sha256', hashes).slice(0, 16);
}

export interface StoredMessages {
  id: number;
  session_key: string;
  hashes: Buffer;
  checksum: string | null;
}

export const MESSAGE_LISTS = `
  SELECT id, session_key, ${readable('hashes')} AS hashes, checksum FROM capture.message_lists
  WHERE ${MINE}`;

/** A damaged list is noted, and returned empty under `UNKNOWN_HOLDER`. */
export async function openMessages(tx: Transaction, stored: StoredMessages): Promise<MessageList> {
  const { id, session_key: sessionKey, hashes, checksum } = stored;
  if (hashes.length > 0 && (checksum === null || checksum === checksumOf(hashes)))
    return { sessionKey, hashes: new Uint32Array(Uint8Array.from(hashes).buffer) };
  await noteDamage(tx, { part: 'messages', place: String(id), sessionKey });
  return { sessionKey: UNKNOWN_HOLDER, hashes: new Uint32Array() };
}

/** In the order of their appends, and unchecked. */
export async function messageListsOf(tx: Transaction, partKey: string): Promise<Uint32Array[]> {
  const sql = `SELECT hashes FROM capture.message_lists WHERE ${MINE} AND session_key = $1 ORDER BY id`;
  const lists = await tx.query<{ hashes: Buffer }>(sql, [partKey]);
  return lists.map(({ hashes }) => new Uint32Array(Uint8Array.from(hashes).buffer));
}

export async function deleteMessageList(tx: Transaction, id: string): Promise<void> {
  await tx.query(`DELETE FROM capture.message_lists WHERE ${MINE} AND id = $1`, [id]);
}

/**
 * Finds the sessions that hold a message. An index entry for each row would double the cost of an
 * import, so the hashes are kept in bulk, loaded when a summary first needs them, and scanned.
 */
@Injectable()
export class MessageIndex {
  private readonly loaded = new Map<string, Loaded>();

  /** Session keys by message id. A copied message is in several sessions. */
  async sessionsOf(
    tx: Transaction,
    ids: string[],
    unsaved: MessageList[],
  ): Promise<Map<string, Set<string>>> {
    const sessions = new Map(ids.map((id) => [id, new Set<string>()]));
    if (ids.length === 0) return sessions;

    const hashed = ids.map((id) => ({ id, hash: messageHash(id) }));
    const wanted: (typeof hashed | undefined)[] = new Array<undefined>(0x10000).fill(undefined);
    for (const entry of hashed) (wanted[entry.hash[0] & 0xffff] ??= []).push(entry);

    for (const { sessionKey, hashes } of [...(await this.lists(tx)), ...unsaved]) {
      if (sessionKey === UNKNOWN_HOLDER) for (const keys of sessions.values()) keys.add(sessionKey);
      for (let at = 0; at < hashes.length; at += 2) {
        const candidates = wanted[hashes[at]! & 0xffff];
        if (!candidates) continue;
        for (const { id, hash } of candidates) {
          if (hash[0] === hashes[at] && hash[1] === hashes[at + 1]) sessions.get(id)!.add(sessionKey);
        }
      }
    }
    return sessions;
  }

  private async lists(tx: Transaction): Promise<MessageList[]> {
    let known = this.loaded.get(tx.workspaceId) ?? NONE;
    for (;;) {
      const page = await tx.query<StoredMessages>(
        `${MESSAGE_LISTS} AND id >= $1 ORDER BY id LIMIT ${PAGE_LISTS}`,
        [known.throughId],
      );
      const read: MessageList[] = [];
      for (const stored of page) read.push(await openMessages(tx, stored));
      // The last list is read again, since a failover may have lost it and given its id to another.
      if (
        known !== NONE &&
        !isDeepStrictEqual([page[0]?.id, read.shift()], [known.throughId, known.lists.at(-1)])
      ) {
        known = NONE;
        continue;
      }
      if (read.length > 0) known = { throughId: page.at(-1)!.id, lists: known.lists.concat(read) };
      if (page.length < PAGE_LISTS) break;
    }
    // Do not cache a damaged list: a repair may replace it at any time.
    if (!known.lists.some(({ sessionKey }) => sessionKey === UNKNOWN_HOLDER))
      this.loaded.set(tx.workspaceId, known);
    return known.lists;
  }
}
