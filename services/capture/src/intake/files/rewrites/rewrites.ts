import { Injectable } from '@nestjs/common';
import type { FileNote } from '@weir/shared/contracts/api';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { partKeyOf, sessionKeyIn } from '@weir/shared/store/sessions';
import { partitionOf, SegmentReader } from '@weir/shared/store/tables';
import { lookupKey } from '@weir/shared/platform/sealing';
import { eachLine } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../../store/append/known-rows';
import { LostRows } from '../../../store/append/lost-rows';
import { Senders } from '../../../store/append/senders';
import { SessionKeys, type SessionRows } from '../../../store/append/session-rows';
import type { Tally } from '../../../store/append/sort-rows';
import { type Draft, linesOf, scopeOfRows } from '../../../rows/drafts/draft';
import { anchorOf, rewritingOf } from '../../../rows/drafts/likeness';
import type { FilePart } from '../../sources/reading';
import { scopeLateSideFiles } from './late-scopes';
import { type Past, RowMatcher } from './row-matcher';
import { StoredRows } from './stored-rows';

const PAGE_BYTES = 16 * 1024 * 1024;
const DOUBT =
  'Some lines were left out, because they may be rewritten copies of rows that were erased or ignored earlier.';

/** What one import carries from batch to batch. */
export interface RewriteState {
  workspace: Workspace;
  isRescan: boolean;
  /** The file being read. A session that had no rows from such a file before has no matcher. */
  reading?: { path: string; sessions: Map<string, RowMatcher | undefined>; isBehind?: true };
  /** The latest that were opened, as a session's files come one after another. */
  stored?: { name: string; rows: StoredRows; hasDamage?: boolean };
}

/**
 * Knows the lines of rewritten transcripts. Only a file that is read from its start, of an agent that its session has
 * had rows from, is opened and compared, so the usual line costs nothing.
 */
@Injectable()
export class Rewrites {
  constructor(
    private readonly database: Database,
    private readonly knownRows: KnownRows,
    private readonly segments: SegmentReader,
    private readonly senders: Senders,
  ) {}

  /** Cuts a batch before each file that may repeat an earlier one of it, which must be stored to be compared. */
  *separate(parts: FilePart[]): Generator<FilePart[]> {
    let readFrom = new Map<string, string>();
    let start = 0;
    for (const [at, { path, drafts, isFromStart }] of parts.entries()) {
      const agents = drafts.flatMap(({ index, agent }) =>
        agent === undefined ? [] : `${agent} ${index.session}`,
      );
      if (isFromStart && agents.some((agent) => (readFrom.get(agent) ?? path) !== path)) {
        yield parts.slice(start, at);
        [start, readFrom] = [at, new Map<string, string>()];
      }
      for (const agent of agents) readFrom.set(agent, path);
    }
    yield parts.slice(start);
  }

  /** Gives the drafts the fates of their rewritten rows, and marks the cursors that stop among earlier rows. */
  async recognise(state: RewriteState, parts: FilePart[]): Promise<FileNote[]> {
    const drafts = parts.flatMap(({ isFromStart, drafts }) => (isFromStart ? drafts : []));
    if (drafts.length === 0) return [];
    // Files are imported only where there is one connection, so this needs no lock.
    const known = await this.database.transaction(state.workspace.id, async (tx) => {
      const sessionKeys = drafts.map(({ index }) => lookupKey(index.session));
      this.senders.place(drafts, await this.senders.readParts(tx, sessionKeys));
      return this.knownRows.load(tx, drafts.map(sessionKeyOf));
    });
    const pasts = new Map<string, Past & { sessionKey: string }>();
    const doubts: { path: string; draft: Draft; rows: number[]; past: Past }[] = [];
    for (const part of parts.filter(({ isFromStart }) => isFromStart)) {
      const { path } = part;
      if (state.reading?.path !== path) state.reading = { path, sessions: new Map() };
      const { reading } = state;
      for (const draft of part.drafts) {
        const { source, session } = draft.index;
        const [rewriting, rows] = [rewritingOf(source), known.get(sessionKeyOf(draft))!];
        if (!rewriting || draft.agent === undefined) continue;
        if (part.isOrphan) draft.fates = fatesOfOrphan(draft, rows);
        if (!reading.sessions.has(session)) {
          const mayRepeat = !part.isOrphan && rows.mayHaveHad(draft.agent);
          reading.sessions.set(
            session,
            mayRepeat ? new RowMatcher(draft, rewriting, state.isRescan) : undefined,
          );
        }
        const matcher = reading.sessions.get(session);
        if (!matcher) continue;

        const name = `${source} ${session}`;
        const past = pasts.get(name) ?? (await this.pastOf(state, draft, rows));
        pasts.set(name, past);
        const lines = await linesOf(draft);
        const { fates, results, endsWithNew } = await matcher.match(
          draft,
          lines,
          past,
          part.isReread ?? false,
        );
        if (state.stored?.name === past.sessionKey + source && state.stored.hasDamage)
          draft.awaitsRepair = true;
        const doubtful: number[] = [];
        draft.fates = new Map();
        for (const [row, fate] of fates) {
          if (fate !== 'doubtful') draft.fates.set(row, fate);
          else if (!part.isAppended) doubtful.push(row);
        }
        if (doubtful.length > 0) doubts.push({ path, draft, rows: doubtful, past });
        scopeLateSideFiles(draft, lines, results);
        if (!part.isReread) reading.isBehind = !endsWithNew || undefined;
      }
      if (part.cursor && reading.isBehind) part.cursor.isBehind = true;
    }

    // Only now, because any file of the batch may have accounted for the untraced.
    const warned = new Set<string>();
    for (const { path, draft, rows, past } of doubts) {
      const loss = past.lost.untracedLoss();
      if (!loss || (loss === 'ignored' && state.isRescan)) continue;
      for (const row of rows) draft.fates!.set(row, loss);
      warned.add(path);
    }
    const lists = [...pasts.values()].flatMap(({ sessionKey, lost }) => {
      const keys = lost.toList();
      return keys ? { sessionKey, keys } : [];
    });
    if (lists.length > 0)
      await this.database.transaction(state.workspace.id, (tx) => this.knownRows.save(tx, lists));
    return Array.from(warned, (file) => ({ file, reason: DOUBT }));
  }

  /** Notes the anchors of the rows that an append has just ignored. There is a tally for each draft. */
  async noteIgnored(tx: Transaction, drafts: Draft[], tallies: Tally[]): Promise<void> {
    const lists = [];
    for (const [at, draft] of drafts.entries()) {
      const { newlyIgnored } = tallies[at]!;
      const { source } = draft.index;
      if (!newlyIgnored || !rewritingOf(source)) continue;
      const lines = await linesOf(draft);
      const anchors = newlyIgnored.map((row): [string, string] => [
        draft.rowKeys[row]!,
        anchorOf(lines[row]!, source),
      ]);
      lists.push({ sessionKey: sessionKeyOf(draft), keys: this.knownRows.anchorList(source, anchors) });
    }
    await this.knownRows.save(tx, lists);
  }

  private async pastOf(
    state: RewriteState,
    draft: Draft,
    rows: SessionRows,
  ): Promise<Past & { sessionKey: string }> {
    const { source } = draft.index;
    const sessionKey = sessionKeyOf(draft);
    const isErased = this.knownRows.erasedIn(rows, source);
    let stored: Promise<StoredRows> | undefined;
    return {
      sessionKey,
      fateOf: (key) => (isErased(key) ? 'erased' : rows.stateOf(source, key)),
      lost:
        rows.erased || rows.hasIgnored
          ? await this.database.transaction(state.workspace.id, (tx) =>
              this.knownRows.lost(tx, sessionKey, source),
            )
          : new LostRows(new SessionKeys(), source, String),
      stored: () => (stored ??= this.storedRows(state, sessionKey, source)),
    };
  }

  private async storedRows(state: RewriteState, sessionKey: string, source: string): Promise<StoredRows> {
    const name = sessionKey + source;
    if (state.stored?.name !== name) state.stored = { name, rows: new StoredRows(rewritingOf(source)!) };
    const { workspace, stored } = state;
    const range = { partition: partitionOf(sessionKey, workspace), through: Number.MAX_SAFE_INTEGER };
    for (;;) {
      const after = stored.rows.throughSeq;
      const { segments, bodies, hasDamage } = await this.segments.read(
        workspace.id,
        { ...range, after },
        PAGE_BYTES,
        {
          sessionKey: sessionKeyIn(sessionKey),
        },
      );
      stored.hasDamage ||= hasDamage;
      if (segments.length === 0) return stored.rows;
      for (const [at, { seq, index }] of segments.entries()) {
        const scopes = scopeOfRows(index).map((place) => index.scopes[place]!);
        const lines =
          index.source === source && partKeyOf(index) === sessionKey ? [...eachLine(bodies[at]!)] : [];
        lines.forEach((line, row) => stored.rows.add(line, { seq, scope: scopes[row]! }));
        stored.rows.throughSeq = seq;
      }
    }
  }
}

/** That of the sender's own part. */
function sessionKeyOf({ index }: Draft): string {
  return partKeyOf(index);
}

/** A side file whose result is unknown may be that of any row that the session has lost. */
function fatesOfOrphan({ rowKeys }: Draft, { erased, hasIgnored }: SessionRows): Draft['fates'] {
  return erased || hasIgnored
    ? new Map(rowKeys.map((_, row) => [row, erased ? 'erased' : 'ignored']))
    : undefined;
}
