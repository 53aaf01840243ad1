import { Injectable, Optional } from '@nestjs/common';
import { Database, type Transaction } from '@weir/shared/platform/database';
import {
  type FactsBySession,
  isClosed,
  mergeParts,
  partKeyOf,
  readSessionFacts,
  readSessionParts,
  type SessionFacts,
  sessionKeyIn,
} from '@weir/shared/store/sessions';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import { KEEP_TOMBSTONES, RESTORE_TOMBSTONES } from '@weir/shared/contracts/questions';
import { DataKey } from '@weir/shared/platform/sealing';
import { eachLine, openBody } from '@weir/shared/store/segments';
import { Answers } from '@weir/shared/platform/questions';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../store/append/known-rows';
import { partitionOf, SegmentRewriter, SegmentWriter } from '@weir/shared/store/tables';
import { scopeOfRows } from '../../rows/drafts/draft';
import { headOf } from '../../rows/drafts/row-head';
import { keptFactsOf } from './kept-facts';
import { RowRemover } from './row-remover';
import { SessionScrubber } from './session-scrubber';
import type { Tombstone, Tombstones } from '../damage/tombstones';

/** Capture's part of the safeguards: all that keeps erased rows from coming back. */
@Injectable()
export class KeptTombstones {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    private readonly knownRows: KnownRows,
    private readonly writer: SegmentWriter,
    private readonly rewriter: SegmentRewriter,
    private readonly remover: RowRemover,
    private readonly scrubber: SessionScrubber,
    answers: Answers,
    @Optional() private readonly safeguards?: Safeguards,
  ) {
    answers.on(KEEP_TOMBSTONES, ({ workspaces }) => this.keep(workspaces));
    answers.on(RESTORE_TOMBSTONES, ({ workspace }) => this.restore(workspace));
  }

  /** Only ever adds, so that damage to the database takes no tombstone out of the safeguards. */
  private async keep(workspaces: Workspace[]): Promise<void> {
    const stored = new Map<string, Tombstones>();
    for (const { id } of workspaces) stored.set(id, await this.storedIn(id));
    const kept = this.safeguards?.read<Tombstones>('tombstones') ?? {};
    for (const [id, tombstones] of stored) {
      const all = (kept[id] ??= {});
      for (const [key, tombstone] of Object.entries(tombstones)) all[key] = withLossesOf(all[key], tombstone);
    }
    this.safeguards?.write('tombstones', kept);
  }

  private async storedIn(workspaceId: string): Promise<Tombstones> {
    const tombstones: Tombstones = {};
    for (let after: string | undefined = ''; after !== undefined;) {
      const page: FactsBySession = await this.scrubber.pageAfter(workspaceId, after);
      const erased = [...page.keys()].filter((key) => page.get(key)!.erased);
      await this.database.transaction(workspaceId, async (tx) => {
        // Keep each session's first part too, because it lists the others.
        const firsts = await readSessionFacts(tx, this.dataKey, erased.map(sessionKeyIn));
        for (const [key, facts] of firsts) tombstones[key] ??= { facts: keptFactsOf(facts), lists: [] };
        for (const key of erased)
          tombstones[key] = {
            facts: keptFactsOf(page.get(key)!),
            lists: await this.knownRows.losses(tx, key),
          };
      });
      after = [...page.keys()].at(-1);
    }
    return tombstones;
  }

  private async restore(workspace: Workspace): Promise<number> {
    let removed = 0;
    const kept = Object.entries(this.safeguards?.get<Tombstones>('tombstones', workspace.id) ?? {});
    while (kept.length > 0) {
      await this.database.transaction(workspace.id, async (tx) => {
        for (const [key, tombstone] of kept.splice(0, 200))
          removed += await this.apply(tx, workspace, key, tombstone);
      });
    }
    // With no actor's name, it scrubs just the sessions that are marked as stale.
    for (let after: string | undefined = ''; after !== undefined;)
      after = await this.scrubber.scrub(workspace, { kind: 'actor', target: '' }, after);
    return removed;
  }

  /** Returns 1 if the tombstone erased anything from the database, and otherwise 0. */
  private async apply(tx: Transaction, workspace: Workspace, key: string, kept: Tombstone): Promise<number> {
    await this.remover.lockSessions(tx, workspace, [sessionKeyIn(key)]);
    const parts = await readSessionParts(tx, this.dataKey, [sessionKeyIn(key)]);
    const known = parts.get(key);
    const save = (facts: SessionFacts): Promise<void> =>
      this.writer.saveFacts(
        tx,
        new Map([[key, { ...facts, part: mergeParts(known?.part, kept.facts.part) }]]),
      );
    const had = new Set((await this.knownRows.losses(tx, key)).flatMap(({ erased = [] }) => erased));
    const lacksRows = kept.lists.some(({ erased = [] }) => erased.some((row) => !had.has(row)));

    if (known?.erased === 'wholly' || !kept.facts.erased) {
      const sparesOthers =
        kept.facts.erased === 'wholly' ? kept.facts.sparesOthers && known?.sparesOthers : known?.sparesOthers;
      await save({ ...(known ?? kept.facts), sparesOthers });
      return 0;
    }
    if (known?.erased === kept.facts.erased && !lacksRows) return 0;
    if (known && kept.facts.erased === 'wholly') await this.remover.removeParts(tx, [key], parts);
    await this.knownRows.save(
      tx,
      kept.lists.map((keys) => ({ sessionKey: key, keys })),
    );
    if (!known || kept.facts.erased === 'wholly') await save(kept.facts);
    else {
      await this.removeErased(tx, workspace, key);
      const steps = [...(known.steps ?? []), ...kept.facts.steps!];
      await save({ ...known, steps, erased: 'partly', isStale: true });
    }
    return known ? 1 : 0;
  }

  /** An erasure takes whole scopes, so one erased row condemns its scope. */
  private async removeErased(tx: Transaction, workspace: Workspace, key: string): Promise<void> {
    const rows = (await this.knownRows.load(tx, [key])).get(key)!;
    const partition = partitionOf(sessionKeyIn(key), workspace);
    for (const { seq, index: listed } of await this.rewriter.list(tx, [sessionKeyIn(key)])) {
      if (!listed || partKeyOf(listed) !== key) continue;
      const { index, key: segmentKey, body, bytes } = (await this.rewriter.read(tx, partition, [seq]))[0]!;
      const isErased = this.knownRows.erasedIn(rows, index.source);
      const lines = [...eachLine(await openBody(segmentKey, body, bytes))];
      const scopes = scopeOfRows(index).filter((_, row) => isErased(headOf(lines[row]!).id));
      if (scopes.length > 0)
        await this.remover.removeRows(tx, [{ partition, seq, scopes: [...new Set(scopes)] }]);
    }
  }
}

/** Keeps the erased rows in `before`, which damaged lists may now lack. A closed session needs no list. */
function withLossesOf(before: Tombstone | undefined, now: Tombstone): Tombstone {
  if (!before || isClosed(now.facts)) return now;
  const rowsIn = ({ lists }: Tombstone): string[] => lists.flatMap(({ erased = [] }) => erased);
  const rows = new Set(rowsIn(now));
  const erased = rowsIn(before).filter((row) => !rows.has(row));
  if (erased.length === 0) return now;
  return { ...now, lists: [...now.lists, { source: '', stored: [], ignored: [], erased }] };
}
