import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { TIDY_SIGHTINGS } from '@weir/shared/contracts/questions';
import { Metrics } from '@weir/shared/platform/metrics';
import { type FactsBySession, type MessageList, partKeyOf, RUNS_SENDER } from '@weir/shared/store/sessions';
import { Judge, type Ruling } from '@weir/shared/store/judge';
import { lookupKey } from '@weir/shared/platform/sealing';
import { RUN_SOURCE, type SegmentIndex } from '@weir/shared/store/segments';
import { Settings } from '@weir/shared/platform/settings';
import { Questions } from '@weir/shared/platform/questions';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { Relay } from '../relay/relay';
import { type Draft, keepRows } from '../../rows/drafts/draft';
import { DraftSorter, type JudgedDrafts, type PlacedDraft, type SortOptions } from './draft-sorter';
import { KnownRows } from './known-rows';
import { learntFacts } from './learnt-facts';
import { type NewSegment, partitionOf, SegmentWriter } from '@weir/shared/store/tables';
import { Senders } from './senders';
import type { Sorted, Tally } from './sort-rows';

export interface AppendOptions extends SortOptions {
  /** Runs in the append's transaction, and rolls it back by throwing. There is a tally for each draft. */
  beforeCommit?(tx: Transaction, tallies: Tally[]): Promise<void> | void;
}

/** Stores every row of the drafts, or fails. Call it once. Gives each draft's sequence number. */
export type WriteAll = (drafts: Draft[]) => Promise<number[]>;

/** The one way into the store: drops ignored rows and duplicates, and resolves when the rest is durable. */
@Injectable()
export class Appender {
  constructor(
    private readonly database: Database,
    private readonly judge: Judge,
    private readonly knownRows: KnownRows,
    private readonly sorter: DraftSorter,
    private readonly senders: Senders,
    private readonly writer: SegmentWriter,
    private readonly relay: Relay,
    private readonly settings: Settings,
    private readonly questions: Questions<typeof TIDY_SIGHTINGS>,
    private readonly metrics: Metrics,
  ) {}

  async append(workspace: Workspace, drafts: Draft[], options: AppendOptions): Promise<Tally[]> {
    this.senders.place(drafts, new Map());
    for (;;) {
      const placed = drafts.map((draft) => this.place(draft, workspace));
      const { rulings } = await this.judge.judge(
        workspace.id,
        drafts.map(({ index }) => index),
        { unsaved: { facts: learntFacts(placed, new Map()), messages: messagesOf(placed) } },
      );
      const written = await this.database.transaction(workspace.id, async (tx) => {
        const sessionKeys = placed.map(({ sessionKey }) => sessionKey);
        const facts = await this.lockedFacts(tx, workspace, sessionKeys);
        // The drafts were judged as their sessions' first senders', as nearly all are. If not, judge again.
        if (this.senders.place(drafts, facts)) return undefined;
        return this.write(
          tx,
          workspace,
          { placed, rulings, facts },
          options,
          await inRecordedRuns(tx, placed),
        );
      });
      if (!written) continue;
      const { tallies } = written;
      if (tallies.some(({ rows }) => rows > 0)) this.committed(workspace, tallies);
      if (tallies.some(({ hasErased }) => hasErased)) await this.forgetSightings(workspace);
      return tallies;
    }
  }

  /**
   * For runs' rows, which can be made only under their session's lock. Each index in `sessions` has one scope, whose
   * cwd and ruling all the session's new rows will share. `work` gets the rulings.
   */
  async transact<Result>(
    workspace: Workspace,
    sessions: SegmentIndex[],
    work: (tx: Transaction, rulings: Ruling[], write: WriteAll) => Promise<Result>,
  ): Promise<Result> {
    const runs = sessions.map((index) => ({ index, sender: RUNS_SENDER }));
    const sessionKeys = sessions.map(({ session }) => lookupKey(session));
    const nameOf = ({ session, scopes }: SegmentIndex): string => JSON.stringify([session, scopes[0]!.cwd]);
    this.senders.place(runs, new Map());
    for (;;) {
      const { rulings } = await this.judge.judge(workspace.id, sessions);
      const rulingsOn = new Map(sessions.map((index, at) => [nameOf(index), rulings[at]!]));
      const written: Tally[][] = [];
      const done = await this.database.transaction(workspace.id, async (tx) => {
        const facts = await this.lockedFacts(tx, workspace, sessionKeys);
        if (this.senders.place(runs, facts)) return undefined;
        const writeAll: WriteAll = async (drafts) => {
          if (drafts.length === 0) return [];
          this.senders.place(
            drafts.map(({ index }) => ({ index, sender: RUNS_SENDER })),
            facts,
          );
          const placed = drafts.map((draft) => this.place(draft, workspace));
          const ruled = drafts.map(({ index }) => index.scopes.map(() => rulingsOn.get(nameOf(index))![0]!));
          const { tallies, seqs } = await this.write(
            tx,
            workspace,
            { placed, rulings: ruled, facts },
            {
              ignored: 'forget',
              waiting: new Map(),
            },
          );
          if (tallies.some(({ rows }, at) => rows < drafts[at]!.rows))
            throw new Error('Rows that were decided on were not stored.');
          written.push(tallies);
          return seqs;
        };
        return { result: await work(tx, rulings.flat(), writeAll) };
      });
      if (!done) continue;
      this.committed(workspace, written.flat());
      if (rulings.flat().some(({ isErased }) => isErased)) await this.forgetSightings(workspace);
      return done.result;
    }
  }

  private place(draft: Draft, workspace: Workspace): PlacedDraft {
    const sessionKey = lookupKey(draft.index.session);
    const partKey = partKeyOf(draft.index, () => sessionKey);
    const partition = partitionOf(sessionKey, workspace);
    return { draft, sessionKey, partKey, part: this.senders.partOf(draft), partition };
  }

  private async lockedFacts(
    tx: Transaction,
    workspace: Workspace,
    sessionKeys: string[],
  ): Promise<FactsBySession> {
    await this.writer.lock(
      tx,
      sessionKeys.map((key) => partitionOf(key, workspace)),
    );
    return this.senders.readParts(tx, sessionKeys);
  }

  private committed(workspace: Workspace, tallies: Tally[]): void {
    this.relay.wake(workspace);
    const rows = tallies.reduce((sum, tally) => sum + tally.rows, 0);
    this.metrics.count('weir_ingested_rows_total', { workspace: workspace.id }, rows);
  }

  /** Judging resent erased rows has recorded sightings of their directories again, so remove those. */
  private async forgetSightings(workspace: Workspace): Promise<void> {
    if (this.settings.mode === 'embedded') await this.questions.ask(TIDY_SIGHTINGS, { workspace });
  }

  /** Call it with the drafts' partitions locked. A draft of which nothing is stored has no sequence number. */
  private async write(
    tx: Transaction,
    workspace: Workspace,
    judged: JudgedDrafts,
    options: AppendOptions,
    closed = new Set<PlacedDraft>(),
  ): Promise<{ tallies: Tally[]; seqs: number[] }> {
    const { facts } = judged;
    const sorted = await this.sorter.sort(tx, judged, options, closed);
    // This sets the scopes' steps, so it must come before the segments are sealed.
    const learnt = learntFacts(sorted, facts);
    if (options.ignored === 'forget') for (const { keys } of sorted) keys.ignored = [];
    const tallies = sorted.map(({ tally }) => tally);
    await options.beforeCommit?.(tx, tallies);
    const seqs = await this.store(tx, workspace, sorted);
    await this.writer.addFacts(tx, facts, learnt);
    return { tallies, seqs: sorted.map((entry) => seqs.get(entry)!) };
  }

  private async store(
    tx: Transaction,
    workspace: Workspace,
    sorted: (PlacedDraft & Sorted)[],
  ): Promise<Map<PlacedDraft, number>> {
    const seqs = new Map<PlacedDraft, number>();
    for (const partition of partitionsOf(workspace)) {
      const kept = sorted.filter((entry) => entry.partition === partition && entry.tally.rows > 0);
      const added = await this.writer.append(tx, partition, await Promise.all(kept.map(segmentOf)));
      kept.forEach((entry, at) => seqs.set(entry, added[at]!));
    }
    const news = sorted.filter(({ keys }) => keys.stored.length + keys.ignored.length > 0);
    await this.knownRows.save(
      tx,
      news.map(({ partKey, keys }) => ({ sessionKey: partKey, keys })),
    );
    await this.writer.addMessages(tx, messagesOf(news));
    return seqs;
  }
}

/** The drafts whose session is a recorded run. Only the run's own routes, or an import of its files, may add to it. */
async function inRecordedRuns(tx: Transaction, placed: PlacedDraft[]): Promise<Set<PlacedDraft>> {
  const ofRuns = placed.filter(({ draft }) => draft.index.source === RUN_SOURCE);
  if (ofRuns.length === 0) return new Set();
  const found = await tx.query<{ session_key: string }>(
    `SELECT session_key FROM capture.agentenv_run_details
     WHERE workspace_id = tenancy.tenant() AND session_key = ANY($1)`,
    [ofRuns.map(({ sessionKey }) => sessionKey)],
  );
  const keys = new Set(found.map(({ session_key }) => session_key));
  return new Set(ofRuns.filter(({ sessionKey }) => keys.has(sessionKey)));
}

async function segmentOf({ draft, sessionKey, tally, keeps }: PlacedDraft & Sorted): Promise<NewSegment> {
  return { ...(tally.rows === draft.rows ? draft : await keepRows(draft, (row) => keeps[row]!)), sessionKey };
}

function messagesOf(placed: PlacedDraft[]): MessageList[] {
  return placed
    .map(({ partKey, draft }) => ({ sessionKey: partKey, hashes: draft.messageHashes }))
    .filter(({ hashes }) => hashes.length > 0);
}
