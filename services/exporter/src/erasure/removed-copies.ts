import type { Receipt } from '@weir/shared/contracts/api';
import type { Transaction } from '@weir/shared/platform/database';
import type { Copies, FoundRemoved, RemovedRows } from '@weir/shared/contracts/questions';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { afterRepairs } from '../repair/repaired-copies';
import { type LaneRecord, readLanes } from './lane-records';
import { deliveriesHolding, type SoughtRows } from './holders';

/** A run export names the run's last segment at that time. */
const RUN_EXPORTS = `
  WITH removed AS (SELECT * FROM unnest($1::int[], $2::bigint[]))
  SELECT receipt FROM exporter.run_receipts
  WHERE workspace_id = tenancy.tenant() AND (partition, through_seq) IN (TABLE removed)
  UNION ALL SELECT export -> 'receipt' FROM exporter.run_intents
  WHERE workspace_id = tenancy.tenant() AND ((export ->> 'partition')::int, (export ->> 'through')::bigint) IN (TABLE removed)`;

type Delivery = NonNullable<Copies['unconfirmed']>[number];

/** Finds the deliveries that hold, or may hold, rows which have gone from the store already. */
export async function copiesOfRemoved(
  tx: Transaction,
  workspace: Workspace,
  { certain, possible }: FoundRemoved,
): Promise<Copies> {
  const sure = await deliveriesOf(tx, workspace, certain);
  return {
    copies: sure.filter((one): one is Receipt => one.deliveredAt !== undefined),
    unconfirmed: sure.filter(({ deliveredAt }) => deliveredAt === undefined),
    possibleCopies: await deliveriesOf(tx, workspace, possible),
  };
}

async function deliveriesOf(
  tx: Transaction,
  workspace: Workspace,
  removed: RemovedRows[],
): Promise<Delivery[]> {
  const ofRuns = await tx.query<{ receipt: Delivery }>(RUN_EXPORTS, [
    removed.map(({ partition }) => partition),
    removed.map(({ seq }) => seq),
  ]);
  const found = ofRuns.map(({ receipt }) => receipt);
  for (const partition of partitionsOf(workspace)) {
    const own = removed.filter((rows) => rows.partition === partition);
    const wanted = own.map(wantedOf).sort((one, other) => one.seq - other.seq);
    for (const lane of await readLanes(tx, partition, wanted)) found.push(...deliveriesHolding(lane, wanted));
  }
  return afterRepairs(tx, found);
}

function wantedOf({ id, seq, places }: RemovedRows): SoughtRows<LaneRecord> {
  return {
    seq,
    scopes: places?.map(([scope]) => scope!),
    formerly: Object.fromEntries((places ?? []).map(([scope, ...former]) => [scope!, former])),
    wasThereFor: ({ lastRemoval = 0 }) => lastRemoval < id,
  };
}
