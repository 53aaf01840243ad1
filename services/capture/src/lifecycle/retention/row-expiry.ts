import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { SINK_PLACES } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import { partitionsOf, type Workspace } from '@weir/shared/contracts/workspace';
import { SEGMENT_ENTRIES } from '@weir/shared/store/tables';
import type { SegmentId } from '@weir/shared/store/damage';
import { RowRemover } from '../erasure/row-remover';
import { auditExpiry, type Expired, sumGaps, type Sweep, type Undelivered } from './sweep';

const PAGE_SEGMENTS = 500;
const PAGE_BYTES = 32 * 1024 * 1024;

/** A run's rows go with their run, under its limit. */
const OLD_SEGMENTS = `
  FROM ${SEGMENT_ENTRIES} AS segments
  WHERE partition = $1 AND seq > $2 AND appended_at < $3 AND NOT EXISTS (
    SELECT FROM capture.agentenv_run_details AS run
    WHERE run.workspace_id = tenancy.tenant() AND run.session_key = segments.session_key)`;

interface OldSegment extends SegmentId {
  rows: number;
}

/** Rows expire only under a workspace's own limit. */
@Injectable()
export class RowExpiry {
  constructor(
    private readonly database: Database,
    private readonly questions: Questions<typeof SINK_PLACES>,
    private readonly remover: RowRemover,
  ) {}

  async *sweep({ workspace, cutoff }: Sweep): AsyncGenerator<Expired> {
    for (const partition of partitionsOf(workspace)) {
      const pageAfter = (seq: number): Promise<OldSegment[]> =>
        this.database.transaction(workspace.id, (tx) => oldSegments(tx, partition, seq, cutoff));
      for (let page = await pageAfter(0); page.length > 0; page = await pageAfter(page.at(-1)!.seq))
        yield await this.remove(workspace, page);
    }
  }

  async unpassed({ workspace, cutoff }: Sweep): Promise<Undelivered[]> {
    const found: Undelivered[] = [];
    for (const { sink, passed } of await this.questions.ask(SINK_PLACES, workspace)) {
      for (const [partition, seq] of passed.entries()) {
        const sql = `SELECT sum(rows) AS rows, min(appended_at) AS since ${OLD_SEGMENTS} HAVING count(*) > 0`;
        const [old] = await this.database.query<Omit<Undelivered, 'sink'>>(workspace.id, sql, [
          partition,
          seq,
          cutoff,
        ]);
        if (old) found.push({ sink, ...old });
      }
    }
    return found;
  }

  private async remove(workspace: Workspace, page: OldSegment[]): Promise<Expired> {
    const places = await this.questions.ask(SINK_PLACES, workspace).catch(() => null);
    return this.database.transaction(workspace.id, async (tx) => {
      const { rows: count } = await this.remover.removeRows(tx, page);
      const gaps = places?.flatMap(({ sink, passed }) =>
        page.filter(({ partition, seq }) => seq > passed[partition]!).map(({ rows }) => ({ sink, rows })),
      );
      return auditExpiry(tx, 'rows', { count, gaps: gaps ? sumGaps(gaps) : null });
    });
  }
}

function oldSegments(tx: Transaction, partition: number, after: number, cutoff: Date): Promise<OldSegment[]> {
  return tx.query(
    `SELECT partition, seq, rows FROM (
       SELECT partition, seq, rows, sum(bytes) OVER (ORDER BY seq) - bytes AS before ${OLD_SEGMENTS}
       ORDER BY seq LIMIT ${PAGE_SEGMENTS}
     ) AS page WHERE before < ${PAGE_BYTES} ORDER BY seq`,
    [partition, after, cutoff],
  );
}
