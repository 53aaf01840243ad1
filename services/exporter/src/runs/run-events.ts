import type { Receipt } from '@weir/shared/contracts/api';
import type { Transaction } from '@weir/shared/platform/database';
import { EventStore, type StoredEvent } from '@weir/shared/platform/events';
import { lookupKey } from '@weir/shared/platform/sealing';

export const RUN_EXPORTS_STREAM = 'run-exports';
const REPLAY_PAGE_EVENTS = 5000;

/** One state of a run, bound for one sink. It is the event, and before that the intent. */
export interface RunExport {
  sinkId: string;
  partition: number;
  /** The run's last segment. */
  through: number;
  receipt: Omit<Receipt, 'deliveredAt'> & { run: string };
}

/** Such a receipt took the place of one whose object was lost and could not be written again. */
export function hasNoObject({ run, repaired }: Receipt): boolean {
  return run !== undefined && repaired !== undefined;
}

export type RunExported = RunExport & { type: 'run-exported'; at: string };

export const runExportEvents = new EventStore<RunExported>('exporter');

export function runReceiptOf({ receipt, at }: RunExported): Receipt {
  return { ...receipt, deliveredAt: at };
}

/** The only writer of `run_receipts`, live and in replay. */
export async function projectRunReceipts(tx: Transaction, events: StoredEvent<RunExported>[]): Promise<void> {
  let from = 0;
  for (const [at, { event }] of events.entries()) {
    const { exportId, repaired } = event.receipt;
    if (!repaired) continue;
    await insertReceipts(tx, events.slice(from, at));
    from = at;
    await tx.query(
      'DELETE FROM exporter.run_receipts WHERE workspace_id = tenancy.tenant() AND sink_id = $1 AND export_id = ANY($2)',
      [event.sinkId, [repaired.replaces, exportId]],
    );
  }
  await insertReceipts(tx, events.slice(from));
}

async function insertReceipts(tx: Transaction, events: StoredEvent<RunExported>[]): Promise<void> {
  const added = events.map(({ seq, event }) => {
    const { exportId, run } = event.receipt;
    return { ...event, seq, exportId, run, key: lookupKey(run), receipt: runReceiptOf(event) };
  });
  await tx.query(
    `INSERT INTO exporter.run_receipts (sink_id, export_id, run_id, session_key, partition, through_seq, event_seq, at, receipt)
     SELECT * FROM json_to_recordset($1) AS added ("sinkId" uuid, "exportId" text, run uuid, key text,
       partition int, through bigint, seq bigint, at timestamptz, receipt json)`,
    [JSON.stringify(added)],
  );
}

export async function replayRunReceipts(tx: Transaction): Promise<void> {
  const head = await runExportEvents.lock(tx, RUN_EXPORTS_STREAM);
  await tx.query('DELETE FROM exporter.run_receipts WHERE workspace_id = tenancy.tenant()');
  for (let after = 0; after < head; after += REPLAY_PAGE_EVENTS)
    await projectRunReceipts(
      tx,
      await runExportEvents.read(tx, RUN_EXPORTS_STREAM, after, REPLAY_PAGE_EVENTS),
    );
}
