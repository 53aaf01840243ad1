import { Injectable } from '@nestjs/common';
import { Database, MINE, type Transaction } from '../../platform/database';
import { DataKey } from '../../platform/sealing';
import type { SegmentIndex } from '../segments';
import { type SubjectList, subjectListOf, grownFrom, sortedSubjectListOf, startsWith } from './subject-list';
import {
  type FactsBySession,
  mergeFacts,
  MessageIndex,
  type MessageList,
  readGroups,
  readSessionFacts,
} from '../sessions';
import { sessionsBehind } from './sessions-behind';
import { SERVER, IndexCache, snapshotOf } from '../catalog';

/** What capture has learnt from rows that it has not stored yet. */
export interface Unsaved {
  facts: FactsBySession;
  messages: MessageList[];
}

/** Stamps that change when any replica writes a session's facts or messages. `xmin` is the writing transaction. */
const STAMPS = `
  SELECT ${SERVER} AS server,
         (SELECT string_agg(session_key || ' ' || xmin::text, ',') FROM capture.sessions
          WHERE ${MINE}) AS facts,
         (SELECT count(*) || ' ' || max(id) FROM capture.message_lists WHERE ${MINE}) AS messages`;

interface Stamps {
  server: string;
  facts: string | null;
  messages: string | null;
}

/** Keyed by a cached page's first index, so that a list lives as long as its page and all services share it. */
const KEPT = new WeakMap<SegmentIndex, { snapshot: string; stamps: Stamps; subjectList: SubjectList }>();

/** Builds the subject list of some segments, from their indexes and their sessions' facts. */
@Injectable()
export class SubjectLists {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly messages: MessageIndex,
    private readonly indexCache: IndexCache,
  ) {}

  async fresh(workspaceId: string, indexes: SegmentIndex[], unsaved?: Unsaved): Promise<SubjectList> {
    const sessions = await this.database.transaction(workspaceId, (tx) =>
      sessionsBehind(indexes, {
        holdersOf: (ids) => this.messages.sessionsOf(tx, ids, unsaved?.messages ?? []),
        membersOf: (groups) => readGroups(tx, groups, unsaved?.facts),
        isRecording: unsaved !== undefined,
        factsOf: async (keys) => {
          const facts = await readSessionFacts(tx, this.dataKey, keys);
          for (const key of keys) {
            const more = unsaved?.facts.get(key);
            if (more) facts.set(key, mergeFacts(facts.get(key), more));
          }
          return facts;
        },
      }),
    );
    return subjectListOf(indexes, sessions);
  }

  /** For a non-empty page of the catalog. Reads only the facts that have changed since the last call. */
  kept(workspaceId: string, indexes: SegmentIndex[]): Promise<SubjectList> {
    return this.indexCache.locks.run(workspaceId, () =>
      this.database.transaction(workspaceId, (tx) => this.refreshed(tx, indexes)),
    );
  }

  private async refreshed(tx: Transaction, indexes: SegmentIndex[]): Promise<SubjectList> {
    const kept = KEPT.get(indexes[0]!);
    const earlier = kept && startsWith(indexes, kept.subjectList.indexes) ? kept.subjectList : undefined;
    const isSamePage = earlier?.indexes.length === indexes.length;
    // Take the snapshot and stamps before the facts, so that a write in between invalidates the cache.
    const snapshot = await snapshotOf(tx);
    if (isSamePage && kept?.snapshot === snapshot) return earlier;
    const stamps = (await tx.query<Stamps>(STAMPS))[0]!;
    const before = kept?.stamps.server === stamps.server ? kept.stamps : undefined;
    if (isSamePage && before?.facts === stamps.facts && before.messages === stamps.messages) {
      kept!.snapshot = snapshot;
      return earlier;
    }

    const unchanged = unchangedKeys(before, stamps);
    const known = (key: string): boolean => unchanged.has(key) && kept!.subjectList.sessions.facts.has(key);
    const sessions = await sessionsBehind(
      indexes,
      {
        holdersOf: (ids) => this.messages.sessionsOf(tx, ids, []),
        membersOf: (groups) => readGroups(tx, groups),
        factsOf: async (keys) => {
          const facts = await readSessionFacts(
            tx,
            this.dataKey,
            keys.filter((key) => !known(key)),
          );
          for (const key of keys) if (known(key)) facts.set(key, kept!.subjectList.sessions.facts.get(key)!);
          return facts;
        },
      },
      earlier,
    );
    const subjectList = sortedSubjectListOf(
      indexes,
      sessions,
      earlier && grownFrom(sessions, earlier) ? earlier : undefined,
    );
    KEPT.set(indexes[0]!, { snapshot, stamps, subjectList });
    return subjectList;
  }
}

function unchangedKeys(before: Stamps | undefined, now: Stamps): Set<string> {
  const seen = new Set(before?.facts?.split(','));
  const same = now.facts?.split(',').filter((stamp) => seen.has(stamp));
  return new Set(same?.map((stamp) => stamp.slice(0, stamp.lastIndexOf(' '))));
}
