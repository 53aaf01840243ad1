import { Injectable } from '@nestjs/common';
import type { ErasureTarget } from '@weir/shared/api';
import { Database, type Transaction } from '@weir/shared/database';
import { PolicyQuestions, type Subject, type VerdictsQuestion } from '@weir/shared/privacy';
import {
  askVerdicts,
  ERASED_SESSION,
  type FactsBySession,
  readSessionFacts,
  SEGMENT_KEY,
  type SessionFacts,
  subjectsOf,
} from '@weir/shared/row-store';
import { DataKey, lookupKey } from '@weir/shared/sealing';
import { openIndex, placesOf, type SegmentIndex } from '@weir/shared/segments';
import type { Workspace } from '@weir/shared/tenancy';
import { KnownRows } from '../append/known-rows';
import { SegmentWriter } from '../append/segment-writer';
import { RowFinder } from './row-finder';
import { RowRemover } from './row-remover';
import { type JudgedPlaces, scrubSteps, tombstoneOf } from './scrub-steps';

const PAGE_SESSIONS = 200;
const MINE = 'workspace_id = tenancy.tenant()';

/** Takes what was learnt from erased rows out of sessions' facts, and leaves a mark that keeps them as private. */
@Injectable()
export class SessionScrubber {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly finder: RowFinder,
    private readonly remover: RowRemover,
    private readonly writer: SegmentWriter,
    private readonly knownRows: KnownRows,
    private readonly policy: PolicyQuestions,
  ) {}

  /** Only after all the rows are gone, because titles and summaries are found by these facts. */
  async scrub(workspace: Workspace, target: ErasureTarget, after: string): Promise<string | undefined> {
    const page = await this.pageAfter(workspace.id, after);
    const covered = await this.coveredIn(workspace.id, target, page);
    const marked = [...page.keys()].filter((key) => page.get(key)!.isStale);
    const cut = target.kind === 'session' ? [] : [...new Set([...covered, ...marked])];
    const judged = await this.judgePlaces(
      workspace.id,
      target,
      subjectsOf(cut.flatMap((key) => page.get(key)!.steps ?? [])),
    );
    await this.database.transaction(workspace.id, async (tx) => {
      if (target.kind === 'session') {
        // Also if Weir has not seen it yet.
        const named = after === '' ? [lookupKey(target.target)] : [];
        return this.eraseWhole(tx, workspace, [...new Set([...named, ...covered])]);
      }
      return this.keepToSurvivors(tx, workspace, cut, judged);
    });
    return [...page.keys()].at(-1);
  }

  /** Whatever comes of these sessions from now on is ignored. */
  async eraseWhole(tx: Transaction, workspace: Workspace, sessionKeys: string[]): Promise<void> {
    await this.remover.lockSessions(tx, workspace, sessionKeys);
    const known = await readSessionFacts(tx, this.dataKey, sessionKeys);
    await this.remover.removeSessions(tx, workspace, sessionKeys);
    await this.writer.saveFacts(tx, new Map(sessionKeys.map((key) => [key, tombstoneOf(known.get(key))])));
  }

  /** For sessions whose loss `scrub` could not tell from their facts. Their partitions must be locked. */
  async markStale(tx: Transaction, sessionKeys: string[]): Promise<void> {
    const known = await readSessionFacts(tx, this.dataKey, sessionKeys);
    for (const facts of known.values()) facts.isStale = true;
    await this.writer.saveFacts(tx, known);
  }

  /** Gives the workspace that takes this one's place just enough to refuse the same rows. */
  async handOver(workspace: Workspace, successorId: string, after: string): Promise<string | undefined> {
    const page = await this.pageAfter(workspace.id, after);
    const keys = [...page.keys()];
    const { lists, runs } = await this.database.transaction(workspace.id, async (tx) => ({
      lists: await this.knownRows.allErased(tx, keys),
      runs: await tx.query<{ session_key: string }>(
        `SELECT session_key FROM capture.agentenv_run_details WHERE ${MINE} AND session_key = ANY($1)`,
        [keys],
      ),
    }));
    const marks: FactsBySession = new Map();
    for (const [key, { erased }] of page) {
      const isWhole = erased === 'wholly' || runs.some(({ session_key }) => session_key === key);
      marks.set(key, isWhole ? ERASED_SESSION : { ...ERASED_SESSION, erased: 'partly' });
    }
    await this.database.transaction(successorId, async (tx) => {
      await this.knownRows.save(tx, lists);
      await this.writer.saveFacts(tx, marks);
    });
    return keys.at(-1);
  }

  async directories(workspaceId: string): Promise<string[]> {
    const cwds = new Set<string>();
    for (let after: string | undefined = ''; after !== undefined;) {
      const page = await this.pageAfter(workspaceId, after);
      for (const { places } of page.values()) {
        for (const place of places) if (place.startsWith('cwd:')) cwds.add(place.slice('cwd:'.length));
      }
      after = [...page.keys()].at(-1);
    }
    return [...cwds];
  }

  async namesOf(workspaceId: string, keys: string[]): Promise<(string | null)[]> {
    const facts = await this.database.transaction(workspaceId, (tx) =>
      readSessionFacts(tx, this.dataKey, keys),
    );
    return keys.map((key) => facts.get(key)?.session || null);
  }

  private pageAfter(workspaceId: string, after: string): Promise<FactsBySession> {
    return this.database.transaction(workspaceId, async (tx) => {
      const found = await tx.query<{ session_key: string }>(
        `SELECT session_key FROM capture.sessions WHERE ${MINE} AND session_key > $1 ORDER BY 1 LIMIT ${PAGE_SESSIONS}`,
        [after],
      );
      const keys = found.map(({ session_key }) => session_key);
      const facts = await readSessionFacts(tx, this.dataKey, keys);
      return new Map([...facts].sort(([one], [other]) => (one < other ? -1 : 1)));
    });
  }

  /** The sessions whose titles the erasure covers. */
  async coveredIn(workspaceId: string, target: ErasureTarget, page: FactsBySession): Promise<string[]> {
    if (target.kind !== 'session' && target.kind !== 'directory') return [];
    // A session that has no rows left has no name either, but still has its origins.
    const named = [...page].flatMap(([key, { session, origins }]) =>
      [session, ...(target.kind === 'session' ? origins : [])].filter(Boolean).map((name) => ({ key, name })),
    );
    const covered = await this.finder.covered(
      workspaceId,
      target,
      named.map(({ name }) => titleOf(name)),
    );
    return named.filter((_, at) => covered[at]![0]).map(({ key }) => key);
  }

  /** A place cannot be judged once its name has gone. */
  private async judgePlaces(
    workspaceId: string,
    { kind, target }: ErasureTarget,
    places: Subject[],
  ): Promise<JudgedPlaces> {
    if (places.length === 0) return { erased: new Set(), private: new Set() };
    const closedBy = async (alone?: VerdictsQuestion['alone']): Promise<Set<Subject>> => {
      const { verdicts } = await askVerdicts(this.policy, workspaceId, places, undefined, alone);
      const closed = alone ? ['ignore'] : ['ignore', 'local-only'];
      return new Set(places.filter((place) => closed.includes(verdicts.get(place)?.class ?? '')));
    };
    return {
      erased: kind === 'directory' ? await closedBy({ kind, target }) : new Set(),
      private: await closedBy(),
    };
  }

  private async keepToSurvivors(
    tx: Transaction,
    workspace: Workspace,
    sessionKeys: string[],
    judged: JudgedPlaces,
  ): Promise<void> {
    await this.remover.lockSessions(tx, workspace, sessionKeys);
    const scrubbed: FactsBySession = new Map();
    for (const [key, facts] of await readSessionFacts(tx, this.dataKey, sessionKeys)) {
      if (facts.erased === 'wholly') continue;
      const survivors = await this.survivorsOf(tx, key);
      // The origins stay, because a rule on one of them covers all that descends from it.
      scrubbed.set(key, {
        ...facts,
        ...survivors,
        steps: facts.steps && scrubSteps(facts.steps, new Set(survivors.places), judged),
        releases: undefined,
        erased: 'partly',
        isStale: undefined,
      });
    }
    await this.writer.saveFacts(tx, scrubbed);
  }

  private async survivorsOf(
    tx: Transaction,
    sessionKey: string,
  ): Promise<Pick<SessionFacts, 'session' | 'places'>> {
    const found = await tx.query<Record<'wrapped_key' | 'sealed_index', Buffer>>(
      `SELECT wrapped_key, sealed_index FROM capture.segments WHERE ${MINE} AND session_key = $1`,
      [sessionKey],
    );
    const indexes = found.map(({ wrapped_key, sealed_index }) =>
      openIndex(this.dataKey.unseal(tx.workspaceId, SEGMENT_KEY, wrapped_key), sealed_index),
    );
    return {
      session: indexes[0]?.session ?? '',
      places: [...new Set(indexes.flatMap(({ scopes }) => scopes.flatMap(placesOf)))],
    };
  }
}

function titleOf(session: string): SegmentIndex {
  return { source: '', session, actor: '', scopes: [{ cwd: null, retells: true }], runs: [] };
}
