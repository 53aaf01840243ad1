import type { Engine } from './engine';

const CHECKPOINT_AFTER_BYTES = 64 * 1024 * 1024;
/** A commit writes at least one 8 KiB page of log, so this is also at most 512 commits. */
const REVIEW_AFTER_BYTES = 4 * 1024 * 1024;
const FIRST_USER_OID = 16384;

/**
 * PGlite forgets its counts of dead rows at every close, so short runs would never add up to a vacuum. This also goes
 * by a table's growth since its last vacuum, in 8 KiB pages, capped to keep each pause short.
 */
const DUE_STATEMENTS = `
  SELECT format('VACUUM (ANALYZE %s, PROCESS_TOAST false) %s', (relkind = 'r')::text, oid::regclass)
  FROM pg_class
  WHERE relkind IN ('r', 't') AND (
    age(relfrozenxid) > 200000000
    OR oid >= ${FIRST_USER_OID} AND (
      pg_stat_get_dead_tuples(oid) > 200 + 0.2 * reltuples
      OR pg_relation_size(oid) / 8192 - relpages
        > least(CASE relkind WHEN 'r' THEN 16 ELSE 8192 END + relpages / 4, 32768)))`;

/** The work of PostgreSQL's checkpointer and autovacuum, which PGlite does not run. */
export class Maintenance {
  private checkpointAtBytes = CHECKPOINT_AFTER_BYTES;
  private reviewAtBytes = 0;

  constructor(private readonly engine: Engine) {}

  runIfDue(): void {
    const { engine } = this;
    if (engine.walBytesWritten < this.reviewAtBytes || engine.inTransaction) return;
    engine.run('SELECT pg_stat_force_next_flush()');
    for (const statement of engine.run(DUE_STATEMENTS)) engine.run(statement);
    if (engine.walBytesWritten >= this.checkpointAtBytes) {
      engine.run('CHECKPOINT');
      this.checkpointAtBytes = engine.walBytesWritten + CHECKPOINT_AFTER_BYTES;
    }
    this.reviewAtBytes = engine.walBytesWritten + REVIEW_AFTER_BYTES;
  }
}
