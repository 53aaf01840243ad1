import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@weir/shared/database';
import { TIDY_SIGHTINGS } from '@weir/shared/erasure';
import { Metrics } from '@weir/shared/metrics';
import { Judge, type MessageList, type Ruling } from '@weir/shared/row-store';
import { lookupKey } from '@weir/shared/sealing';
import { RUN_SOURCE, type SegmentIndex } from '@weir/shared/segments';
import { Settings } from '@weir/shared/settings';
import { Switchboard } from '@weir/shared/switchboard';
import { partitionsOf, type Workspace } from '@weir/shared/tenancy';
import { Relay } from '../relay/relay';
import { type Draft, keepRows } from '../rows/draft';
import { KnownRows } from './known-rows';
import { learntFacts } from './learnt-facts';
import { type NewSegment, SegmentWriter } from './segment-writer';
import { SessionRows } from './session-rows';
import { type Sorted, sortRows, type Tally } from './sort-rows';

export interface AppendOptions {
  /** A rescan reconsiders lines that were ignored; a sender decides for itself what to send again. */
  ignored: 'remember' | 'reconsider' | 'forget';
  /** What each held-up session waits for, by session key. It is added to. */
  waiting: Map<string, string>;
  /** Runs in the append's transaction, which fails if it does. There is a tally for each draft. */
  beforeCommit?(tx: Transaction, tallies: Tally[]): Promise<void> | void;
}

/** Stores every row of the drafts, or fails. Gives each draft's sequence number. */
export type WriteAll = (drafts: Draft[]) => Promise<number[]>;

interface Placed {
  draft: Draft;
  sessionKey: string;
  partition: number;
}

/** The one way into the store: drops ignored rows and duplicates, and resolves when the rest is durable. */
@Injectable()
export class Appender {
  constructor(
    private readonly database: Database,
    private readonly judge: Judge,
    private readonly knownRows: KnownRows,
    private readonly writer: SegmentWriter,
    private readonly relay: Relay,
    private readonly settings: Settings,
    private readonly switchboard: Switchboard,
    private readonly metrics: Metrics,
  ) {}

  async append(workspace: Workspace, drafts: Draft[], options: AppendOptions): Promise<Tally[]> {
    const placed = drafts.map((draft) => place(draft, workspace));
    const { rulings } = await this.judge.judge(
      workspace.id,
      drafts.map(({ index }) => index),
      { unsaved: { facts: learntFacts(placed, new Map()), messages: messagesOf(placed) } },
    );

    const { tallies } = await this.database.transaction(workspace.id, async (tx) => {
      await this.writer.lock(
        tx,
        placed.map(({ partition }) => partition),
      );
      return this.write(tx, workspace, placed, rulings, options, await inRecordedRuns(tx, placed));
    });
    if (tallies.some(({ rows }) => rows > 0)) this.committed(workspace, tallies);
    if (tallies.some(({ hasErased }) => hasErased)) await this.forgetSightings(workspace);
    return tallies;
  }

  /**
   * For rows that can be made only under their session's lock, such as numbered steps. Each of `sessions`
   * has one scope, whose cwd and ruling all its rows will share. `work` gets the rulings.
   */
  async transact<Result>(
    workspace: Workspace,
    sessions: SegmentIndex[],
    work: (tx: Transaction, rulings: Ruling[], write: WriteAll) => Promise<Result>,
  ): Promise<Result> {
    const { rulings } = await this.judge.judge(workspace.id, sessions);
    const nameOf = ({ session, scopes }: SegmentIndex): string => JSON.stringify([session, scopes[0]!.cwd]);
    const rulingsOn = new Map(sessions.map((index, at) => [nameOf(index), rulings[at]!]));
    const written: Tally[][] = [];
    const result = await this.database.transaction(workspace.id, async (tx) => {
      await this.writer.lock(
        tx,
        sessions.map(({ session }) => partitionOf(lookupKey(session), workspace)),
      );
      return work(tx, rulings.flat(), async (drafts) => {
        if (drafts.length === 0) return [];
        const placed = drafts.map((draft) => place(draft, workspace));
        const ruled = drafts.map(({ index }) => index.scopes.map(() => rulingsOn.get(nameOf(index))![0]!));
        const { tallies, seqs } = await this.write(tx, workspace, placed, ruled, {
          ignored: 'forget',
          waiting: new Map(),
        });
        if (tallies.some(({ rows }, at) => rows < drafts[at]!.rows))
          throw new Error('Rows that were decided on were not stored.');
        written.push(tallies);
        return seqs;
      });
    });
    this.committed(workspace, written.flat());
    if (rulings.flat().some(({ isErased }) => isErased)) await this.forgetSightings(workspace);
    return result;
  }

  private committed(workspace: Workspace, tallies: Tally[]): void {
    this.relay.wake(workspace);
    const rows = tallies.reduce((sum, tally) => sum + tally.rows, 0);
    this.metrics.count('weir_ingested_rows_total', { workspace: workspace.id }, rows);
  }

  /** To judge erased rows that came again, an embedded Weir has looked at their directories again. */
  private async forgetSightings(workspace: Workspace): Promise<void> {
    if (this.settings.machine) await this.switchboard.ask('policy', TIDY_SIGHTINGS, { workspace });
  }

  /** Call it with the drafts' partitions locked. A draft of which nothing is stored has no sequence number. */
  private async write(
    tx: Transaction,
    workspace: Workspace,
    placed: Placed[],
    rulings: Ruling[][],
    options: AppendOptions,
    closed = new Set<Placed>(),
  ): Promise<{ tallies: Tally[]; seqs: number[] }> {
    const known = await this.knownRows.load(
      tx,
      placed.filter(({ draft }) => !draft.isAllNew).map(({ sessionKey }) => sessionKey),
    );
    const facts = await this.writer.readFacts(
      tx,
      placed.map(({ sessionKey }) => sessionKey),
    );
    const taken = new Map<string, Set<string>>();
    const sorted = placed.map((entry, at) => {
      const { draft, sessionKey } = entry;
      const thread = sessionKey + draft.index.source;
      if (!taken.has(thread)) taken.set(thread, new Set());
      const session = known.get(sessionKey) ?? new SessionRows();
      // The facts too, because the session may have been erased since it was judged.
      const isErased = rulings[at]![0]?.isErased ?? facts.get(sessionKey)?.erased === 'wholly';
      const result = sortRows(draft, rulings[at]!, {
        known: (key) => session.stateOf(draft.index.source, key),
        isErased: isErased ? () => true : this.knownRows.erasedIn(session, draft.index.source),
        isClosed: closed.has(entry),
        taken: taken.get(thread)!,
        waitsFor: options.waiting.get(sessionKey),
        remembersIgnored: options.ignored === 'remember',
      });
      if (result.tally.waitsFor) options.waiting.set(sessionKey, result.tally.waitsFor);
      return { ...entry, ...result, isErased };
    });

    // Before the segments are sealed, since it gives their scopes their steps.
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
    sorted: (Placed & Sorted)[],
  ): Promise<Map<Placed, number>> {
    const seqs = new Map<Placed, number>();
    for (const partition of partitionsOf(workspace)) {
      const kept = sorted.filter((entry) => entry.partition === partition && entry.tally.rows > 0);
      const added = await this.writer.append(tx, partition, await Promise.all(kept.map(segmentOf)));
      kept.forEach((entry, at) => seqs.set(entry, added[at]!));
    }
    const news = sorted.filter(({ keys }) => keys.stored.length + keys.ignored.length > 0);
    await this.knownRows.save(tx, news);
    await this.writer.addMessages(tx, messagesOf(news));
    return seqs;
  }
}

function place(draft: Draft, workspace: Workspace): Placed {
  const sessionKey = lookupKey(draft.index.session);
  return { draft, sessionKey, partition: partitionOf(sessionKey, workspace) };
}

/** A run grows only by its own routes, where a step needs authority, or by an import of its files. */
async function inRecordedRuns(tx: Transaction, placed: Placed[]): Promise<Set<Placed>> {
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

export function partitionOf(sessionKey: string, workspace: Workspace): number {
  return parseInt(sessionKey.slice(0, 8), 16) % workspace.partitions;
}

async function segmentOf({ draft, sessionKey, tally, keeps }: Placed & Sorted): Promise<NewSegment> {
  return { ...(tally.rows === draft.rows ? draft : await keepRows(draft, (row) => keeps[row]!)), sessionKey };
}

function messagesOf(placed: Placed[]): MessageList[] {
  return placed
    .map(({ sessionKey, draft }) => ({ sessionKey, hashes: draft.messageHashes }))
    .filter(({ hashes }) => hashes.length > 0);
}
