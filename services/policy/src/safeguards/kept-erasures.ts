import { Injectable, Optional } from '@nestjs/common';
import type { ErasureTarget } from '@weir/shared/contracts/api';
import { Database, MINE } from '@weir/shared/platform/database';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import { DataKey } from '@weir/shared/platform/sealing';
import { PROGRESS } from '../erasure-records/erasure-store';
import type { Progress } from '../erasure-records/progress';
import type { KeptRecord } from '../erasure-records/record';

interface Listed {
  id: string;
  kind: string;
  fingerprint: string;
  begunAt: string;
  endedAt: string;
}

export interface Unfinished {
  fingerprint: string;
  target: ErasureTarget;
}

interface Erasures {
  ended: (Listed & { record: KeptRecord })[];
  /** Only these name their targets, and only until their tombstones are in the safeguards. */
  unfinished: Unfinished[];
}

export function unfinishedErasures(safeguards: Safeguards, workspaceId: string): Unfinished[] {
  return safeguards.get<Erasures>('erasures', workspaceId)?.unfinished ?? [];
}

/** Copies unfinished erasures, and the records of ended ones, to the safeguards. In a cluster it does nothing. */
@Injectable()
export class KeptErasures {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    @Optional() private readonly safeguards?: Safeguards,
  ) {}

  /** Writes the erasure to the safeguards before `begin` stores it in the database. */
  async around(workspaceId: string, erasure: Unfinished, begin: () => Promise<unknown>): Promise<void> {
    const { ended, unfinished } = this.of(workspaceId);
    this.safeguards?.set('erasures', workspaceId, { ended, unfinished: [...unfinished, erasure] });
    await begin().finally(() => this.keep(workspaceId));
  }

  async keep(workspaceId: string): Promise<void> {
    if (!this.safeguards) return;
    const listed = await this.database.query<Listed & { sealed: Buffer }>(
      workspaceId,
      `SELECT id, kind, fingerprint, to_json(begun_at) AS "begunAt", to_json(coalesce(ended_at, now())) AS "endedAt",
         sealed_progress AS sealed FROM policy.erasures WHERE ${MINE} ORDER BY begun_at`,
    );
    const kept: Erasures = { ended: [], unfinished: [] };
    for (const { sealed, ...erasure } of listed) {
      const { next, record } = this.dataKey.unsealJson<Progress>(workspaceId, PROGRESS, sealed);
      if (!('target' in next)) kept.ended.push({ ...erasure, record });
      else {
        const { kind, target } = next.target;
        kept.unfinished.push({ fingerprint: erasure.fingerprint, target: { kind, target } });
      }
    }
    this.safeguards.set('erasures', workspaceId, kept);
  }

  private of(workspaceId: string): Erasures {
    return this.safeguards?.get<Erasures>('erasures', workspaceId) ?? { ended: [], unfinished: [] };
  }

  /** Gives the database the records that it lacks. */
  async restoreRecords(workspaceId: string): Promise<void> {
    for (const { id, kind, fingerprint, begunAt, endedAt, record } of this.of(workspaceId).ended) {
      const progress: Progress = { next: { stage: 'done' }, record };
      await this.database.query(
        workspaceId,
        `INSERT INTO policy.erasures (id, kind, fingerprint, begun_at, ended_at, is_reported, sealed_progress)
         VALUES ($1, $2, $3, $4, $5, true, $6) ON CONFLICT DO NOTHING`,
        [id, kind, fingerprint, begunAt, endedAt, this.dataKey.sealJson(workspaceId, PROGRESS, progress)],
      );
    }
  }
}
