import { Injectable } from '@nestjs/common';
import type { ExpiringClass } from '@weir/shared/contracts/controls';
import { Database, NO_WORKSPACE, type Transaction } from '@weir/shared/platform/database';
import { eraseUnconsented } from './withdrawn-consent';
import { RowExpiry } from './row-expiry';
import { RunExpiry } from './run-expiry';
import { auditExpiry, type Expired, type Sweep } from './sweep';
import { deleteUnreferenced } from './unreferenced-content';

/** A method for each class that expires in the registry, so a new class does not compile without one. */
@Injectable()
export class Sweepers implements Record<ExpiringClass, (sweep: Sweep) => AsyncGenerator<Expired>> {
  constructor(
    private readonly database: Database,
    private readonly rowExpiry: RowExpiry,
    private readonly runExpiry: RunExpiry,
  ) {}

  rows(sweep: Sweep): AsyncGenerator<Expired> {
    return this.rowExpiry.sweep(sweep);
  }

  protocol_run(sweep: Sweep): AsyncGenerator<Expired> {
    return this.runExpiry.sweep(sweep);
  }

  async *human_baseline_session({ workspace }: Sweep): AsyncGenerator<Expired> {
    yield await this.database.transaction(workspace.id, async (tx) =>
      auditExpiry(tx, 'human_baseline_session', { count: await eraseUnconsented(tx) }),
    );
  }

  protocol_action_authority_binding(sweep: Sweep): AsyncGenerator<Expired> {
    return this.lapsed('capture.agentenv_protocol_action_authority_bindings', sweep);
  }

  protocol_idempotency(sweep: Sweep): AsyncGenerator<Expired> {
    return this.lapsed('capture.agentenv_protocol_idempotency', sweep);
  }

  manifest({ cutoff }: Sweep): AsyncGenerator<Expired> {
    return this.global((tx) => deleteUnreferenced(tx, 'capture.agentenv_manifests', cutoff));
  }

  pack({ cutoff }: Sweep): AsyncGenerator<Expired> {
    return this.global((tx) => deleteUnreferenced(tx, 'capture.agentenv_packs', cutoff));
  }

  /** For records that were given their expiry when they were written. */
  private async *lapsed(table: string, { workspace, now }: Sweep): AsyncGenerator<Expired> {
    yield* await this.database.query<Expired>(
      workspace.id,
      `WITH gone AS (DELETE FROM ${table} WHERE workspace_id = tenancy.tenant() AND expires_at <= $1 RETURNING 1)
       SELECT count(*) FROM gone`,
      [now],
    );
  }

  /** Reports a count of 0, because the real one would tell one workspace about the others. */
  private async *global(work: (tx: Transaction) => Promise<void>): AsyncGenerator<Expired> {
    await this.database.transaction(NO_WORKSPACE, work);
    yield { count: 0 };
  }
}
