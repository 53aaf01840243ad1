import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@weir/shared/platform/database';
import { RUN_DELIVERIES, type RunDelivery } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import { SEGMENT_ENTRIES } from '@weir/shared/store/tables';
import { RowRemover } from '../erasure/row-remover';
import { auditExpiry, auditRuns, type Expired, sumGaps, type Sweep, type Undelivered } from './sweep';

const PAGE_RUNS = 200;

/**
 * Goes by the server's time of the last change, since an imported run may have ended years earlier. Its segments' times
 * count too, because those are corrected after a wrong clock.
 */
const OLD_RUNS = `
  SELECT id, session_key AS "sessionKey", recorded_at AS since
  FROM capture.agentenv_protocol_runs JOIN capture.agentenv_run_details USING (workspace_id, id)
  WHERE workspace_id = tenancy.tenant() AND ended_at IS NOT NULL AND NOT pinned AND recorded_at < $1 AND NOT EXISTS (
    SELECT FROM ${SEGMENT_ENTRIES} AS segments WHERE session_key = agentenv_run_details.session_key AND appended_at >= $1)`;

interface OldRun {
  id: string;
  sessionKey: string;
  since: Date;
}

type WithDelivery = OldRun & Partial<RunDelivery>;

@Injectable()
export class RunExpiry {
  constructor(
    private readonly database: Database,
    private readonly questions: Questions<typeof RUN_DELIVERIES>,
    private readonly remover: RowRemover,
  ) {}

  async *sweep(sweep: Sweep): AsyncGenerator<Expired> {
    for await (const page of this.pages(sweep)) {
      const runs = await this.withDeliveries(sweep, page, !sweep.isFirm).catch(
        (error: unknown): WithDelivery[] => {
          if (sweep.isFirm) return page;
          throw error;
        },
      );
      const due = runs.filter(
        ({ isSent, waiting, faultyAt }) => sweep.isFirm || (isSent && waiting?.length === 0 && !faultyAt),
      );
      yield { count: 0, keptFor: runs.flatMap(({ faultyAt }) => faultyAt ?? []) };
      if (due.length > 0)
        yield await this.database.transaction(sweep.workspace.id, (tx) => this.remove(tx, sweep, due));
    }
  }

  async unpassed(sweep: Sweep): Promise<Undelivered[]> {
    const found: Undelivered[] = [];
    for await (const page of this.pages(sweep)) {
      for (const { since, waiting } of await this.withDeliveries(sweep, page))
        found.push(...waiting!.map((gap) => ({ ...gap, since })));
    }
    return found;
  }

  private async *pages({ workspace, cutoff }: Sweep): AsyncGenerator<OldRun[]> {
    const sql = `${OLD_RUNS} AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT ${PAGE_RUNS}`;
    const pageAfter = (id: string | null): Promise<OldRun[]> =>
      this.database.query(workspace.id, sql, [cutoff, id]);
    for (let page = await pageAfter(null); page.length > 0; page = await pageAfter(page.at(-1)!.id))
      yield page;
  }

  private async withDeliveries(
    { workspace }: Sweep,
    runs: OldRun[],
    readsCopies = false,
  ): Promise<WithDelivery[]> {
    const deliveries = await this.questions.ask(RUN_DELIVERIES, {
      workspace,
      sessionKeys: keysOf(runs),
      readsCopies,
    });
    return runs.map((run, at) => ({ ...run, ...deliveries[at] }));
  }

  private async remove(tx: Transaction, { workspace, cutoff }: Sweep, due: WithDelivery[]): Promise<Expired> {
    // A pin or a new episode may have come since the runs were chosen.
    await this.remover.lockSessions(tx, workspace, keysOf(due));
    const still = await tx.query<OldRun>(`${OLD_RUNS} AND id = ANY($2)`, [cutoff, due.map(({ id }) => id)]);
    const ids = still.map(({ id }) => id);
    const runs = due.filter(({ id }) => ids.includes(id));

    // A run with no manifest came from files, and importing them again must not bring it back.
    await tx.query(
      `INSERT INTO capture.expired_episodes (id)
       SELECT episode.id FROM capture.agentenv_protocol_runs AS run
       JOIN capture.agentenv_protocol_episodes AS episode ON episode.workspace_id = run.workspace_id AND run_id = run.id
       WHERE run.workspace_id = tenancy.tenant() AND run.id = ANY($1) AND manifest IS NULL ON CONFLICT DO NOTHING`,
      [ids],
    );
    await this.remover.expireSessions(tx, workspace, keysOf(runs));
    const gaps = runs.every(({ waiting }) => waiting)
      ? sumGaps(runs.flatMap(({ waiting }) => waiting!))
      : null;
    await auditRuns(tx, runs);
    return auditExpiry(tx, 'protocol_run', { count: runs.length, gaps });
  }
}

function keysOf(runs: OldRun[]): string[] {
  return runs.map(({ sessionKey }) => sessionKey);
}
