import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ErasurePreview, ErasureRecord, ErasureResult, ErasureTarget } from '@weir/shared/api';
import { Database } from '@weir/shared/database';
import {
  FIND_COPIES,
  FIND_ROWS,
  FORGET_ACTOR,
  FORGET_NOTES,
  type Found,
  NAME_SESSIONS,
  REMOVE_ROWS,
  SCRUB_SESSIONS,
  type SearchPlace,
  TIDY_SIGHTINGS,
} from '@weir/shared/erasure';
import { SERVICES } from '@weir/shared/routes';
import { Switchboard } from '@weir/shared/switchboard';
import { type Caller, ERASED_ACTOR, type Workspace } from '@weir/shared/tenancy';
import { Fence } from '../fence/fence';
import { PolicyStore } from '../rules/policy-store';
import { ErasureStore } from './erasure-store';
import type { Erasure, Progress, RowsStage } from './progress';
import { addToRecord, type KeptRecord, NOTHING_ERASED } from './record';

const FOR_EVER = 'infinity';
/** Keeps an answer inside a broker's message. */
const QUESTION_SESSIONS = 200;

/** The steps that erase a session, a directory, a run or an actor. */
@Injectable()
export class RowsErasure {
  constructor(
    private readonly database: Database,
    private readonly erasures: ErasureStore,
    private readonly policies: PolicyStore,
    private readonly fence: Fence,
    private readonly switchboard: Switchboard,
  ) {}

  async preview(workspace: Workspace, target: ErasureTarget): Promise<ErasurePreview> {
    const rowsByDir = new Map<string | null, number>();
    let record = NOTHING_ERASED;
    let after: SearchPlace | undefined;
    do {
      const [found, more] = await this.find(workspace, target, FOR_EVER, after);
      for (const { dir, rows } of found.directories) rowsByDir.set(dir, (rowsByDir.get(dir) ?? 0) + rows);
      record = addToRecord(record, more);
      after = found.next;
    } while (after);
    const directories = Array.from(rowsByDir, ([dir, rows]) => ({ dir, rows }));
    directories.sort((one, other) => other.rows - one.rows);
    return { ...(await this.withNames(workspace, record)), directories };
  }

  async withNames(workspace: Workspace, { rowsAfter = {}, ...record }: KeptRecord): Promise<ErasureResult> {
    const unnamed = Object.keys(rowsAfter).sort((one, other) => rowsAfter[other]! - rowsAfter[one]!);
    const afterPrivate: ErasureResult['afterPrivate'] = [];
    while (unnamed.length > 0) {
      const keys = unnamed.splice(0, QUESTION_SESSIONS);
      const names = await this.switchboard.ask('capture', NAME_SESSIONS, { workspace, keys });
      names.forEach((session, at) => session && afterPrivate.push({ session, rows: rowsAfter[keys[at]!]! }));
    }
    return afterPrivate.length > 0 ? { ...record, afterPrivate } : record;
  }

  /** Writes the tombstone. From its commit until the rows are gone, no delivery of the workspace gets a lease. */
  begin({ workspace, actor }: Caller, target: ErasureTarget, fingerprint: string): Promise<void> {
    const id = randomUUID();
    return this.database.transaction(workspace.id, async (tx) => {
      const { version } = await this.policies.decideIn(tx, () => [
        { type: 'erasure-begun', id, kind: target.kind, actor },
      ]);
      await this.erasures.add(tx, id, target.kind, fingerprint, {
        stage: 'fence',
        workspace,
        target,
        version,
      });
    });
  }

  async advance({ id, begunAt }: Erasure, { next, record }: Progress<RowsStage>): Promise<Progress> {
    const { workspace, target } = next;
    const of = { workspace, target };
    switch (next.stage) {
      case 'fence':
        await this.fence.waitForLeasesBefore(workspace.id, next.version);
        return { next: { ...of, stage: 'find' }, record };
      case 'find': {
        // Saved before anything is removed, because afterwards nobody could tell what it was.
        const [found, more] = await this.find(workspace, target, begunAt, next.after);
        if (!found.next) return { next: { ...of, stage: 'scrub', after: '' }, record };
        if (found.cuts.length + found.runs.length === 0)
          return { next: { ...next, after: found.next }, record: addToRecord(record, more) };
        const matches = { cuts: found.cuts, runs: found.runs };
        return {
          next: { ...of, stage: 'remove', matches, after: found.next },
          record: addToRecord(record, more),
        };
      }
      case 'remove':
        await this.switchboard.ask('capture', REMOVE_ROWS, { ...of, ...next.matches });
        return { next: { ...of, stage: 'find', after: next.after }, record };
      case 'scrub': {
        // Another Weir's run is only rows here, and goes as the session that they make.
        const asSession = target.kind === 'run' && record.erased.rows! > 0;
        const question = { workspace, target: asSession ? { ...target, kind: 'session' as const } : target };
        const after = await this.switchboard.ask('capture', SCRUB_SESSIONS, {
          ...question,
          after: next.after,
        });
        return { next: after === undefined ? { ...of, stage: 'release' } : { ...next, after }, record };
      }
      case 'release':
        // This raises the version again, so a batch that was opened before the removal gets no lease either.
        await this.policies.decide(workspace.id, ({ erasing }) =>
          erasing.includes(id) ? [{ type: 'erasure-applied', id, erased: record.erased }] : [],
        );
        return { next: { ...of, stage: 'forget' }, record };
      case 'forget':
        return {
          next: { stage: 'purge' },
          record: addToRecord(record, await this.forget(workspace, target)),
        };
    }
  }

  private async find(
    workspace: Workspace,
    target: ErasureTarget,
    until: string,
    after: SearchPlace | undefined,
  ): Promise<[Found, Partial<KeptRecord>]> {
    const found = await this.switchboard.ask('capture', FIND_ROWS, {
      workspace,
      target,
      // A session has no new work: all of it goes, whenever it came.
      until: target.kind === 'session' || target.kind === 'run' ? FOR_EVER : until,
      after,
    });
    const { cuts, runs, counts, rowsAfter } = found;
    if (cuts.length + runs.length === 0) return [found, { rowsAfter }];
    const copies = await this.switchboard.ask('exporter', FIND_COPIES, { workspace, cuts, runs });
    return [found, { erased: counts, ...copies, rowsAfter }];
  }

  private async forget(
    workspace: Workspace,
    { kind, target }: ErasureTarget,
  ): Promise<Partial<ErasureRecord>> {
    const actor = kind === 'actor' ? target : undefined;
    if (actor !== undefined) {
      for (const service of SERVICES) await this.switchboard.ask(service, FORGET_ACTOR, { workspace, actor });
      const sql = 'UPDATE tenancy.tokens SET actor = $2 WHERE workspace_id = tenancy.tenant() AND actor = $1';
      await this.database.query(workspace.id, sql, [actor, ERASED_ACTOR]);
    }
    await this.switchboard.ask('policy', TIDY_SIGHTINGS, { workspace });
    await this.switchboard.ask('exporter', FORGET_NOTES, { workspace });
    return { erased: await this.switchboard.ask('capture', FORGET_NOTES, { workspace, actor }) };
  }
}
