import { TABLES } from '@weir/shared/contracts/controls';
import type { Connection } from '@weir/shared/platform/database';
import { ErasureCleanup } from '@weir/shared/platform/erasure-cleanup';
import { codeOf } from '@weir/shared/contracts/problems';

/** Rewriting even an empty table syncs several files. One with no page but its indexes' first holds no old byte. */
const TABLES_WITH_PAGES = `
  SELECT string_agg(oid::regclass::text, ', ') AS names FROM pg_class
  WHERE oid = ANY($1::text[]::regclass[]) AND (
    pg_relation_size(oid) > 0 OR pg_relation_size(reltoastrelid) > 0
    OR EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND pg_relation_size(indexrelid) > 8192))`;

/** Rewriting a table reads every value in it. One that PostgreSQL cannot read is emptied, and stays damaged. */
const EMPTY_UNREADABLE = `
  SELECT format('UPDATE %s SET %2$I = '''' WHERE length(%2$I) > 0 AND capture.readable(%2$I) = ''''', attrelid::regclass, attname) AS statement
  FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
  WHERE relnamespace = 'capture'::regnamespace AND relkind = 'r' AND atttypid = 'bytea'::regtype AND NOT attisdropped`;
const DATA_CORRUPTED = 'XX001';

/** The data key lies beside the embedded database, so a deleted row left in its files could still be read. */
export class EmbeddedCleanup extends ErasureCleanup {
  constructor(private readonly connection: Connection) {
    super();
  }

  async purge(): Promise<void> {
    try {
      await this.rewrite();
    } catch (error) {
      if (codeOf(error) !== DATA_CORRUPTED) throw error;
      const { dataSource } = this.connection;
      for (const { statement } of await dataSource.query<{ statement: string }[]>(EMPTY_UNREADABLE))
        await dataSource.query(statement);
      await this.rewrite();
    }
  }

  removeTopics(): Promise<void> {
    return Promise.resolve();
  }

  private async rewrite(): Promise<void> {
    const { dataSource } = this.connection;
    const [{ names }] = await dataSource.query<[{ names: string }]>(TABLES_WITH_PAGES, [
      TABLES.map(({ name }) => name),
    ]);
    const statements = [
      // The planner keeps samples of each column.
      "DELETE FROM pg_statistic WHERE starelid >= 'tenancy.workspaces'::regclass",
      // A plain vacuum frees the space and leaves the bytes.
      `VACUUM (FULL, ANALYZE) ${names}`,
      'VACUUM FULL pg_statistic',
      // A checkpoint removes the log's files before the current one.
      'SELECT pg_switch_wal()',
      'CHECKPOINT',
    ];
    for (const statement of statements) await dataSource.query(statement);
  }
}
