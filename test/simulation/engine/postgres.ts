import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { PGlite } from '@electric-sql/pglite';
import pg from 'pg';
import { dist } from '../../../tools/run/paths';

const SETTINGS = [
  'synchronous_commit = off',
  // Rows then come in the order of an index, whatever earlier seeds have left in the files.
  'enable_seqscan = off',
  'enable_bitmapscan = off',
  'plan_cache_mode = force_generic_plan',
];
const SEEDS_BETWEEN_TRUNCATIONS = 50;
/** Authentication succeeded, and ready for a query. */
const GREETING = Buffer.from('520000000800000000' + '5a0000000549', 'hex');

/** One PostgreSQL in this process, with Weir's schema, behind the real driver. It answers without any waiting. */
export class Postgres {
  private readonly statements = new Map<string, string>();
  private session = { role: 'none', workspaceId: '' };
  private seeds = 0;

  private constructor(
    readonly client: pg.Client,
    private readonly tables: string[],
  ) {}

  static async start(): Promise<Postgres> {
    const home = mkdtempSync(join(tmpdir(), 'weir-simulation-'));
    process.once('exit', () => rmSync(home, { recursive: true, force: true }));
    execFileSync(process.execPath, [join(dist, 'weir.js'), 'migrate'], {
      env: { HOME: home, WEIR_HOME: home },
    });
    const engine = await PGlite.create({ dataDir: join(home, 'database') });
    pg.defaults.parseInt8 = true;
    const client = new pg.Client({ stream: () => socketTo(engine), user: 'postgres', ssl: false });
    await client.connect();
    await client.query(SETTINGS.map((setting) => `SET ${setting}`).join(';'));
    const { rows } = await client.query<{ name: string }>(
      "SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname !~ '^(pg_|information_|public)'",
    );
    return new Postgres(
      client,
      rows.map(({ name }) => name),
    );
  }

  /** Leaves the schema with no rows. */
  async empty(): Promise<void> {
    await this.client.query('ROLLBACK');
    await this.become('none', '');
    if (++this.seeds % SEEDS_BETWEEN_TRUNCATIONS === 0) {
      await this.client.query(`TRUNCATE ${this.tables.join()}`);
      await this.client.query('CHECKPOINT');
    } else {
      const deletions = this.tables.map((table, at) => `gone${at} AS (DELETE FROM ${table})`);
      await this.query(`WITH ${deletions.join()} SELECT`);
    }
  }

  /** Not inside a transaction, whose rollback would undo it. */
  async become(role: string, workspaceId: string): Promise<void> {
    if (role === this.session.role && workspaceId === this.session.workspaceId) return;
    this.session = { role, workspaceId };
    const sql = "SELECT FROM set_config('role', $1, false) AS role, set_config('weir.workspace', $2, false)";
    await this.query(sql, [role, workspaceId]);
  }

  /** Planning would take most of the time, so each role prepares a statement once. */
  async query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    const key = this.session.role + text;
    if (!this.statements.has(key)) this.statements.set(key, `statement ${this.statements.size}`);
    return (await this.client.query({ name: this.statements.get(key), text, values })).rows;
  }
}

function socketTo(engine: PGlite): Duplex {
  const socket = new Duplex({
    read() {},
    writev(writes, done) {
      const request = Buffer.concat(writes.map(({ chunk }) => chunk));
      const reply: Buffer[] = [];
      const onRawData = (bytes: Uint8Array): void => void reply.push(Buffer.from(bytes));
      // Only the start-up message begins with its length.
      if (request[0] === 0) reply.push(GREETING);
      else void engine.execProtocolRawStream(request, { syncToFs: false, onRawData });
      queueMicrotask(() => socket.push(Buffer.concat(reply)));
      done();
    },
  });
  return Object.assign(socket, {
    setNoDelay() {},
    connect: () => queueMicrotask(() => socket.emit('connect')),
  });
}
