import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@weir/shared/database';
import { Aggregate, EventStore, type Folded, type Versioned } from '@weir/shared/events';
import { evolve, INITIAL_POLICY, type Policy, type PolicyEvent } from './policy';

const STREAM = 'rules';

@Injectable()
export class PolicyStore {
  private readonly events = new EventStore<PolicyEvent>('policy');
  private readonly policy = new Aggregate(this.events, STREAM, INITIAL_POLICY, evolve);

  constructor(private readonly database: Database) {}

  load(workspaceId: string): Promise<Folded<Policy>> {
    return this.database.transaction(workspaceId, (tx) => this.policy.load(tx));
  }

  decide(
    workspaceId: string,
    decision: (policy: Policy) => PolicyEvent[],
  ): Promise<Versioned<Policy> & { before: Policy }> {
    return this.database.transaction(workspaceId, (tx) => this.decideIn(tx, decision));
  }

  decideIn(
    tx: Transaction,
    decision: (policy: Policy) => PolicyEvent[],
  ): Promise<Versioned<Policy> & { before: Policy }> {
    return this.policy.decide(tx, decision);
  }

  /** The current rules, which stay so until the transaction ends. */
  async lock(tx: Transaction): Promise<Folded<Policy>> {
    await this.events.lock(tx, STREAM);
    return this.policy.load(tx);
  }
}
