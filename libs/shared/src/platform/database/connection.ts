import pg from 'pg';
import { DataSource, type MigrationInterface } from 'typeorm';
import { KeyedSemaphore } from '../tasks';
import { Problem } from '../../contracts/problems';

/** A migration's name ends in the timestamp that orders it. */
export type Migration = new () => MigrationInterface & { name: string };
export const MIGRATIONS_TABLE = 'weir_migrations';
/** Half of a cluster process's pool. */
const CONNECTIONS_A_WORKSPACE = 5;

export interface ConnectionOptions {
  /** Passed to the `pg` pool. */
  driverOptions: object;
  migrations: Migration[];
  /** The statements that begin a transaction. */
  begin?: string;
  /** Whether prepared statements survive between transactions, which they do not behind a pooler. */
  keepsPlans?: boolean;
  /** Housekeeping for a database that does none itself. Runs between transactions. */
  afterCommit?: () => Promise<void>;
}

/** Always listens for errors: a connection cut between the pool's listener and TypeORM's would end the process. */
class ListenedClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    // Its next query fails, and says why.
    this.on('error', () => undefined);
  }
}

/** The one pool of a process, and its schema. Services reach it through a `Database`. */
export class Connection {
  /** Limits each workspace's connections, so that one that floods or waits on locks leaves the rest to others. */
  readonly shares = new KeyedSemaphore(CONNECTIONS_A_WORKSPACE);

  constructor(
    readonly dataSource: DataSource,
    readonly begin: string,
    readonly afterCommit: ConnectionOptions['afterCommit'],
    readonly keepsPlans = false,
  ) {}

  static async open(options: ConnectionOptions): Promise<Connection> {
    const { driverOptions, migrations, begin = 'BEGIN', afterCommit, keepsPlans } = options;
    const dataSource = new DataSource({
      type: 'postgres',
      driver: pg,
      extra: { Client: ListenedClient, ...driverOptions },
      migrations,
      migrationsTableName: MIGRATIONS_TABLE,
      installExtensions: false,
      parseInt8: true,
    });
    return new Connection(await dataSource.initialize(), begin, afterCommit, keepsPlans);
  }

  async pendingMigrations(): Promise<string[]> {
    const applied = await this.appliedMigrations();
    const known = this.dataSource.migrations.map(({ name }) => name!);
    return known.filter((name) => !applied.includes(name));
  }

  /** Runs what is pending, in one transaction, and returns its names. */
  async migrate(): Promise<string[]> {
    const known = new Set(this.dataSource.migrations.map(({ name }) => name!));
    const applied = await this.appliedMigrations();
    if (applied.some((name) => !known.has(name))) {
      throw new Problem(
        500,
        'newer-schema',
        'This data was written by a newer Weir. Upgrade Weir to open it.',
      );
    }
    if (applied.length === known.size) return [];
    return (await this.dataSource.runMigrations({ transaction: 'all' })).map(({ name }) => name);
  }

  /** Takes back the latest migration, and returns its name. */
  async undoMigration(): Promise<string | undefined> {
    const latest = (await this.appliedMigrations()).at(-1);
    if (latest) await this.dataSource.undoLastMigration({ transaction: 'all' });
    return latest;
  }

  async close(): Promise<void> {
    await this.dataSource.destroy();
  }

  private async appliedMigrations(): Promise<string[]> {
    const [table] = await this.dataSource.query<{ found: boolean }[]>(
      'SELECT to_regclass($1) IS NOT NULL AS found',
      [MIGRATIONS_TABLE],
    );
    if (!table?.found) return [];
    const rows = await this.dataSource.query<{ name: string }[]>(
      `SELECT name FROM ${MIGRATIONS_TABLE} ORDER BY id`,
    );
    return rows.map(({ name }) => name);
  }
}
