import { Injectable, Optional } from '@nestjs/common';
import type { SinkInfo } from '@weir/shared/contracts/api';
import { Batcher } from '@weir/shared/platform/tasks';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { Aggregate, EventStore } from '@weir/shared/platform/events';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { evolve, infoOf, NO_SINKS, type Sink, type SinkEvent, sinkNamed, type Sinks } from './sink';

@Injectable()
export class SinkStore {
  private readonly sinks = new Aggregate(new EventStore<SinkEvent>('exporter'), 'sinks', NO_SINKS, evolve);
  /** One read, begun after they all asked, serves every request that waits. */
  private readonly loads = new Batcher<string, Sinks>(async (workspaceIds) => {
    const sinks = await this.database.transaction(workspaceIds[0]!, (tx) => this.loadIn(tx));
    return workspaceIds.map(() => sinks);
  }, Infinity);

  constructor(
    private readonly database: Database,
    @Optional() private readonly safeguards?: Safeguards,
  ) {}

  load(workspace: Workspace): Promise<Sinks> {
    return this.loads.submit(workspace.id, workspace.id, 1);
  }

  async loadIn(tx: Transaction): Promise<Sinks> {
    return (await this.sinks.load(tx)).state;
  }

  async named(workspace: Workspace, name: string): Promise<Sink> {
    return sinkNamed(await this.load(workspace), name);
  }

  async namedOrAll(workspace: Workspace, name: string | undefined): Promise<readonly Sink[]> {
    return name === undefined ? (await this.load(workspace)).live : [await this.named(workspace, name)];
  }

  /** For a request that is answered with the sink as it then is. */
  async decideOn(
    { workspace, key }: Caller,
    name: string,
    decision: (sinks: Sinks) => SinkEvent[],
  ): Promise<SinkInfo> {
    const replyTo = (sinks: Sinks): SinkInfo => infoOf(sinkNamed(sinks, name));
    const { state } = await this.decide(workspace, decision, (tx, sinks) => key?.commit(tx, replyTo(sinks)));
    return replyTo(state);
  }

  async decide(
    workspace: Workspace,
    decision: (sinks: Sinks) => SinkEvent[],
    beforeCommit?: (tx: Transaction, sinks: Sinks) => Promise<void> | undefined,
  ): Promise<{ before: Sinks; state: Sinks }> {
    const decided = await this.database.transaction(workspace.id, async (tx) => {
      const made = await this.sinks.decide(tx, decision);
      await beforeCommit?.(tx, made.state);
      return made;
    });
    this.safeguards?.set('sinks', workspace.id, decided.state.live);
    return decided;
  }
}
