import { Injectable } from '@nestjs/common';
import { NO_WORKSPACE, type Transaction } from '@weir/shared/platform/database';
import { DataKey } from '@weir/shared/platform/sealing';
import { KeyLists } from './key-lists';
import { LostRows } from './lost-rows';
import { type KeyList, SessionKeys, type SessionRows } from './session-rows';

/** A marker among a session's erased keys: every row that is not stored counts as erased. */
const ALL_OTHERS = 'all other rows';

/** By the key of the session's part. */
export type GoneRows = Map<string, { source: string; ids: string[]; anchors: string[]; digests: string[] }[]>;

/** Tracks which rows a session has stored, ignored or erased. Each sender's part has its own lists. */
@Injectable()
export class KnownRows {
  private readonly lists: KeyLists;
  /** Not keyed by workspace, because the home workspace hands its fingerprints to its successor. */
  private readonly fingerprinter: (content: string) => string;

  constructor(dataKey: DataKey) {
    this.lists = new KeyLists(dataKey);
    this.fingerprinter = dataKey.fingerprinter(NO_WORKSPACE, 'erased row');
  }

  /** Returns a test of whether the session's row with a given key has been erased. */
  erasedIn(session: SessionRows, source: string): (key: string) => boolean {
    const { erased } = session;
    if (!erased) return () => false;
    const isClosed = erased.get(this.fingerprint('', ALL_OTHERS)) > 0;
    return (key) =>
      (isClosed && session.stateOf(source, key) !== 'stored') ||
      erased.get(this.fingerprint(source, key)) > 0;
  }

  /** Returns a test of whether these parts had a row with this key and data erased. Unrecorded data matches any. */
  async erasedWithData(
    tx: Transaction,
    partKeys: string[],
    source: string,
  ): Promise<(key: string, digest: string) => boolean> {
    const parts = await this.lists.read(tx, partKeys);
    if ([...parts.values()].some(({ erased }) => erased.has(this.fingerprint('', ALL_OTHERS))))
      return () => true;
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
    const sessions = await this.lists.read(tx, [...gone.keys()]);
    for (const [sessionKey, session] of sessions) {
      for (const { source, ids, anchors, digests } of gone.get(sessionKey)!) {
        for (const [at, id] of ids.entries()) {
          // A row that an upgrade has renamed may be sent again under its former id, so erase that too.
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
    await this.lists.replace(tx, sessions);
  }

  /** For rows lost to damage: marks as erased each stored key that fails `isKept`, which also gets the next key. */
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

  /**
   * Replaces unreadable lists with the ids of the stored rows and the given `losses`. If the losses are unknown, every
   * row that is not stored counts as erased.
   */
  rebuild(
    tx: Transaction,
    partKey: string,
    idsBySource: Map<string, string[]>,
    losses: KeyList[] | undefined,
  ): Promise<void> {
    return this.withUnknownLosses(tx, partKey, (session) => {
      for (const list of losses ?? []) session.add(list);
      if (!losses) session.erased.add(this.fingerprint('', ALL_OTHERS));
      for (const [source, ids] of idsBySource) for (const id of ids) session.of(source).set(id, 'stored');
      session.isDamaged = false;
    });
  }

  /** A list that records the anchors of ignored rows. */
  anchorList(source: string, anchors: [key: string, anchor: string][]): KeyList {
    return {
      source,
      stored: [],
      ignored: [],
      anchors: anchors.map(([key, anchor]) => this.traced(source, key, anchor)),
    };
  }

  async lost(tx: Transaction, sessionKey: string, source: string): Promise<LostRows> {
    const session = (await this.lists.read(tx, [sessionKey])).get(sessionKey)!;
    return new LostRows(session, source, (text) => this.fingerprint(source, text));
  }

  /** The fingerprints of a session's erased rows, as lists that `rebuild` accepts. */
  async losses(tx: Transaction, sessionKey: string): Promise<KeyList[]> {
    const session = (await this.lists.read(tx, [sessionKey])).get(sessionKey)!;
    if (session.erased.size === 0) return [];
    const lists = session.toLists().filter(({ source, formerIds }) => source === '' && !formerIds);
    return lists.map((list) => ({ ...list, isFirst: undefined }));
  }

  /** For each session, one list that marks every row that it has had as erased. */
  async allErased(tx: Transaction, sessionKeys: string[]): Promise<{ sessionKey: string; keys: KeyList }[]> {
    return Array.from(await this.lists.read(tx, sessionKeys), ([sessionKey, session]) => {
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

  /** Replaces the sessions' lists with an empty one, which makes every replica's cache drop them. */
  forget(tx: Transaction, sessionKeys: string[]): Promise<void> {
    return this.lists.replace(tx, new Map(sessionKeys.map((key) => [key, new SessionKeys()])));
  }

  /** Call it with the sessions' partitions locked. */
  load(tx: Transaction, sessionKeys: string[]): Promise<Map<string, SessionRows>> {
    return this.lists.load(tx, sessionKeys);
  }

  save(tx: Transaction, lists: { sessionKey: string; keys: KeyList }[]): Promise<void> {
    return this.lists.save(tx, lists);
  }

  /** Adds an erased row with no anchor, which keeps out every earlier transcript line not known to be stored. */
  private async withUnknownLosses(
    tx: Transaction,
    partKey: string,
    change: (session: SessionKeys) => void,
  ): Promise<void> {
    const sessions = await this.lists.read(tx, [partKey]);
    const session = sessions.get(partKey)!;
    change(session);
    session.erased.add(this.fingerprint('', 'unknown rows'));
    session.untracedUntil = new Date().toISOString();
    await this.lists.replace(tx, sessions);
  }

  private traced(source: string, key: string, anchor: string): [string, string] {
    return [this.fingerprint(source, key), anchor && this.fingerprint(source, anchor)];
  }

  private fingerprint(source: string, key: string): string {
    return this.fingerprinter(JSON.stringify([source, key])).slice(0, 24);
  }
}
