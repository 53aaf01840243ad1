import { type Connection, Database, type Transaction } from '@weir/shared/platform/database';
import type { ServiceName } from '@weir/shared/contracts/routes';
import { binaryRows } from '../../../libs/shared/src/platform/database/binary-rows';
import type { Postgres } from '../engine/postgres';
import type { World } from './world';

const WRITTEN_TABLES = /(?<=(?:INSERT INTO|UPDATE|DELETE FROM) )\w+\.\w+/g;
const PLAIN_READ = /^\s*SELECT(?!.*(set_config|advisory|erase_))/s;

/** The server that all processes share. It runs one transaction at a time, in the order that the seed picks. */
export class DatabaseServer {
  isBusy = false;
  /** Called after a commit, before any other transaction, with the tables that it wrote. */
  onCommit: (tables: Set<string>) => Promise<void> = async () => undefined;

  constructor(
    readonly world: World,
    readonly postgres: Postgres,
  ) {}

  async run<Result>(
    service: ServiceName,
    workspaceId: string,
    work: (tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    const { world } = this;
    do await world.scheduler.sleep(world.latencyMs());
    while (this.isBusy);
    if (world.strikes('transaction refused')) throw connectionLost();

    this.isBusy = true;
    // No two transactions have the same `now()`.
    world.scheduler.nowMs++;
    const written = new Set<string>();
    const result = await this.commit(service, workspaceId, work, written).finally(
      () => (this.isBusy = false),
    );
    if (written.size === 0) return result;

    world.hazard('crash after a commit');
    await world.scheduler.sleep(world.latencyMs());
    if (world.strikes('reply to a commit lost')) throw connectionLost();
    return result;
  }

  private async commit<Result>(
    service: ServiceName,
    workspaceId: string,
    work: (tx: Transaction) => Promise<Result>,
    written: Set<string>,
  ): Promise<Result> {
    const { world, postgres } = this;
    await postgres.become(`weir_${service}`, workspaceId);
    // With nobody else in the database, reads need no transaction around them.
    let begun: Promise<unknown> | undefined;
    const query = async <Row>(sql: string, parameters?: unknown[]): Promise<Row[]> => {
      if (!PLAIN_READ.test(sql)) begun ??= postgres.query('BEGIN');
      for (const table of sql.match(WRITTEN_TABLES) ?? []) written.add(table);
      await begun;
      return postgres.query<Row>(sql, parameters);
    };
    let result: Result;
    try {
      result = await work({
        workspaceId,
        query,
        binaryRows: (select) => binaryRows(postgres.client, select),
      });
      if (written.size > 0 && world.strikes('transaction rolled back at its end')) throw connectionLost();
    } catch (error) {
      if (begun) await postgres.client.query('ROLLBACK');
      throw error;
    }
    if (begun) await postgres.query('COMMIT');
    if (written.size > 0) {
      world.note(`commits ${[...written].join(', ')}`);
      await this.onCommit(written);
    }
    return result;
  }
}

export class SimulatedDatabase extends Database {
  constructor(
    private readonly server: DatabaseServer,
    service: ServiceName,
  ) {
    super(undefined as unknown as Connection, service);
  }

  override transaction<Result>(
    workspaceId: string,
    work: (tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    return this.server.run(this.service, workspaceId, work);
  }

  override query<Row = never>(workspaceId: string, sql: string, parameters?: unknown[]): Promise<Row[]> {
    return this.transaction(workspaceId, (tx) => tx.query<Row>(sql, parameters));
  }
}

function connectionLost(): Error {
  return Object.assign(new Error('The connection was lost.'), { code: 'ECONNRESET' });
}
