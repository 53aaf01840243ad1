import { Injectable } from '@nestjs/common';
import type { Receipt } from '@weir/shared/contracts/api';
import { Batcher } from '@weir/shared/platform/tasks';
import { Database, hasLapsed, type Transaction } from '@weir/shared/platform/database';
import { LEASE_MS, Settings } from '@weir/shared/platform/settings';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { Sink } from '../sinks/sink';
import {
  projectRunReceipts,
  runReceiptOf,
  RUN_EXPORTS_STREAM,
  type RunExport,
  type RunExported,
  runExportEvents,
} from './run-events';
import {
  type Intended,
  readStates,
  type RunAtSink,
  saveIntents,
  saveReceipts,
  type RunSinkState,
} from './run-statements';

const GROUP_EXPORTS = 256;
const OF_EXPORT = 'workspace_id = tenancy.tenant() AND sink_id = $1 AND export_id = $2';

function keyOf({ sinkId, receipt }: RunExport): [string, string] {
  return [sinkId, receipt.exportId];
}

/** The intents and receipts of run exports. An intent is also its exporter's claim on the object. */
@Injectable()
export class RunLedger {
  private readonly readState = this.grouped((tx, all: RunAtSink[]) =>
    readStates(tx, this.settings.instanceId, all),
  );
  private readonly saveIntent = this.grouped((tx, all: Intended[]) =>
    saveIntents(tx, this.settings.instanceId, all),
  );
  private readonly saveReceipt = this.grouped(saveReceipts);

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  state(workspace: Workspace, sink: Sink, run: string): Promise<RunSinkState> {
    return this.readState(workspace, { sinkId: sink.id, run });
  }

  /** False if another exporter holds the claim or, unless the object is written `again`, has delivered it. */
  intend(workspace: Workspace, intent: RunExport, again: boolean): Promise<boolean> {
    return this.saveIntent(workspace, { ...intent, again });
  }

  /** Takes over an intent that was left open. False if another exporter was quicker. */
  async claim(workspace: Workspace, intent: RunExport): Promise<boolean> {
    const taken = await this.database.query(
      workspace.id,
      `UPDATE exporter.run_intents SET owner = $3, expires_at = now() + $4 * interval '1 ms'
       WHERE ${OF_EXPORT} AND (owner = $3 OR ${hasLapsed('expires_at', LEASE_MS)}) RETURNING owner`,
      [...keyOf(intent), this.settings.instanceId, LEASE_MS],
    );
    return taken.length > 0;
  }

  /** False once another exporter has taken the claim. */
  renew(workspace: Workspace, intent: RunExport): Promise<boolean> {
    return this.holdFor(workspace, intent, LEASE_MS);
  }

  /** The intent stays, since its object may have been written. */
  async release(workspace: Workspace, intent: RunExport): Promise<void> {
    await this.holdFor(workspace, intent, 0);
  }

  /** For an intent with no object. A recent one stays, because a frozen process may yet write it. */
  async dropIfOld(workspace: Workspace, intent: RunExport): Promise<void> {
    const sql = `DELETE FROM exporter.run_intents WHERE ${OF_EXPORT} AND intended_at < now() - interval '1 hour'`;
    await this.database.query(workspace.id, sql, keyOf(intent));
  }

  /** An export that has a receipt keeps it. */
  record(workspace: Workspace, intent: RunExport): Promise<Receipt> {
    return this.saveReceipt(workspace, intent);
  }

  /** For a receipt that says which one it `replaces`. */
  replace(workspace: Workspace, next: RunExport): Promise<Receipt> {
    return this.database.transaction(workspace.id, async (tx) => {
      const event: RunExported = { type: 'run-exported', at: new Date().toISOString(), ...next };
      await projectRunReceipts(tx, [
        { seq: await runExportEvents.append(tx, RUN_EXPORTS_STREAM, [event]), event },
      ]);
      return runReceiptOf(event);
    });
  }

  /** The last segment that a receipt's object holds. 0 if the object was found after a restore. */
  async throughOf(workspace: Workspace, sink: Sink, { exportId }: Receipt): Promise<number> {
    const sql = `SELECT through_seq AS through FROM exporter.run_receipts WHERE ${OF_EXPORT}`;
    return (
      (await this.database.query<{ through: number }>(workspace.id, sql, [sink.id, exportId]))[0]?.through ??
      0
    );
  }

  /** Oldest first. */
  async receiptsTo(workspace: Workspace, sink: Sink): Promise<Receipt[]> {
    const found = await this.database.query<{ receipt: Receipt }>(
      workspace.id,
      'SELECT receipt FROM exporter.run_receipts WHERE workspace_id = tenancy.tenant() AND sink_id = $1 ORDER BY event_seq',
      [sink.id],
    );
    return found.map(({ receipt }) => receipt);
  }

  /** Exports that are under way together share a transaction, which costs more than a small run's bytes. */
  private grouped<Job, Result>(
    work: (tx: Transaction, jobs: Job[]) => Promise<Result[]>,
  ): (workspace: Workspace, job: Job) => Promise<Result> {
    const groups = new Batcher<{ workspace: Workspace; job: Job }, Result>(
      (group) =>
        this.database.transaction(group[0]!.workspace.id, (tx) =>
          work(
            tx,
            group.map(({ job }) => job),
          ),
        ),
      GROUP_EXPORTS,
    );
    return (workspace, job) => groups.submit(workspace.id, { workspace, job }, 1);
  }

  private async holdFor(workspace: Workspace, intent: RunExport, ms: number): Promise<boolean> {
    const held = await this.database.query(
      workspace.id,
      `UPDATE exporter.run_intents SET expires_at = now() + $4 * interval '1 ms' WHERE ${OF_EXPORT} AND owner = $3 RETURNING owner`,
      [...keyOf(intent), this.settings.instanceId, ms],
    );
    return held.length > 0;
  }
}
