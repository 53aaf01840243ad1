import { Injectable } from '@nestjs/common';
import type { Receipt } from '@weir/shared/contracts/api';
import { byteaArray, Database, MINE, type Transaction } from '@weir/shared/platform/database';
import { DataKey, lookupKey } from '@weir/shared/platform/sealing';
import { eachLine } from '@weir/shared/store/segments';
import type { Workspace } from '@weir/shared/contracts/workspace';
import type { ExportBatch } from '../gate/gate';
import type { Lane } from '../ledger/pass';
import { type DeliveredRow, rowOf } from '../sinks/formats/delivered-row';
import type { Sink } from '../sinks/sink';

const MARK_DIGITS = 32;
const OF_OBJECT = `exporter.found_rows WHERE ${MINE} AND sink_id = $1 AND export_id = $2`;

export interface FreshBatch extends ExportBatch {
  /** Allowed rows that were left out, because the destination has them. */
  repeats?: number;
}

/** Parquet cannot hold a lone surrogate, so names are compared as it would give them back. */
function asUtf8(text: string): string {
  return Buffer.from(text).toString();
}

function marksIn(found: { row_marks: Buffer }[]): Set<string> {
  const marks = new Set<string>();
  for (const { row_marks } of found) {
    for (let at = 0; at < row_marks.length; at += MARK_DIGITS / 2)
      marks.add(row_marks.toString('hex', at, at + MARK_DIGITS / 2));
  }
  return marks;
}

/** The rows that a destination got after the backup was taken, as fingerprints. */
@Injectable()
export class FoundRows {
  constructor(
    private readonly database: Database,
    private readonly dataKey: DataKey,
  ) {}

  /** The fingerprints of an object's rows, by session. */
  marksOf(workspace: Workspace, rows: DeliveredRow[]): Map<string, string[]> {
    const bySession = new Map<string, string[]>();
    for (const row of rows) {
      if (!bySession.has(row.session)) bySession.set(row.session, []);
      bySession.get(row.session)!.push(this.rowMark(workspace, row));
    }
    const marks = new Map<string, string[]>();
    for (const [session, own] of bySession) {
      const mark = this.sessionMark(workspace.id, lookupKey(asUtf8(session)));
      marks.set(mark, own.concat(marks.get(mark) ?? []));
    }
    return marks;
  }

  async add(tx: Transaction, sink: Sink, exportId: string, marks: Map<string, string[]>): Promise<void> {
    await tx.query(
      `INSERT INTO exporter.found_rows (sink_id, export_id, session_mark, row_marks)
       SELECT $1, $2, * FROM unnest($3::text[], $4::bytea[])`,
      [
        sink.id,
        exportId,
        [...marks.keys()],
        byteaArray(Array.from(marks.values(), (rows) => Buffer.from(rows.join(''), 'hex'))),
      ],
    );
  }

  /** Leaves out the rows that were found, whether the backup had them or their sender has posted them again. */
  async *without(lane: Lane, batches: AsyncIterable<ExportBatch>): AsyncGenerator<FreshBatch> {
    const any = `SELECT FROM exporter.found_rows WHERE ${MINE} AND sink_id = $1 LIMIT 1`;
    const hasAny =
      lane.sink.era && (await this.database.query(lane.workspace.id, any, [lane.sink.id])).length > 0;
    for await (const batch of batches) yield hasAny ? await this.freshPartOf(lane, batch) : batch;
  }

  /** Keeps only the rows of one found object. */
  async *within(
    { workspace, sink }: Lane,
    exportId: string,
    batches: AsyncIterable<ExportBatch>,
  ): AsyncGenerator<ExportBatch> {
    const marks = marksIn(
      await this.database.query(workspace.id, `SELECT row_marks FROM ${OF_OBJECT}`, [sink.id, exportId]),
    );
    for await (const batch of batches) {
      const lines = batch.content.flatMap((part) => [...eachLine(part)]);
      const own = lines.filter((line) => marks.delete(this.rowMark(workspace, rowOf(line))));
      yield { ...batch, content: own.length > 0 ? [Buffer.concat(own)] : [] };
    }
  }

  /** After a repair. Rows that the object has lost are sent as any others, should they come again. */
  async replace(
    tx: Transaction,
    { workspace, sink }: Lane,
    [before, after]: [string, string],
    content: Buffer[],
  ): Promise<void> {
    await tx.query(`DELETE FROM ${OF_OBJECT}`, [sink.id, before]);
    const rows = content.flatMap((part) => Array.from(eachLine(part), rowOf));
    await this.add(tx, sink, after, this.marksOf(workspace, rows));
  }

  /** The found objects that hold rows of these sessions. */
  async objectsWith(tx: Transaction, sessionKeys: string[]): Promise<Receipt[]> {
    const found = await tx.query<{ receipt: Receipt }>(
      `SELECT receipt FROM exporter.passes WHERE ${MINE} AND through_seq < from_seq AND receipt ->> 'exportId' IN (
         SELECT export_id FROM exporter.found_rows WHERE ${MINE} AND session_mark = ANY($1)) ORDER BY at, event_seq`,
      [sessionKeys.map((key) => this.sessionMark(tx.workspaceId, key))],
    );
    return found.map(({ receipt }) => receipt);
  }

  private async freshPartOf({ workspace, sink }: Lane, batch: ExportBatch): Promise<FreshBatch> {
    if (batch.content.length === 0) return batch;
    // A part is a stretch of one segment, and so of one session.
    const sessions = batch.content.map((part) =>
      this.sessionMark(workspace.id, lookupKey(asUtf8(rowOf(part).session))),
    );
    const found = await this.database.query<{ session_mark: string; row_marks: Buffer }>(
      workspace.id,
      `SELECT session_mark, row_marks FROM exporter.found_rows WHERE ${MINE} AND sink_id = $1 AND session_mark = ANY($2)`,
      [sink.id, [...new Set(sessions)]],
    );
    const foundSessions = new Set(found.map(({ session_mark }) => session_mark));
    const marks = marksIn(found);

    let repeats = 0;
    const content = batch.content.flatMap((part, at) => {
      if (!foundSessions.has(sessions[at]!)) return [part];
      const lines = [...eachLine(part)];
      const fresh = lines.filter((line) => !marks.has(this.rowMark(workspace, rowOf(line))));
      repeats += lines.length - fresh.length;
      return fresh.length > 0 ? [Buffer.concat(fresh)] : [];
    });
    return { ...batch, content, repeats };
  }

  private sessionMark(workspaceId: string, sessionKey: string): string {
    return this.dataKey.fingerprinter(workspaceId, 'found session')(sessionKey).slice(0, MARK_DIGITS);
  }

  /** With its data, because an id that counts, such as a step's, can go to another row after a restore. */
  private rowMark(workspace: Workspace, { source, session, id, data }: DeliveredRow): string {
    const name = JSON.stringify([source, session, id].map(asUtf8));
    return this.dataKey.fingerprinter(workspace.id, 'found row')(name, data).slice(0, MARK_DIGITS);
  }
}
