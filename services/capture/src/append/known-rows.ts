import { Injectable } from '@nestjs/common';
import { byteaArray, NO_WORKSPACE, type Transaction } from '@weir/shared/database';
import { readable, unlessDamaged } from '@weir/shared/row-store';
import { DataKey } from '@weir/shared/sealing';
import { LRUCache } from 'lru-cache';
import { LostRows } from './lost-rows';
import { type KeyList, NO_LIST, SessionKeys, SessionRows } from './session-rows';

const ROW_KEYS = 'row keys';
/** Of one session, in one read. */
const PAGE_LISTS = 64;
/** The key's id and the random nonce. */
const SEAL_START_BYTES = 16;
const UNREAD: KeyList = { source: '', stored: [], ignored: [], isDamaged: true };
const CACHED_KEYS = 50_000;
/** So that no replica remembers the ids of erased rows for long. */
const CACHED_IDLE_MS = 120_000;

/** By the key of the session's part. */
export type GoneRows = Map<string, { source: string; ids: string[]; anchors: string[]; digests: string[] }[]>;

/**
 * The duplicate check. Keys are stored in bulk, a list for each append, so no statement runs for a row.
 * Each sender's part of a session has its own lists, under that part's key.
 */
@Injectable()
export class KnownRows {
  private readonly cache = new LRUCache<string, SessionRows>({
    maxSize: CACHED_KEYS,
    ttl: CACHED_IDLE_MS,
    ttlAutopurge: true,
  });
  /** Under no workspace's key, because the home workspace hands its fingerprints to its successor. */
  private readonly fingerprinter: (content: string) => string;

  constructor(private readonly dataKey: DataKey) {
    this.fingerprinter = dataKey.fingerprinter(NO_WORKSPACE, 'erased row');
  }

  /** Tells whether a key of this source is that of a row that the session has lost. */
  erasedIn({ erased }: SessionRows, source: string): (key: string) => boolean {
    return (key) => erased !== undefined && erased.get(this.fingerprint(source, key)) > 0;
  }

  /** Tells whether any of these parts has lost a row with this key and data. If its data was not noted, any counts. */
  async erasedWithData(
    tx: Transaction,
    partKeys: string[],
    source: string,
  ): Promise<(key: string, digest: string) => boolean> {
    const parts = new Map(partKeys.map((key) => [key, new SessionKeys()]));
    await this.catchUp(tx, parts);
    return (key, digest) => {
      const [row, data] = [this.fingerprint(source, key), this.fingerprint(source, digest)];
      return [...parts.values()].some(
        ({ erased, erasedData }) => erased.has(row) && (erasedData.get(row) ?? data) === data,
      );
    };
  }

  /** Keeps only a fingerprint of each id, which may be a sender's own text. The partitions must be locked. */
  async erase(tx: Transaction, gone: GoneRows): Promise<void> {
    if (gone.size === 0) return;
    const sessions = await this.loadAfresh(tx, [...gone.keys()]);
    for (const [sessionKey, session] of sessions) {
      for (const { source, ids, anchors, digests } of gone.get(sessionKey)!) {
        for (const [at, id] of ids.entries()) {
          // Its file, or its sender, knows a row that an upgrade has renamed by the former id.
          for (let name: string | undefined = id; name !== undefined;) {
            const [row, anchor] = this.traced(source, name, name === id ? anchors[at]! : '');
            session.of(source).delete(name);
            session.erased.add(row);
            session.anchors.set(row, anchor);
            if (name === id) session.erasedData.set(row, this.fingerprint(source, digests[at]!));
            const former: string | undefined = session.formerIds.get(name);
            session.formerIds.delete(name);
            name = former;
          }
        }
      }
    }
    await this.replace(tx, sessions);
  }

  /** For rows that have gone unread: erases each stored key that is not kept, given the key after it. */
  eraseUnread(
    tx: Transaction,
    partKey: string,
    isKept: (source: string, key: string, next?: string) => boolean,
  ): Promise<void> {
    return this.withUnknownLosses(tx, partKey, (session) => {
      for (const source of session.sources) {
        const stored = [...session.of(source)].flatMap(([key, state]) => (state === 'stored' ? key : []));
        for (const key of stored.filter((one, at) => !isKept(source, one, stored[at + 1]))) {
          session.of(source).delete(key);
          session.erased.add(this.fingerprint(source, key));
        }
      }
    });
  }

  /** Puts the ids of the stored rows in the place of the lists that cannot be read. */
  rebuild(tx: Transaction, partKey: string, idsBySource: Map<string, string[]>): Promise<void> {
    return this.withUnknownLosses(tx, partKey, (session) => {
      for (const [source, ids] of idsBySource) for (const id of ids) session.of(source).set(id, 'stored');
      session.isDamaged = false;
    });
  }

  /** Keeps the anchors of ignored rows, given with their keys. */
  anchorList(source: string, anchors: [key: string, anchor: string][]): KeyList {
    return {
      source,
      stored: [],
      ignored: [],
      anchors: anchors.map(([key, anchor]) => this.traced(source, key, anchor)),
    };
  }

  async lost(tx: Transaction, sessionKey: string, source: string): Promise<LostRows> {
    const session = new SessionKeys();
    await this.catchUp(tx, new Map([[sessionKey, session]]));
    return new LostRows(session, source, (text) => this.fingerprint(source, text));
  }

  /** The fingerprints of all that a session has lost, as lists that can be added to its own. */
  async losses(tx: Transaction, sessionKey: string): Promise<KeyList[]> {
    const session = new SessionKeys();
    await this.catchUp(tx, new Map([[sessionKey, session]]));
    if (session.erased.size === 0) return [];
    const lists = session.toLists().filter(({ source, formerIds }) => source === '' && !formerIds);
    return lists.map((list) => ({ ...list, isFirst: undefined }));
  }

  /** For each session, one list in which every row that it has had is erased. */
  async allErased(tx: Transaction, sessionKeys: string[]): Promise<{ sessionKey: string; keys: KeyList }[]> {
    return Array.from(await this.loadAfresh(tx, sessionKeys), ([sessionKey, session]) => {
      const [first, ...lists] = session.toLists();
      const more = lists.flatMap(({ source, stored, ignored }) =>
        [...stored, ...ignored].map((key) => this.fingerprint(source, key)),
      );
      const traces = {
        anchors: [...session.anchors],
        erasedData: [...session.erasedData],
        untracedUntil: new Date().toISOString(),
      };
      return { sessionKey, keys: { ...first!, erased: [...first!.erased!, ...more], ...traces } };
    });
  }

  /** Leaves an empty list in place of the sessions' own, for every replica's cache to find. */
  forget(tx: Transaction, sessionKeys: string[]): Promise<void> {
    return this.replace(tx, new Map(sessionKeys.map((key) => [key, new SessionKeys()])));
  }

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
      // Set anew, because the cache weighs an entry only once. A huge session must stay, or it is read for every append.
      this.cache.delete(tx.workspaceId + key);
      if (session.size > 0 && !session.isDamaged)
        this.cache.set(tx.workspaceId + key, session, { size: Math.min(session.size, CACHED_KEYS / 10) });
    }
    return sessions;
  }

  async save(tx: Transaction, lists: { sessionKey: string; keys: KeyList }[]): Promise<void> {
    if (lists.length === 0) return;
    await tx.query(
      'INSERT INTO capture.row_keys (session_key, sealed_keys) SELECT * FROM unnest($1::text[], $2::bytea[])',
      [
        lists.map(({ sessionKey }) => sessionKey),
        byteaArray(lists.map(({ keys }) => this.dataKey.sealJson(tx.workspaceId, ROW_KEYS, keys))),
      ],
    );
  }

  /** An erased row with no anchor keeps out every earlier line of a transcript that is not known to be stored. */
  private async withUnknownLosses(
    tx: Transaction,
    partKey: string,
    change: (session: SessionKeys) => void,
  ): Promise<void> {
    const sessions = await this.loadAfresh(tx, [partKey]);
    const session = sessions.get(partKey)!;
    change(session);
    session.erased.add(this.fingerprint('', 'unknown rows'));
    session.untracedUntil = new Date().toISOString();
    await this.replace(tx, sessions);
  }

  private async replace(tx: Transaction, sessions: Map<string, SessionKeys>): Promise<void> {
    const had = await tx.query<{ session_key: string }>(
      `WITH gone AS (
         DELETE FROM capture.row_keys WHERE workspace_id = tenancy.tenant() AND session_key = ANY($1) RETURNING session_key
       ) SELECT DISTINCT session_key FROM gone`,
      [[...sessions.keys()]],
    );
    for (const key of sessions.keys()) this.cache.delete(tx.workspaceId + key);
    await this.save(
      tx,
      had.flatMap(({ session_key: sessionKey }) =>
        sessions
          .get(sessionKey)!
          .toLists()
          .map((keys) => ({ sessionKey, keys })),
      ),
    );
    // What could not be read may name erased rows, so its bytes go, but it stays damaged.
    for (const [key, { isDamaged }] of sessions)
      if (isDamaged)
        await tx.query("INSERT INTO capture.row_keys (session_key, sealed_keys) VALUES ($1, '')", [key]);
  }

  private async loadAfresh(tx: Transaction, sessionKeys: string[]): Promise<Map<string, SessionKeys>> {
    const sessions = new Map(sessionKeys.map((key) => [key, new SessionKeys()]));
    await this.catchUp(tx, sessions);
    for (const key of sessionKeys) this.cache.delete(tx.workspaceId + key);
    return sessions;
  }

  /**
   * Adds the lists that each session has not seen yet. Gives the sessions whose last list is gone, as after an erasure,
   * or after a failover, which may have given its id to another.
   */
  private async catchUp(
    tx: Transaction,
    sessions: Map<string, SessionRows | SessionKeys>,
  ): Promise<string[]> {
    const outdated: string[] = [];
    for (let behind = [...sessions.keys()]; behind.length > 0;) {
      const lists = await tx.query<{ session_key: string; id: number; sealed: Buffer }>(
        `SELECT session_key, id,
           CASE WHEN id = last THEN substring(sealed_keys FOR ${SEAL_START_BYTES}) ELSE ${readable('sealed_keys')} END AS sealed
         FROM unnest($1::text[], $2::bigint[]) AS wanted (key, last),
         LATERAL (SELECT * FROM capture.row_keys
                  WHERE workspace_id = tenancy.tenant() AND session_key = key AND id >= last
                  ORDER BY id LIMIT ${PAGE_LISTS}) AS lists
         ORDER BY id`,
        [behind, behind.map((key) => sessions.get(key)!.through.id)],
      );
      const doubted = new Set(behind.filter((key) => sessions.get(key)!.through !== NO_LIST));
      const read = new Map<string, number>();
      for (const { session_key, id, sealed } of lists) {
        const session = sessions.get(session_key)!;
        const start = sealed.toString('hex', 0, SEAL_START_BYTES);
        if (!doubted.has(session_key)) {
          const damage = { part: 'row-keys', place: session_key, sessionKey: session_key } as const;
          const open = (): KeyList => this.dataKey.unsealJson(tx.workspaceId, ROW_KEYS, sealed);
          session.add((await unlessDamaged(tx, damage, open)) ?? UNREAD);
          session.through = { id, start };
        } else if (start === session.through.start) doubted.delete(session_key);
        read.set(session_key, (read.get(session_key) ?? 0) + 1);
      }
      for (const key of doubted) outdated.push(key);
      behind = behind.filter((key) => read.get(key) === PAGE_LISTS && !doubted.has(key));
    }
    return outdated;
  }

  private traced(source: string, key: string, anchor: string): [string, string] {
    return [this.fingerprint(source, key), anchor && this.fingerprint(source, anchor)];
  }

  private fingerprint(source: string, key: string): string {
    return this.fingerprinter(JSON.stringify([source, key])).slice(0, 24);
  }
}
