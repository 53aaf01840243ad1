import { Injectable } from '@nestjs/common';
import type { InputOf } from '@weir/shared/contracts/api';
import { EXPIRING_CLASSES } from '@weir/shared/contracts/controls';
import { Database } from '@weir/shared/platform/database';
import { Aggregate, EventStore } from '@weir/shared/platform/events';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { evolve, type Limit, limitOf, type RetentionSet, setLimit } from './limits';

@Injectable()
export class LimitStore {
  private readonly limits = new Aggregate(new EventStore<RetentionSet>('capture'), 'retention', {}, evolve);

  constructor(private readonly database: Database) {}

  /** One for each class that expires, in the registry's order. */
  async load(workspace: Workspace): Promise<Limit[]> {
    const { state } = await this.database.transaction(workspace.id, (tx) => this.limits.load(tx));
    return EXPIRING_CLASSES.map((name) => limitOf(state, name));
  }

  async set({ workspace, actor }: Caller, change: InputOf<'setRetention'>): Promise<void> {
    await this.database.transaction(workspace.id, (tx) =>
      this.limits.decide(tx, (limits) => setLimit(limits, change, actor)),
    );
  }
}
