import { LRUCache } from 'lru-cache';
import type { Limits } from '../../contracts/api';
import { Batcher } from '../../platform/tasks';
import type { Database, Transaction } from '../../platform/database';
import type { Metrics } from '../../platform/metrics';
import type { Workspace } from '../../contracts/workspace';
import { type QuotaRequest, draw, type BucketState } from './bucket';
import { amountOf, limitsOf, type QuotaExceeded } from './limits';

/** The least that a request is charged, so that a flood of tiny requests is limited too. */
const LEAST_BYTES = 1000;
const KEPT_ACCOUNTS = 10_000;

export const STORED_BYTES =
  'SELECT coalesce(sum(bytes), 0)::bigint AS "storedBytes" FROM capture.usage WHERE workspace_id = tenancy.tenant()';
/**
 * Locks the bucket. Each rate has its own, because bytes allowed at a high rate would take days to drain at a low one.
 * The commit is not synchronous: losing it in a crash would only forgive some bytes.
 */
const OPEN_BUCKET = `
  INSERT INTO capture.buckets AS bucket (name, level, at) VALUES ($1, 0, clock_timestamp())
  ON CONFLICT (workspace_id, name) DO UPDATE SET level = bucket.level
  RETURNING level, extract(epoch FROM clock_timestamp() - at)::float8 AS "idleSeconds", (${STORED_BYTES}),
    set_config('synchronous_commit', 'off', true)`;

interface Account {
  workspaceId: string;
  rate: number;
  size: number;
  credit: number;
}

type Job = QuotaRequest & { account: Account };

/**
 * Holds each workspace to its quotas. The bucket is in the database, so all replicas share it. Each replica
 * draws a little in advance, so that small requests cost no statement.
 */
export class QuotaLimiter {
  private readonly accounts = new LRUCache<string, Account>({ max: KEPT_ACCOUNTS });
  /** A flooding workspace takes one connection, however many requests it has open. */
  private readonly draws = new Batcher<Job, QuotaExceeded | undefined>((jobs) => this.draw(jobs), Infinity);

  /** `database` is capture's. */
  constructor(
    private readonly database: Database,
    private readonly defaults: Limits,
    private readonly metrics: Metrics,
  ) {}

  /** Counts `bytes` against the workspace, or rejects with `QuotaExceeded`. */
  async admit(workspace: Workspace, bytes: number, needsRoom = true): Promise<void> {
    const account = this.accountOf(workspace);
    if (!account) return;
    const ask = { bytes: Math.max(bytes, LEAST_BYTES), needsRoom };
    if (account.credit >= ask.bytes) return void (account.credit -= ask.bytes);
    const refusal = await this.draws.submit(workspace.id, { ...ask, account }, 1);
    if (!refusal) return;
    this.metrics.count('weir_quota_refusals_total', { workspace: workspace.id, code: refusal.code });
    throw refusal;
  }

  /** Counts bytes that an admitted request had not declared. Later requests wait until they are paid off. */
  charge(workspace: Workspace, bytes: number): void {
    const account = this.accountOf(workspace);
    if (!account) return;
    account.credit -= bytes;
    if (account.credit >= 0) return;
    // After a failure the bytes are still owed.
    this.draws.submit(workspace.id, { bytes: 0, needsRoom: false, account }, 1).catch(() => undefined);
  }

  async limitsAndUsage(workspace: Workspace): Promise<Limits & { storedBytes: number }> {
    const [usage] = await this.database.query<{ storedBytes: number }>(workspace.id, STORED_BYTES);
    return { ...limitsOf(workspace, this.defaults), ...usage! };
  }

  /** New limits start a new account, which drops the credit that was drawn under the old ones. */
  private accountOf(workspace: Workspace): Account | undefined {
    const limits = limitsOf(workspace, this.defaults);
    const [rate, size] = [amountOf(limits.rate), amountOf(limits.size)];
    if (rate === Infinity && size === Infinity) return undefined;
    const known = this.accounts.get(workspace.id);
    if (known?.rate === rate && known.size === size) return known;
    const account = { workspaceId: workspace.id, rate, size, credit: 0 };
    this.accounts.set(workspace.id, account);
    return account;
  }

  private async draw(jobs: Job[]): Promise<(QuotaExceeded | undefined)[]> {
    const { account } = jobs.at(-1)!;
    const handedIn = account.credit;
    account.credit = 0;
    try {
      const { refusals, credit } = await this.database.transaction(account.workspaceId, (tx) =>
        drawIn(tx, { ...account, credit: handedIn }, jobs),
      );
      account.credit += credit;
      return refusals;
    } catch (error) {
      account.credit += handedIn;
      throw error;
    }
  }
}

async function drawIn(
  tx: Transaction,
  { rate, size, credit }: Account,
  requests: QuotaRequest[],
): Promise<ReturnType<typeof draw>> {
  const name = `ingest at ${rate}`;
  const [bucket] = await tx.query<Omit<BucketState, 'rate' | 'size'>>(OPEN_BUCKET, [name]);
  const drawn = draw({ ...bucket!, rate, size }, credit, requests);
  await tx.query(
    "UPDATE capture.buckets SET level = $1, at = at + $2 * interval '1 s' WHERE workspace_id = tenancy.tenant() AND name = $3",
    [drawn.level, bucket!.idleSeconds, name],
  );
  return drawn;
}
