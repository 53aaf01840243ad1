import { Injectable } from '@nestjs/common';
import type { Repair, ReplyOf } from '@weir/shared/contracts/api';
import { Database, MINE, type Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import { withKey } from '@weir/shared/tenancy/idempotency';
import { ImportLatch } from '@weir/shared/store/imports';
import { segmentAt } from '@weir/shared/store/damage';
import { sessionKeyIn } from '@weir/shared/store/sessions';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { KnownRows } from '../../store/append/known-rows';
import { dropSummary, partitionOf, rowsBySession, SegmentWriter } from '@weir/shared/store/tables';
import { type DamageNote, DamageNotes, ErrorCorrector, isVital } from '@weir/shared/store/repair';
import { DamagedRemover } from './damaged-remover';
import { RowSources } from './row-sources';
import { type Restored, SegmentRestorer } from './segment-restorer';
import { SessionRebuilder } from './session-rebuilder';

type DamageEvent = { actor: string } & (
  { type: 'damage-repaired'; parts: number } | { type: 'lost-rows-discarded'; segments: number; rows: number }
);

/** Repairs the noted damage, by the most exact method that works. */
@Injectable()
export class Repairs {
  private readonly events = new EventStore<DamageEvent>('capture');

  constructor(
    private readonly database: Database,
    private readonly notes: DamageNotes,
    private readonly corrector: ErrorCorrector,
    private readonly sources: RowSources,
    private readonly restorer: SegmentRestorer,
    private readonly rebuilder: SessionRebuilder,
    private readonly remover: DamagedRemover,
    private readonly writer: SegmentWriter,
    private readonly knownRows: KnownRows,
    private readonly latch: ImportLatch,
  ) {}

  repair(caller: Caller, paths: string[]): Promise<Repair[]> {
    const { workspace, actor } = caller;
    return this.latch.runExclusive(async () => {
      const corrected = await this.corrector.correctAll(workspace.id);
      const done = corrected.map((note): Restored => ({ note, how: 'corrected', isStricter: false }));
      // Rows first, because everything else is rebuilt from them.
      done.push(...(await this.restoreSegments(caller, paths)));
      for (const note of await this.notes.list(workspace.id)) {
        const repair = await this.database.transaction(workspace.id, async (tx) => {
          const isStricter = await this.rebuild(tx, workspace, note);
          await (isStricter === undefined
            ? this.notes.mark(tx, note, 'beyond_repair')
            : this.notes.clear(tx, note));
          return isStricter === undefined ? [] : [{ note, how: 'rebuilt' as const, isStricter }];
        });
        done.push(...repair);
      }
      if (done.length > 0)
        await this.database.transaction(workspace.id, (tx) =>
          this.events.append(tx, 'damage', [{ type: 'damage-repaired', actor, parts: done.length }]),
        );
      const described = await this.notes.describe(
        workspace.id,
        done.map(({ note }) => note),
        true,
      );
      return done.map(({ how, isStricter }, at) => ({ ...described[at]!, isLost: false, how, isStricter }));
    });
  }

  /** Deletes the named segments, but only those that a repair has already failed on. */
  discard({ workspace, actor, key }: Caller, names: string[]): Promise<ReplyOf<'discardLost'>> {
    return this.latch.runExclusive(async () => {
      const named = new Set(names);
      const lost = (await this.notes.list(workspace.id)).filter(
        (note) => isVital(note) && note.isLost && named.has(note.place),
      );
      return this.database.transaction(workspace.id, async (tx) => {
        await this.writer.lock(
          tx,
          lost.map(({ place }) => segmentAt(place).partition),
        );
        const cuts = [];
        // Another replica may have repaired it since.
        for (const note of lost)
          if (await this.notes.clear(tx, note)) cuts.push({ ...segmentAt(note.place), isLoss: true });
        const discarded = { segments: cuts.length, rows: (await this.remover.remove(tx, cuts)).rows };
        if (cuts.length > 0)
          await this.events.append(tx, 'damage', [{ type: 'lost-rows-discarded', actor, ...discarded }]);
        return withKey(tx, key, discarded);
      });
    });
  }

  private async restoreSegments(caller: Caller, paths: string[]): Promise<Restored[]> {
    const { workspace } = caller;
    const left = new Map(
      (await this.notes.list(workspace.id)).filter(isVital).map((note) => [note.place, note]),
    );
    const owners = [...left.values()].map(({ sessionKey }) => sessionKey);
    const sessionKeys = new Set(owners.filter((key) => key !== null));
    if (owners.includes(null))
      for (const key of await this.sessionsShortOfRows(workspace)) sessionKeys.add(key);

    const restored: Restored[] = [];
    for (const [sessionKey, drafts] of await this.sources.transcripts(caller, paths, [...sessionKeys])) {
      const mayBeOwn = (note: DamageNote): boolean =>
        (note.sessionKey ?? sessionKey) === sessionKey &&
        segmentAt(note.place).partition === partitionOf(sessionKey, workspace);
      const notes = [...left.values()].filter(mayBeOwn);
      if (notes.length > 0)
        restored.push(...(await this.restorer.restore(workspace, sessionKey, notes, drafts)));
      for (const { note } of restored) left.delete(note.place);
    }
    return restored;
  }

  /** Finds the possible owners of a vanished segment: sessions that list more rows than they have. */
  private async sessionsShortOfRows(workspace: Workspace): Promise<string[]> {
    const short: string[] = [];
    for (const { sessionKey, partKeys, rows } of await this.database.transaction(
      workspace.id,
      rowsBySession,
    )) {
      const known = await this.database.transaction(workspace.id, async (tx) => {
        await this.writer.lock(tx, [partitionOf(sessionKey, workspace)]);
        return this.knownRows.load(tx, partKeys);
      });
      if ([...known.values()].reduce((sum, { size }) => sum + size, 0) > rows) short.push(sessionKey);
    }
    return short;
  }

  /** Returns whether the rebuilt value is stricter than the lost one, or undefined if it cannot be rebuilt. */
  private async rebuild(
    tx: Transaction,
    workspace: Workspace,
    { part, place, sessionKey }: DamageNote,
  ): Promise<boolean | undefined> {
    if (sessionKey) await this.writer.lock(tx, [partitionOf(sessionKeyIn(sessionKey), workspace)]);
    switch (part) {
      case 'usage':
        return dropSummary(tx, segmentAt(place)).then(() => false);
      case 'cursor':
        await tx.query(
          `UPDATE capture.files SET stamp = NULL, sealed_cursor = NULL, sealed_wait = NULL WHERE ${MINE} AND path_key = $1`,
          [place],
        );
        return false;
      case 'import':
        return this.rebuilder.importMark(tx, workspace, place).then(() => true);
      case 'messages':
        return this.rebuilder.messages(tx, sessionKey!, place).then(() => false);
      case 'row-keys':
        return this.rebuilder.rowKeys(tx, place).then(() => true);
      case 'facts':
        return this.rebuilder.facts(tx, place).then(() => true);
      default:
        return undefined;
    }
  }
}
