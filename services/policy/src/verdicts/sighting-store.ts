import { Injectable, Optional } from '@nestjs/common';
import { byteaArray, Database } from '@weir/shared/platform/database';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { Mutex } from 'async-mutex';
import { type Sighting, Sightings } from '../resolver';

const SIGHTING = 'sighting';

/** Keeps what directories were last seen as. Only an embedded Weir looks at any, so one process writes here. */
@Injectable()
export class SightingStore {
  private readonly loaded = new Map<string, Sightings>();
  private readonly mutex = new Mutex();

  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
    @Optional() private readonly safeguards?: Safeguards,
  ) {}

  /** The sightings that `look` records are durable before its result is returned. */
  with<Result>(workspaceId: string, look: (sightings: Sightings) => Result): Promise<Result> {
    return this.mutex.runExclusive(async () => {
      const sightings = this.loaded.get(workspaceId) ?? (await this.load(workspaceId));
      // Until the save succeeds, memory is ahead of the table and must not be used again.
      this.loaded.delete(workspaceId);
      const result = look(sightings);
      const changes = sightings.takeChanges();
      // The safeguards are written first, so that they are never older than the table.
      if (changes.length > 0) this.keepNow(workspaceId, sightings);
      await this.save(workspaceId, changes);
      this.loaded.set(workspaceId, sightings);
      return result;
    });
  }

  keep(workspaceId: string): Promise<void> {
    return this.with(workspaceId, (sightings) => this.keepNow(workspaceId, sightings));
  }

  /** Leaves out `workedIn`: it keeps nothing private, and the next import records it again. */
  private keepNow(workspaceId: string, sightings: Sightings): void {
    const kept = sightings
      .entries()
      .map(([path, { workedIn, ...rest }]) => [path, rest] as const)
      .filter(([, rest]) => Object.keys(rest).length > 0);
    this.safeguards?.set('sightings', workspaceId, kept);
  }

  private async load(workspaceId: string): Promise<Sightings> {
    const saved = await this.database.query<{ sealed_sighting: Buffer }>(
      workspaceId,
      'SELECT sealed_sighting FROM policy.sightings WHERE workspace_id = tenancy.tenant()',
    );
    const sightings = new Sightings(
      saved.map((row) =>
        this.dataKey.unsealJson<[string, Sighting]>(workspaceId, SIGHTING, row.sealed_sighting),
      ),
    );
    for (const [path, kept] of this.safeguards?.get<[string, Sighting][]>('sightings', workspaceId) ?? []) {
      for (const part of Object.keys(kept) as (keyof Sighting)[]) sightings.record(path, part, kept[part]);
    }
    return sightings;
  }

  private async save(workspaceId: string, changes: [string, Sighting | undefined][]): Promise<void> {
    if (changes.length === 0) return;
    const kept = changes.filter(([, sighting]) => sighting !== undefined);
    await this.database.transaction(workspaceId, async (tx) => {
      await tx.query(
        'DELETE FROM policy.sightings WHERE workspace_id = tenancy.tenant() AND path_key = ANY($1)',
        [changes.map(([path]) => lookupKey(path))],
      );
      await tx.query(
        'INSERT INTO policy.sightings (path_key, sealed_sighting) SELECT * FROM unnest($1::text[], $2::bytea[])',
        [
          kept.map(([path]) => lookupKey(path)),
          byteaArray(kept.map((change) => this.dataKey.sealJson(workspaceId, SIGHTING, change))),
        ],
      );
    });
  }
}
