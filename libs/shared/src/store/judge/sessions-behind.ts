import { lookupKey } from '../../platform/sealing';
import type { SegmentIndex, StoredLink } from '../segments';
import { type SubjectList, memoised, type Sessions } from './subject-list';
import { type FactsBySession, linksOf, partKeyOf, partsOf, sessionKeyIn } from '../sessions';

export interface SessionSources {
  factsOf(sessionKeys: string[]): Promise<FactsBySession>;
  /** Session keys by message id. */
  holdersOf(messages: string[]): Promise<Sessions['byMessage']>;
  /** Session keys by group. */
  membersOf(groups: string[]): Promise<Sessions['byGroup']>;
  /** Exposure keeps no row from being recorded, so the rows' own timelines are not needed. */
  isRecording?: boolean;
}

/**
 * Loads every session that bears on the rows: their own, those that they summarise or copy, all that those link to, and
 * the origins of each. `earlier`, if given, covers a prefix of `indexes`.
 */
export async function sessionsBehind(
  indexes: SegmentIndex[],
  sources: SessionSources,
  earlier?: SubjectList,
): Promise<Sessions> {
  const keyOf = earlier?.sessions.keyOf ?? memoised(lookupKey);
  const summarised = new Set(earlier?.sessions.summarised);
  const copies = [...(earlier?.sessions.copies ?? [])];
  for (const { scopes } of indexes.slice(earlier?.indexes.length)) {
    for (const scope of scopes) {
      if (scope.summarises !== undefined) summarised.add(scope.summarises);
      if (scope.copies) copies.push(...scope.copies);
    }
  }
  const byMessage = await sources.holdersOf([...summarised]);
  const byGroup: Sessions['byGroup'] = new Map();
  const facts: FactsBySession = new Map();
  const wanted = new Set(indexes.map((index) => partKeyOf(index, keyOf)));
  for (const keys of byMessage.values()) for (const key of keys) wanted.add(key);
  const timelines = new Set(sources.isRecording ? [] : wanted);

  const follow = async (links: StoredLink[]): Promise<void> => {
    const unread = (name: 'message' | 'group', read: Map<string, unknown>): string[] =>
      [...new Set(links.flatMap((link) => link[name] ?? []))].filter((one) => !read.has(one));
    const holders = await sources.holdersOf(unread('message', byMessage));
    const members = await sources.membersOf(unread('group', byGroup));
    for (const [message, keys] of holders) byMessage.set(message, keys);
    for (const [group, keys] of members) byGroup.set(group, keys);
    const named = links.flatMap(
      (link) => link.session ?? (link.message && [...byMessage.get(link.message)!]) ?? [],
    );
    for (const key of [...named, ...[...members.values()].flat()]) {
      timelines.add(key);
      wanted.add(key);
    }
  };

  await follow(copies);
  for (let [read, followed] = [0, 0]; read < wanted.size || followed < timelines.size;) {
    const [keys, toFollow] = [[...wanted].slice(read), [...timelines].slice(followed)];
    [read, followed] = [wanted.size, timelines.size];
    const forkedAt: string[] = [];
    for (const [key, known] of await sources.factsOf(keys)) {
      forkedAt.push(...(known.forkedAt ?? []));
      facts.set(key, known);
      for (const origin of known.origins) wanted.add(keyOf(origin));
      for (const part of partsOf(key, facts)) wanted.add(part);
    }
    for (const key of keys) wanted.add(sessionKeyIn(key));
    for (const key of toFollow) for (const part of partsOf(key, facts)) timelines.add(part);
    const toParents = forkedAt.map((message): StoredLink => ({ kind: 'fork', message }));
    await follow([...toFollow.flatMap((key) => linksOf(facts.get(key)?.steps)), ...toParents]);
  }
  return { facts, summarised, copies, byMessage, byGroup, timelines, keyOf };
}
