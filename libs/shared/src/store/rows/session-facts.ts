import type { Transaction } from '../../platform/database';
import type { Subject } from '../../contracts/privacy';
import type { DataKey } from '../../platform/sealing';
import { ROWS_VERSION } from '../segments';
import { type Damage, noteDamage, readable, unlessDamaged } from './damage';
import { isClosed, mergeParts, type Part, partsOf } from './session-parts';
import type { Release, Step } from './timeline';

export const SESSION_FACTS = 'session facts';
/** Of a session that cannot be upgraded, because its own rows or those of a sub-agent are damaged. */
export const STUCK_VERSION = -1;

/** Everything that one sender's part of a session is known to be about, its ignored rows included. Only an erasure shrinks it. */
export interface SessionFacts {
  session: string;
  part?: Part;
  places: Subject[];
  /** Sessions that it was forked or spawned from. */
  origins: string[];
  /** The ids of the prompts that it copied from parents that it does not name. Those are found by these. */
  forkedAt?: string[];
  sources?: string[];
  /** The lookup keys of the groups that it has joined. */
  groups?: string[];
  steps?: Step[];
  releases?: Release[];
  /** Some of its work was done where no directory is known. */
  unplaced?: true;
  /** The keys of its transcripts whose import stopped half-way. What it went on to see is not known. */
  partlyRead?: string[];
  /** All that comes of it is ignored, or if `partly`, all that may retell it. Without rows it has no name. */
  erased?: 'wholly' | 'partly';
  /** Before it was erased, it descended from some other session. */
  hadOrigins?: true;
  /** It is wholly erased only as this sender's: no erasure has named the session. */
  sparesOthers?: true;
  /** An erasure has removed rows, and has yet to remove what was learnt from them. */
  isStale?: true;
  /** An older Weir stored the session, and capture has yet to upgrade it. The table says so, not what is sealed. */
  isOutdated?: true;
  /** It is outdated, and damage keeps it so. */
  isStuck?: true;
  /** These stand in for facts that cannot be read, and are never saved. */
  isDamaged?: true;
}

export const ERASED_SESSION: SessionFacts = { session: '', places: [], origins: [], erased: 'wholly' };

/** By the key of each part. */
export type FactsBySession = Map<string, SessionFacts>;

const MINE = 'workspace_id = tenancy.tenant()';

const FACTS = `
  SELECT session_key, ${readable('sealed_session')} AS sealed_session, version FROM capture.sessions
  WHERE ${MINE} AND session_key = ANY($1)`;
/** In one statement, since an append may begin the session meanwhile. */
const WITH_ROWS_ALONE = `
  SELECT key FROM unnest($1::text[]) AS key,
    LATERAL (SELECT FROM capture.segments WHERE ${MINE} AND session_key = key LIMIT 1) AS stored
  WHERE NOT EXISTS (SELECT FROM capture.sessions WHERE ${MINE} AND session_key = key OFFSET 0)`;

/** The one way to stored facts. Those that are damaged, or missing although their session has rows, say so. */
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

/** The facts of all parts of these sessions. */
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

/** The keys of each group's sessions, those that have been erased too. An outdated session may belong to any. */
export async function readGroups(
  tx: Transaction,
  groups: string[],
  unsaved: FactsBySession = new Map(),
): Promise<Map<string, string[]>> {
  const members = new Map(groups.map((group): [string, string[]] => [group, []]));
  if (groups.length === 0) return members;
  const found = await tx.query<{ session_key: string; group_keys: string[] }>(
    `SELECT session_key, group_keys FROM capture.sessions WHERE workspace_id = tenancy.tenant() AND group_keys && $1
     UNION ALL (SELECT session_key, $1 FROM capture.sessions
                WHERE workspace_id = tenancy.tenant() AND version < ${ROWS_VERSION} LIMIT 1)`,
    [groups],
  );
  for (const { session_key, group_keys } of found)
    for (const group of group_keys) members.get(group)?.push(session_key);
  for (const [key, facts] of unsaved) for (const group of facts.groups ?? []) members.get(group)?.push(key);
  return members;
}

/** Returns `known` itself when `more` adds nothing to it. The steps of `more` come after the others. */
export function mergeFacts(known: SessionFacts | undefined, more: SessionFacts): SessionFacts {
  if (!known || isClosed(known)) return known ?? more;
  const merged = known.erased === 'wholly' ? known : more.erased === 'wholly' ? more : grown(known, more);
  const part = mergeParts(known.part, more.part);
  return part === merged.part ? merged : { ...merged, part };
}

function grown(known: SessionFacts, more: SessionFacts): SessionFacts {
  const session = more.session || known.session;
  const places = union(known.places, more.places);
  const origins = union(known.origins, more.origins);
  const sources = union(known.sources, more.sources);
  const groups = union(known.groups, more.groups);
  const forkedAt = more.forkedAt ? union(known.forkedAt, more.forkedAt) : known.forkedAt;
  const steps = more.steps?.length ? [...(known.steps ?? []), ...more.steps] : known.steps;
  const unplaced = known.unplaced ?? more.unplaced;
  const hasGrown =
    places.length > known.places.length ||
    origins.length > known.origins.length ||
    sources.length > (known.sources?.length ?? 0) ||
    groups.length > (known.groups?.length ?? 0) ||
    steps !== known.steps ||
    forkedAt?.length !== known.forkedAt?.length ||
    unplaced !== known.unplaced ||
    session !== known.session;
  return hasGrown
    ? { ...known, session, places, origins, sources, groups, forkedAt, steps, unplaced }
    : known;
}

function union<Item>(known: Item[] = [], more: Item[] = []): Item[] {
  return [...new Set([...known, ...more])];
}
