import { Injectable, Optional } from '@nestjs/common';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { Aggregate, EventStore, type Folded, type Versioned } from '@weir/shared/platform/events';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import { Mutex } from 'async-mutex';
import { keptRulesOf, stricterOf } from './kept-rules';
import { evolve, INITIAL_POLICY, type Policy, type PolicyEvent } from './policy';

const STREAM = 'rules';

@Injectable()
export class PolicyStore {
  private readonly events = new EventStore<PolicyEvent>('policy');
  private readonly policy = new Aggregate(this.events, STREAM, INITIAL_POLICY, evolve);
  private readonly changing = new Mutex();

  constructor(
    private readonly database: Database,
    @Optional() private readonly safeguards?: Safeguards,
  ) {}

  load(workspaceId: string): Promise<Folded<Policy>> {
    return this.database.transaction(workspaceId, (tx) => this.policy.load(tx));
  }

  /** Writes the safeguards before and after the commit, so that no crash leaves them looser than the database. */
  decide(
    workspaceId: string,
    decision: (policy: Policy) => PolicyEvent[],
  ): Promise<Versioned<Policy> & { before: Policy }> {
    const { safeguards } = this;
    if (!safeguards) return this.database.transaction(workspaceId, (tx) => this.decideIn(tx, decision));
    return this.changing.runExclusive(async () => {
      const decided = await this.database.transaction(workspaceId, async (tx) => {
        const change = await this.decideIn(tx, decision);
        safeguards.set(
          'rules',
          workspaceId,
          stricterOf(keptRulesOf(change.before), keptRulesOf(change.state)),
        );
        return change;
      });
      safeguards.set('rules', workspaceId, keptRulesOf(decided.state));
      return decided;
    });
  }

  keep(workspaceId: string): Promise<void> {
    return this.changing.runExclusive(async () =>
      this.safeguards?.set('rules', workspaceId, keptRulesOf((await this.load(workspaceId)).state)),
    );
  }

  /** Bypasses the safeguards, so do not use it for changes of rules or settings. */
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
