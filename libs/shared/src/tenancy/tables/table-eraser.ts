import { Injectable } from '@nestjs/common';
import { CONTROLS, tenantTablesOf } from '../../contracts/controls';
import { Database } from '../../platform/database';
import { BULK_STREAMS } from '../../platform/events';
import { Answers } from '../../platform/questions';
import { COUNT_TABLES, type Counts, EMPTY_TABLES, FORGET_ACTOR } from '../../contracts/questions';

const BATCH_ROWS = 500;
const STEP_MS = 1500;
/** Classes whose table rows each hold many items, counted in the `rows` column. */
const STORED_IN_BULK = ['rows', 'observation_trace', 'reward_trace'];

/** Counts and erases one service's tables from the registry of controls, so registering a table is enough. */
@Injectable()
export class TableEraser {
  constructor(
    private readonly database: Database,
    answers: Answers,
  ) {
    const { service } = database;
    answers.on(COUNT_TABLES[service], ({ workspace }) => this.count(workspace.id));
    answers.on(EMPTY_TABLES[service], ({ workspace }) => this.empty(workspace.id));
    answers.on(FORGET_ACTOR[service], ({ workspace, actor }) => this.forgetActor(workspace.id, actor));
  }

  /** A class is counted in its main table. */
  private async count(workspaceId: string): Promise<Counts> {
    const columns = tenantTablesOf(this.database.service)
      .filter((table) => table.name.endsWith(`.${CONTROLS[table.class].storage}`))
      .map((table) => {
        const amount = STORED_IN_BULK.includes(table.class) ? 'coalesce(sum(rows), 0)' : 'count(*)';
        return `(SELECT ${amount} FROM ${table.name} WHERE workspace_id = tenancy.tenant()) AS "${table.class}"`;
      });
    return (await this.database.query<Counts>(workspaceId, `SELECT ${columns.join(', ')}`))[0]!;
  }

  private async empty(workspaceId: string): Promise<{ isEmpty: boolean }> {
    const deadline = performance.now() + STEP_MS;
    for (const { name } of tenantTablesOf(this.database.service)) {
      const sql = `SELECT WHERE tenancy.erase_rows($1, ${BATCH_ROWS}) > 0`;
      while ((await this.database.query(workspaceId, sql, [name])).length > 0) {
        if (performance.now() > deadline) return { isEmpty: false };
      }
    }
    return { isEmpty: true };
  }

  private async forgetActor(workspaceId: string, actor: string): Promise<void> {
    const { service } = this.database;
    const audited = `SELECT stream FROM ${service}.streams WHERE workspace_id = tenancy.tenant() AND stream !~ $1`;
    await this.database.query(
      workspaceId,
      `SELECT tenancy.erase_actor('${service}.events', ARRAY(${audited}), $2)`,
      [BULK_STREAMS, JSON.stringify(actor)],
    );
  }
}
