import type { Receipt } from '@weir/shared/contracts/api';
import { type Database, MINE } from '@weir/shared/platform/database';
import { codeOf } from '@weir/shared/contracts/problems';
import type { Workspace } from '@weir/shared/contracts/workspace';
import { SEGMENT_ENTRIES } from '@weir/shared/store/tables';
import { faultIn } from '../sinks/fault-in';
import type { Destination } from '../sinks/destination';
import type { Sink } from '../sinks/sink';

const SEGMENTS = `SELECT partition, seq FROM ${SEGMENT_ENTRIES} AS segments WHERE session_key = $2`;

const RUN_OBJECTS = `
  SELECT receipt FROM exporter.run_receipts
  WHERE ${MINE} AND sink_id = $1 AND session_key = $2 AND through_seq >= (SELECT max(seq) FROM (${SEGMENTS}) AS own)`;
/** More than hold the run, if it was backfilled or found after a restore: no range tells which of those has it. */
const ROW_OBJECTS = `
  WITH own AS (${SEGMENTS})
  SELECT receipt FROM exporter.passes
  WHERE ${MINE} AND sink_id = $1 AND receipt IS NOT NULL AND partition = (SELECT min(partition) FROM own)
    AND (from_seq > through_seq OR width_bucket(through_seq, (SELECT array_agg(seq ORDER BY seq) FROM own))
      > width_bucket(from_seq - 1, (SELECT array_agg(seq ORDER BY seq) FROM own)))`;

/** Reads back one sink's copies of some runs, each object once. */
export class CopyChecker {
  private readonly answers = new Map<string, boolean>();
  private isOutOfReach = false;

  constructor(
    private readonly database: Database,
    private readonly workspace: Workspace,
    private readonly sink: Sink,
    private readonly destination: Destination,
  ) {}

  async hasExport(sessionKey: string): Promise<boolean> {
    for (const receipt of await this.receipts(RUN_OBJECTS, sessionKey))
      if (await this.isWhole(receipt)) return true;
    return false;
  }

  async hasRows(sessionKey: string): Promise<boolean> {
    const receipts = await this.receipts(ROW_OBJECTS, sessionKey);
    for (const receipt of receipts) if (!(await this.isWhole(receipt))) return false;
    return receipts.length > 0;
  }

  private async receipts(sql: string, sessionKey: string): Promise<Receipt[]> {
    const found = await this.database.query<{ receipt: Receipt }>(this.workspace.id, sql, [
      this.sink.id,
      sessionKey,
    ]);
    return found.map(({ receipt }) => receipt);
  }

  private async isWhole(receipt: Receipt): Promise<boolean> {
    const { archive, objects } = this.destination;
    if (!this.answers.has(receipt.location) && !this.isOutOfReach) {
      // A run's object lies outside a table.
      await faultIn(receipt.run ? objects! : archive!, receipt).then(
        (fault) => this.answers.set(receipt.location, !fault),
        (error: unknown) => (this.isOutOfReach = codeOf(error) !== 'foreign-object'),
      );
    }
    return this.answers.get(receipt.location) ?? false;
  }
}
