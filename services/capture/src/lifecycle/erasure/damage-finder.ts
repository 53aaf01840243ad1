import { Injectable } from '@nestjs/common';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import type {
  ErasureFindings,
  MatchedRows,
  ErasureSearch,
  SearchCursor,
} from '@weir/shared/contracts/questions';
import { partsOf, readSessionParts, sessionKeyIn } from '@weir/shared/store/sessions';
import { segmentAt } from '@weir/shared/store/damage';
import { partitionOf, SegmentReader, type StoredSegment } from '@weir/shared/store/tables';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { rowsByScope, type SegmentIndex } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { RowFinder } from './row-finder';
import { Upgrades } from '../upgrade/upgrades';
import { type DamageNote, DamageNotes, ErrorCorrector } from '@weir/shared/store/repair';

/** A cursor that sorts after every session key. */
const PAST_DAMAGE: SearchCursor = ['~', 0];

/**
 * Finds what an erasure covers in a store that may be damaged. An unreadable segment is erased unless it is known to be
 * unrelated, since a repair could bring its rows back.
 */
@Injectable()
export class DamageFinder {
  constructor(
    private readonly database: Database,
    private readonly finder: RowFinder,
    private readonly segments: SegmentReader,
    private readonly dataKey: DataKey,
    private readonly notes: DamageNotes,
    private readonly corrector: ErrorCorrector,
    private readonly upgrades: Upgrades,
  ) {}

  /** Gives `RowFinder`'s pages, and then one last page for the segments that it could not read. */
  async find(workspace: Workspace, target: ErasureTarget, search: ErasureSearch): Promise<ErasureFindings> {
    const found = await this.finder.find(workspace.id, target, search);
    await this.widenUncuttable(workspace, found);
    if ((await this.corrector.correctAll(workspace.id)).length > 0) {
      await this.upgrades.resume(workspace);
      return this.find(workspace, target, search);
    }
    if (found.next || search.after?.[0] === PAST_DAMAGE[0]) return found;

    const isNamed = target.kind === 'session' || target.kind === 'run';
    if (!isNamed) await this.segments.findVanished(workspace);
    for (const note of await this.notes.list(workspace.id)) {
      for (const [cut, rows] of await this.cutsFor(workspace, target, note)) {
        if (search.through && cut.seq > (search.through[cut.partition] ?? 0)) continue;
        found.cuts.push({ ...cut, isLoss: !isNamed || undefined });
        found.through[cut.partition] = Math.max(found.through[cut.partition] ?? 0, cut.seq);
        count(found, rows, !isNamed);
      }
    }
    return found.cuts.length > 0 ? { ...found, next: PAST_DAMAGE } : found;
  }

  /** A segment whose body does not open cannot be cut, so all its rows go. */
  private async widenUncuttable({ id }: Workspace, found: ErasureFindings): Promise<void> {
    for (const partition of new Set(found.cuts.map((cut) => cut.partition))) {
      const cuts = new Map(
        found.cuts.filter((cut) => cut.partition === partition).map((cut) => [cut.seq, cut]),
      );
      const range = { partition, after: 0, through: Number.MAX_SAFE_INTEGER };
      const survivorsOf = ({ seq, index }: StoredSegment): number =>
        sumOf(rowsByScope(index).filter((_, scope) => !cuts.get(seq)!.scopes.includes(scope)));
      for await (const page of this.segments.pages(id, range, { seqs: [...cuts.keys()] })) {
        const partial = page.filter((segment) => survivorsOf(segment) > 0);
        const bodies = await this.segments.open(id, partial);
        for (const segment of partial.filter((_, at) => !bodies[at])) {
          count(found, survivorsOf(segment), true);
          cuts.get(segment.seq)!.isLoss = true;
        }
      }
    }
  }

  private async cutsFor(
    workspace: Workspace,
    target: ErasureTarget,
    note: DamageNote,
  ): Promise<[MatchedRows, number][]> {
    const { part, place, sessionKey, rows } = note;
    if (part === 'facts' && target.kind === 'directory')
      return this.retellingsOf(workspace, sessionKeyIn(place));
    const isUnread = part === 'segment' || part === 'key' || part === 'index';
    if (!isUnread || !(await this.mayCover(workspace, target, sessionKey))) return [];
    return [[{ ...segmentAt(place), scopes: [], isWhole: true }, rows ?? 0]];
  }

  /** Whether the erasure may cover any of a session's rows, going by the session's facts. */
  private async mayCover(
    { id }: Workspace,
    target: ErasureTarget,
    sessionKey: string | null,
  ): Promise<boolean> {
    const { kind } = target;
    if (kind === 'actor' || sessionKey === lookupKey(target.target)) return true;
    if (kind === 'run' || sessionKey === null) return kind === 'directory';
    const facts = await this.database.transaction(id, (tx) =>
      readSessionParts(tx, this.dataKey, [sessionKey]),
    );
    const session = facts.get(sessionKey)?.session;
    if (!session || partsOf(sessionKey, facts).length > 1) return kind === 'directory';
    const title: SegmentIndex = {
      source: '',
      session,
      actor: '',
      scopes: [{ cwd: null, retells: true }],
      runs: [],
    };
    return (await this.finder.covered(id, target, [title]))[0]![0]!;
  }

  /** With the session's facts damaged, any row that retells it may retell the erased directory. */
  private async retellingsOf(workspace: Workspace, sessionKey: string): Promise<[MatchedRows, number][]> {
    const partition = partitionOf(sessionKey, workspace);
    const cuts: [MatchedRows, number][] = [];
    const range = { partition, after: 0, through: Number.MAX_SAFE_INTEGER };
    for await (const page of this.segments.pages(workspace.id, range, { sessionKey })) {
      for (const { seq, index } of page) {
        const rows = rowsByScope(index);
        const scopes = [...rows.keys()].filter((scope) => rows[scope]! > 0 && index.scopes[scope]!.retells);
        if (scopes.length > 0)
          cuts.push([{ partition, seq, scopes }, sumOf(scopes.map((scope) => rows[scope]!))]);
      }
    }
    return cuts;
  }
}

function count(found: ErasureFindings, rows: number, isUnsure: boolean): void {
  found.counts.rows = (found.counts.rows ?? 0) + rows;
  if (isUnsure) found.damagedRows = (found.damagedRows ?? 0) + rows;
}

function sumOf(amounts: number[]): number {
  return amounts.reduce((sum, amount) => sum + amount, 0);
}
