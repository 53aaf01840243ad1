import { hash } from 'node:crypto';
import type { Provider } from '@nestjs/common';
import pg from 'pg';
import { codeOf } from '../../contracts/problems';
import type { ServiceName } from '../../contracts/routes';
import { binaryRows } from './binary-rows';
import { Connection } from './connection';
import { suitsOnePlan } from './suits-one-plan';

export interface Transaction {
  readonly workspaceId: string;
  query<Row = never>(sql: string, parameters?: unknown[]): Promise<Row[]>;
  /** For large values. */
  binaryRows(select: string): Promise<Buffer[][]>;
}

/** The workspace id for a transaction that must see no workspace's rows. */
export const NO_WORKSPACE = '00000000-0000-0000-0000-000000000000';

/** SQL for the rows of the transaction's workspace. */
export const MINE = 'workspace_id = tenancy.tenant()';

const READ_ONLY = '25006';

/** One service's access: every statement runs under its role, for one workspace. */
export class Database {
  constructor(
    private readonly connection: Connection,
    readonly service: ServiceName,
  ) {}

  /** Embedded mode has one connection, so `work` must not call another service or open a second transaction. */
  transaction<Result>(workspaceId: string, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return this.connection.shares.run(workspaceId, () => this.run(workspaceId, work));
  }

  query<Row = never>(workspaceId: string, sql: string, parameters?: unknown[]): Promise<Row[]> {
    return this.transaction(workspaceId, (tx) => tx.query<Row>(sql, parameters));
  }

  private async run<Result>(
    workspaceId: string,
    work: (tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    const runner = this.connection.dataSource.createQueryRunner();
    const client = (): Promise<pg.Client> => runner.connect() as Promise<pg.Client>;
    const query = async <Row>(text: string, values?: unknown[]): Promise<Row[]> =>
      (this.connection.keepsPlans && suitsOnePlan(text, values)
        ? (await (await client()).query({ name: hash('sha256', text, 'base64'), text, values })).rows
        : (await runner.query(text, values, true)).records) as Row[];
    let result: Result;
    try {
      await runner.query(
        `${this.connection.begin}; SET LOCAL ROLE weir_${this.service}; SET LOCAL weir.workspace = ${pg.escapeLiteral(workspaceId)}`,
      );
      result = await work({
        workspaceId,
        query,
        binaryRows: async (select) => binaryRows(await client(), select),
      });
      // After a statement that failed, PostgreSQL answers COMMIT by rolling back, and with no error.
      if ((await (await client()).query('COMMIT')).command !== 'COMMIT')
        throw new Error('The transaction went on after a failure, and was rolled back.');
      // The commit stands whatever happens here, and a fault shows in the next transaction.
      await this.connection.afterCommit?.().catch(() => undefined);
    } catch (error) {
      // A lost connection cannot roll back, and the first error is the one that explains it.
      await runner.query('ROLLBACK').catch(() => undefined);
      // A failover has made this server a standby. A new connection finds the primary.
      if (codeOf(error) === READ_ONLY) await (await client()).end();
      throw error;
    } finally {
      await runner.release();
    }
    return result;
  }
}

/** Gives a service's module a `Database` under that service's role. */
export function databaseOf(service: ServiceName): Provider {
  return {
    provide: Database,
    inject: [Connection],
    useFactory: (connection: Connection) => new Database(connection, service),
  };
}
