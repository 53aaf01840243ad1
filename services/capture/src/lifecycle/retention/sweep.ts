import type { Gap, Removed, RetentionWarning } from '@weir/shared/contracts/api';
import type { ExpiringClass } from '@weir/shared/contracts/controls';
import type { Transaction } from '@weir/shared/platform/database';
import { EventStore } from '@weir/shared/platform/events';
import type { Workspace } from '@weir/shared/contracts/workspace';

export interface Sweep {
  workspace: Workspace;
  now: Date;
  /** What was recorded before this has expired. */
  cutoff: Date;
  isFirm: boolean;
}

/** What one transaction of a sweep removed. */
export interface Expired {
  count: number;
  /** Null if the exporter did not answer. A firm limit does not wait for it. */
  gaps?: Gap[] | null;
  /** For each run that is kept only because its copies are faulty, a sink with such a copy. */
  keptFor?: string[];
}

/** Rows that a sink has yet to deal with, and when the oldest of them was recorded. */
export type Undelivered = Pick<RetentionWarning, 'sink' | 'rows'> & { since: Date };

type ExpiryEvent =
  | (Expired & { type: 'expired'; class: ExpiringClass })
  | { type: 'run-expired'; run: string; checkedAt?: string };

const events = new EventStore<ExpiryEvent>('capture');

export async function auditExpiry(tx: Transaction, name: ExpiringClass, expired: Expired): Promise<Expired> {
  if (expired.count > 0) await events.append(tx, 'expiries', [{ type: 'expired', class: name, ...expired }]);
  return expired;
}

/** `checkedAt` is the sink whose copy of the run was read back. */
export async function auditRuns(tx: Transaction, runs: { id: string; checkedAt?: string }[]): Promise<void> {
  const expired = runs.map(({ id, checkedAt }): ExpiryEvent => ({ type: 'run-expired', run: id, checkedAt }));
  await events.append(tx, 'expired-runs', expired);
}

export function recentlyExpired(tx: Transaction): Promise<Removed[]> {
  return tx.query(
    `SELECT event ->> 'class' AS class, sum((event ->> 'count')::int) AS count, 
       to_char(max(at) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS "lastAt"
     FROM capture.events
     WHERE workspace_id = tenancy.tenant() AND stream = 'expiries' AND at > now() - interval '7 days'
     GROUP BY 1 ORDER BY 1`,
  );
}

/** One for each sink. */
export function sumGaps(gaps: Gap[]): Gap[] {
  const sums = new Map<string, number>();
  for (const { sink, rows } of gaps) sums.set(sink, (sums.get(sink) ?? 0) + rows);
  return Array.from(sums, ([sink, rows]) => ({ sink, rows }));
}
