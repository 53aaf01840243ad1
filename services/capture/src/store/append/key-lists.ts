import type { Transaction } from '@weir/shared/platform/database';
import type { DataKey } from '@weir/shared/platform/sealing';
import { LRUCache } from 'lru-cache';
import {
  addDamagedKeyList,
  addKeyLists,
  deleteKeyLists,
  keyListsFrom,
  openKeyList,
  PAGE_KEY_LISTS,
} from '@weir/shared/store/sessions';
import { type KeyList, NO_LIST, SessionKeys, SessionRows } from './session-rows';

const UNREAD: KeyList = { source: '', stored: [], ignored: [], isDamaged: true };
const CACHED_KEYS = 50_000;
/** So that no replica remembers the ids of erased rows for long. */
const CACHED_IDLE_MS = 120_000;

/** Stores and caches row keys in bulk, a list for each append, so no statement runs for a row. */
export class KeyLists {
  private readonly cache = new LRUCache<string, SessionRows>({
    maxSize: CACHED_KEYS,
    ttl: CACHED_IDLE_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly dataKey: DataKey) {}

  /** Call it with the sessions' partitions locked, which puts each session's lists in commit order. */
  async load(tx: Transaction, sessionKeys: string[]): Promise<Map<string, SessionRows>> {
    const sessions = new Map(
      sessionKeys.map((key) => [key, this.cache.get(tx.workspaceId + key) ?? new SessionRows()]),
    );
    const outdated = await this.catchUp(tx, sessions);
    const afresh = new Map(outdated.map((key) => [key, new SessionRows()]));
    await this.catchUp(tx, afresh);
    for (const [key, session] of afresh) sessions.set(key, session);
    for (const [key, session] of sessions) {
      // Set again, because the cache weighs an entry only once. The weight is capped so that a huge session stays.
      this.cache.delete(tx.workspaceId + key);
      if (session.size > 0 && !session.isDamaged)
        this.cache.set(tx.workspaceId + key, session, { size: Math.min(session.size, CACHED_KEYS / 10) });
    }
    return sessions;
  }

  async save(tx: Transaction, lists: { sessionKey: string; keys: KeyList }[]): Promise<void> {
    await addKeyLists(tx, this.dataKey, lists);
  }

  async replace(tx: Transaction, sessions: Map<string, SessionKeys>): Promise<void> {
    const had = await deleteKeyLists(tx, [...sessions.keys()]);
    for (const key of sessions.keys()) this.cache.delete(tx.workspaceId + key);
    await this.save(
      tx,
      had.flatMap((sessionKey) =>
        sessions
          .get(sessionKey)!
          .toLists()
          .map((keys) => ({ sessionKey, keys })),
      ),
    );
    // A damaged list may name erased rows, so its bytes are gone. An empty one keeps the session marked as damaged.
    for (const [key, { isDamaged }] of sessions) if (isDamaged) await addDamagedKeyList(tx, key);
  }

  /** Bypasses the cache, and gives the keys themselves rather than digests. */
  async read(tx: Transaction, sessionKeys: string[]): Promise<Map<string, SessionKeys>> {
    const sessions = new Map(sessionKeys.map((key) => [key, new SessionKeys()]));
    await this.catchUp(tx, sessions);
    return sessions;
  }

  /**
   * Adds the lists that each session has not read yet. Returns the sessions whose last-read list is gone, as after an
   * erasure, or after a failover that gave its id to another list.
   */
  private async catchUp(
    tx: Transaction,
    sessions: Map<string, SessionRows | SessionKeys>,
  ): Promise<string[]> {
    const outdated: string[] = [];
    for (let behind = [...sessions.keys()]; behind.length > 0;) {
      const lists = await keyListsFrom(
        tx,
        behind,
        behind.map((key) => sessions.get(key)!.through.id),
      );
      const doubted = new Set(behind.filter((key) => sessions.get(key)!.through !== NO_LIST));
      const read = new Map<string, number>();
      for (const list of lists) {
        const { partKey, id, start } = list;
        const session = sessions.get(partKey)!;
        if (!doubted.has(partKey)) {
          session.add((await openKeyList<KeyList>(tx, this.dataKey, list)) ?? UNREAD);
          session.through = { id, start };
        } else if (start === session.through.start) doubted.delete(partKey);
        read.set(partKey, (read.get(partKey) ?? 0) + 1);
      }
      for (const key of doubted) outdated.push(key);
      behind = behind.filter((key) => read.get(key) === PAGE_KEY_LISTS && !doubted.has(key));
    }
    return outdated;
  }
}
