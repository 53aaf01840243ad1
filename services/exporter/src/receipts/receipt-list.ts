import { Injectable } from '@nestjs/common';
import type { InputOf, Receipt } from '@weir/shared/contracts/api';
import { Database } from '@weir/shared/platform/database';
import { Problem } from '@weir/shared/contracts/problems';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { noSuchSink } from '../sinks/sink';
import { SinkStore } from '../sinks/sink-store';

const OF_SINKS = 'workspace_id = tenancy.tenant() AND sink_id = ANY($1)';
const PLACE = ['at', 'is_run', 'event_seq', 'partition', 'sink_id'];
const RECEIPTS = `(
  SELECT at, false AS is_run, event_seq, partition, sink_id, receipt
  FROM exporter.passes WHERE ${OF_SINKS} AND receipt IS NOT NULL
  UNION ALL SELECT at, true, event_seq, partition, sink_id, receipt FROM exporter.run_receipts WHERE ${OF_SINKS}
) AS receipts`;
const NAMED = `SELECT ${PLACE.join()} FROM ${RECEIPTS} WHERE receipt ->> 'exportId' = $2 ORDER BY ${PLACE.join()} LIMIT 1`;
const NEWEST = `
  SELECT receipt FROM ${RECEIPTS} WHERE $2::text IS NULL OR (${PLACE.join()}) < (${NAMED})
  ORDER BY ${PLACE.map((column) => `${column} DESC`).join()} LIMIT $3`;

@Injectable()
export class ReceiptList {
  constructor(
    private readonly database: Database,
    private readonly sinks: SinkStore,
  ) {}

  /** Of rows and of runs, oldest first. Those of removed sinks too. */
  async list(
    workspace: Workspace,
    { sink: name, before, limit }: InputOf<'listReceipts'>,
  ): Promise<Receipt[]> {
    const { live, removed } = await this.sinks.load(workspace);
    const ids = [...live, ...removed].filter((sink) => sink.name === (name ?? sink.name)).map(({ id }) => id);
    if (name !== undefined && ids.length === 0) throw noSuchSink();
    const found = await this.database.query<{ receipt: Receipt }>(workspace.id, NEWEST, [ids, before, limit]);
    const mayBeUnknown = found.length === 0 && before !== undefined;
    if (mayBeUnknown && (await this.database.query(workspace.id, NAMED, [ids, before])).length === 0)
      throw new Problem(404, 'receipt-not-found', 'No receipt has the export id that "before" gives.');
    return found.map(({ receipt }) => receipt).reverse();
  }
}
