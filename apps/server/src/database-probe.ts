import { withTimeout } from '@weir/shared/platform/tasks';
import { PROBE_PATIENCE_MS } from '@weir/shared/platform/http';
import pg from 'pg';

/** On a connection of its own: a pool that is merely busy must not take a replica out of service. */
export class DatabaseProbe {
  private readonly pool: pg.Pool;

  constructor(connectionString: string) {
    this.pool = new pg.Pool({
      connectionString,
      max: 1,
      connectionTimeoutMillis: PROBE_PATIENCE_MS,
      // A connection that has hung is dropped, and the next probe makes another.
      query_timeout: PROBE_PATIENCE_MS,
    });
    this.pool.on('error', () => undefined);
  }

  async ask(): Promise<void> {
    await this.pool.query('SELECT 1');
  }

  close(): Promise<void> {
    return withTimeout(PROBE_PATIENCE_MS, this.pool.end()).catch(() => undefined);
  }
}
