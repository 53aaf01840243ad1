import { Injectable } from '@nestjs/common';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { Database, MINE, type Transaction } from '@weir/shared/platform/database';
import type { Subject } from '@weir/shared/contracts/privacy';
import { Questions } from '@weir/shared/platform/questions';
import type { VERDICTS, VerdictsQuestion } from '@weir/shared/contracts/questions';
import { askVerdicts } from '@weir/shared/store/judge';
import {
  emptyDamagedFacts,
  ERASED_SESSION,
  type FactsBySession,
  isClosed,
  nameIn,
  partKeyOf,
  partsAfter,
  partsOf,
  readSessionFacts,
  readSessionParts,
  runPartOf,
  RUNS_SENDER,
  type SessionFacts,
  sessionKeyIn,
  subjectsOf,
} from '@weir/shared/store/sessions';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { placesOf, RUN_SOURCE, type SegmentIndex } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../store/append/known-rows';
import { SegmentRewriter, SegmentWriter } from '@weir/shared/store/tables';
import { ErrorCorrector } from '@weir/shared/store/repair';
import { RowFinder } from './row-finder';
import { RowRemover } from './row-remover';
import { type JudgedPlaces, scrubSteps, tombstoneOf } from './scrub-steps';

/** Stand-in rows for the judge: `TITLE` retells its session, and `BLANK` has only its session's name. */
const TITLE: SegmentIndex = {
  source: '',
  session: '',
  actor: '',
  scopes: [{ cwd: null, retells: true }],
  runs: [],
};
const BLANK: SegmentIndex = { ...TITLE, scopes: [{ cwd: null, erased: true }] };

/** Removes from sessions' facts what was learnt from erased rows, leaving marks that withhold as much as before. */
@Injectable()
export class SessionScrubber {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly finder: RowFinder,
    private readonly remover: RowRemover,
    private readonly writer: SegmentWriter,
    private readonly rewriter: SegmentRewriter,
    private readonly knownRows: KnownRows,
    private readonly questions: Questions<typeof VERDICTS>,
    private readonly corrector: ErrorCorrector,
  ) {}

  /** Call it only after all the rows are gone, because titles and summaries are found through these facts. */
  async scrub(
    workspace: Workspace,
    target: ErasureTarget,
    after: string,
    isRun = false,
  ): Promise<string | undefined> {
    const page = await this.correctedPageAfter(workspace.id, after);
    const covered = await this.coveredIn(workspace.id, target, page);
    const marked = [...page.keys()].filter((key) => page.get(key)!.isStale);
    const cut = target.kind === 'session' ? [] : [...new Set([...covered, ...marked])];
    const judged = await this.judgePlaces(
      workspace.id,
      target,
      subjectsOf(cut.flatMap((key) => page.get(key)!.steps ?? [])),
    );
    await this.database.transaction(workspace.id, async (tx) => {
      if (isRun) return this.eraseRuns(tx, workspace, [lookupKey(target.target)], covered);
      if (target.kind === 'session') {
        // The named session gets a tombstone even if Weir has not seen it yet.
        const named = after === '' ? [lookupKey(target.target)] : [];
        return this.eraseWhole(tx, workspace, named, covered);
      }
      return this.keepToSurvivors(tx, workspace, cut, judged);
    });
    return [...page.keys()].at(-1);
  }

  /** Erases runs, but not other sources' rows under the same id. `covered` lists further parts to erase. */
  async eraseRuns(
    tx: Transaction,
    workspace: Workspace,
    sessionKeys: string[],
    covered: string[] = [],
  ): Promise<void> {
    await this.remover.lockSessions(tx, workspace, [...sessionKeys, ...covered]);
    const known = await readSessionParts(tx, this.dataKey, sessionKeys);
    const stays = (key: string): boolean =>
      key !== runPartOf(sessionKeyIn(key), known) &&
      (known.get(key)?.sources ?? []).some((source) => source !== RUN_SOURCE);
    const alone = sessionKeys.filter((key) => !partsOf(key, known).some(stays));
    const going = [...sessionKeys.flatMap((key) => partsOf(key, known)), ...covered];
    await this.eraseWhole(
      tx,
      workspace,
      alone,
      going.filter((key) => !stays(key)),
    );
  }

  /** From now on the `named` sessions are ignored from every sender, and the other parts from their own senders. */
  private async eraseWhole(
    tx: Transaction,
    workspace: Workspace,
    named: string[],
    partKeys: string[],
  ): Promise<void> {
    const sessionKeys = [...named, ...partKeys.map(sessionKeyIn)];
    await this.remover.lockSessions(tx, workspace, sessionKeys);
    const known = await readSessionParts(tx, this.dataKey, sessionKeys);
    const closing = named.flatMap((key) => partsOf(key, known));
    const others = partKeys.filter((key) => !closing.includes(key) && !isClosed(known.get(key)));
    await this.remover.removeParts(tx, closing, known);
    await this.remover.removePartsForGood(tx, [...new Set(others)], known);
    const marks: FactsBySession = new Map(closing.map((key) => [key, tombstoneOf(known.get(key))]));
    for (const key of others) marks.set(key, { ...tombstoneOf(known.get(key)), sparesOthers: true });
    await this.writer.saveFacts(tx, marks);
  }

  /** Marks sessions for `scrub` when their facts alone would not show a loss. Their partitions must be locked. */
  async markStale(tx: Transaction, sessionKeys: string[]): Promise<void> {
    const known = await readSessionFacts(tx, this.dataKey, sessionKeys);
    for (const facts of known.values()) facts.isStale = true;
    await this.writer.saveFacts(tx, known);
  }

  /** Gives the successor workspace just enough to refuse the same rows. */
  async handOver(workspace: Workspace, successorId: string, after: string): Promise<string | undefined> {
    const page = await this.pageAfter(workspace.id, after);
    const keys = [...page.keys()];
    const { lists, runs } = await this.database.transaction(workspace.id, async (tx) => ({
      lists: await this.knownRows.allErased(tx, keys),
      runs: await tx.query<{ session_key: string }>(
        `SELECT session_key FROM capture.agentenv_run_details WHERE ${MINE} AND session_key = ANY($1)`,
        [keys.map(sessionKeyIn)],
      ),
    }));
    const marks: FactsBySession = new Map();
    for (const [key, { erased, sparesOthers, part }] of page) {
      const isRun =
        part?.senders?.includes(RUNS_SENDER) !== false &&
        runs.some(({ session_key }) => session_key === sessionKeyIn(key));
      const mark = {
        ...ERASED_SESSION,
        part,
        sparesOthers: erased === 'wholly' ? sparesOthers : true,
      } as const;
      marks.set(key, erased === 'wholly' || isRun ? mark : { ...ERASED_SESSION, part, erased: 'partly' });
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
      readSessionParts(tx, this.dataKey, keys),
    );
    return keys.map((key) => nameIn(key, facts));
  }

  /** Facts that cannot be corrected may name what is being erased, so they are blanked. */
  private async correctedPageAfter(workspaceId: string, after: string): Promise<FactsBySession> {
    const page = await this.pageAfter(workspaceId, after);
    const damaged = [...page.keys()].filter((key) => page.get(key)!.isDamaged);
    if (damaged.length === 0) return page;
    if ((await this.corrector.correctAll(workspaceId)).length > 0)
      return this.correctedPageAfter(workspaceId, after);
    await this.database.transaction(workspaceId, (tx) => emptyDamagedFacts(tx, damaged));
    return page;
  }

  pageAfter(workspaceId: string, after: string): Promise<FactsBySession> {
    return this.database.transaction(workspaceId, async (tx) => {
      const facts = await readSessionFacts(tx, this.dataKey, await partsAfter(tx, after));
      return new Map([...facts].sort(([one], [other]) => (one < other ? -1 : 1)));
    });
  }

  /** The sessions whose titles the erasure covers. */
  async coveredIn(workspaceId: string, target: ErasureTarget, page: FactsBySession): Promise<string[]> {
    if (target.kind !== 'session' && target.kind !== 'directory') return [];
    // A session that has no rows left has no name either, but still has its origins.
    const named = [...page].flatMap(([key, { session, origins, part }]) => {
      const isGuest = key !== sessionKeyIn(key) || undefined;
      const title = { ...TITLE, session, sender: part?.senders?.[0], isGuest };
      const ofOrigins = origins.map((origin) => ({ ...BLANK, session: origin, sender: title.sender }));
      return [...(session ? [title] : []), ...(target.kind === 'session' ? ofOrigins : [])].map((index) => ({
        key,
        index,
      }));
    });
    const covered = await this.finder.covered(
      workspaceId,
      target,
      named.map(({ index }) => index),
    );
    return named.filter((_, at) => covered[at]![0]).map(({ key }) => key);
  }

  /** Call it before scrubbing: a place cannot be judged once its name has gone. */
  private async judgePlaces(
    workspaceId: string,
    { kind, target }: ErasureTarget,
    places: Subject[],
  ): Promise<JudgedPlaces> {
    if (places.length === 0) return { erased: new Set(), private: new Set() };
    const closedBy = async (alone?: VerdictsQuestion['alone']): Promise<Set<Subject>> => {
      const { verdicts } = await askVerdicts(this.questions, workspaceId, places, undefined, alone);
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
    partKey: string,
  ): Promise<Pick<SessionFacts, 'session' | 'places'>> {
    const indexes = (await this.rewriter.list(tx, [sessionKeyIn(partKey)])).flatMap(({ index }) =>
      index && partKeyOf(index) === partKey ? index : [],
    );
    return {
      session: indexes[0]?.session ?? '',
      places: [...new Set(indexes.flatMap(({ scopes }) => scopes.flatMap(placesOf)))],
    };
  }
}
