import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Extension, messages, PGlite, protocol } from '@electric-sql/pglite';
import type { Problem } from '../../contracts/problems';
import {
  abandonFiles,
  type EmscriptenFiles,
  type FileListener,
  guardFiles,
  makeFilesDurable,
} from './durable-files';
import { explainFailure } from './failure';
import { describeFileDamage, PageGuard } from './page-guard';

const SETTINGS = {
  fsync: 'on',
  // Emscripten's fdatasync does nothing, and has no hook.
  wal_sync_method: 'fsync',
  wal_level: 'minimal',
  max_wal_senders: 0,
  wal_init_zero: 'off',
  wal_recycle: 'off',
  wal_buffers: '2MB',
  shared_buffers: '16MB',
  max_connections: 4,
  maintenance_work_mem: '16MB',
  log_min_messages: 'fatal',
  log_min_error_statement: 'panic',
  log_startup_progress_interval: 0,
};
const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
  ...Object.entries(SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
];

/** Every call that PGlite's query loop makes into WebAssembly. */
const LOOP_CALLS = [
  '_PostgresMainLoopOnce',
  '_PostgresMainLongJmp',
  '_PostgresSendReadyForQueryIfNecessary',
  '_pgl_pq_flush',
  'stackRestore',
] as const;
type Loop = Record<(typeof LOOP_CALLS)[number], (...args: unknown[]) => unknown>;
type EmscriptenModule = EmscriptenFiles & { _clear_setitimer?(): void };

/** The exit status with which PGlite leaves a statement that raised an ordinary SQL error. */
const SQL_ERROR_STATUS = 100;

const FIRST_USER_OID = 16384;
/** The files of the segments table. Its values are sealed, which reveals damage without page sums. */
const SEALED_FILES = `SELECT pg_relation_filepath(unnest(ARRAY[oid, reltoastrelid])) FROM pg_class
  WHERE oid = to_regclass('capture.segments')`;

/** One PostgreSQL backend in WebAssembly. After a fault it runs no more code, and only reports the fault. */
export class Engine {
  walBytesWritten = 0;
  /** There is one session, so two clients at once would share a transaction. */
  hasClient = false;
  failure?: Problem;
  private database!: PGlite;
  private pages!: PageGuard;
  private module?: EmscriptenModule;
  private lastLogLine?: string;
  private closed = false;

  private constructor(private readonly dataDir: string) {}

  static async start(dataDir: string): Promise<Engine> {
    const engine = new Engine(resolve(dataDir));
    try {
      await engine.boot();
    } catch (error) {
      const failure = engine.fail(error);
      await engine.close();
      throw failure;
    }
    return engine;
  }

  get inTransaction(): boolean {
    return !this.failure && this.database.isInTransaction();
  }

  /** Runs wire-protocol messages at once, so nothing comes between them, and returns the reply. */
  exchange(requests: Uint8Array[]): Buffer {
    const reply: Buffer[] = [];
    const onRawData = (bytes: Uint8Array): void => void reply.push(Buffer.from(bytes));
    for (const request of requests) {
      if (this.failure) break;
      this.database
        .execProtocolRawStream(request, { syncToFs: false, onRawData })
        .catch((error: unknown) => this.fail(error));
    }
    if (this.failure) throw this.failure;
    return Buffer.concat(reply);
  }

  /** Runs SQL, and returns the first column of its rows. */
  run(sql: string): string[] {
    const values: string[] = [];
    new protocol.Parser().parse(this.exchange([protocol.serialize.query(sql)]), (message) => {
      if (message instanceof messages.DatabaseError) throw message;
      if (message instanceof messages.DataRowMessage) values.push(message.fields[0] ?? '');
    });
    return values;
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    const sealed = this.sealedFiles();
    const wasRunning = !this.failure;
    this.fail(new Error('it has been closed'));
    if (wasRunning) {
      await this.database.close();
      this.saveSums(sealed);
    } else if (this.module) {
      // PostgreSQL's pending timer would keep the process alive.
      this.module._clear_setitimer?.();
      abandonFiles(this.module);
    }
  }

  private async boot(): Promise<void> {
    // This file locks nothing here, and PostgreSQL refuses to start if a crash has left it empty.
    rmSync(join(this.dataDir, 'postmaster.pid'), { force: true });
    this.pages = new PageGuard(this.dataDir);
    const fatal = this.pages.damaged.find(({ path }) => !(fileNumberOf(path) >= FIRST_USER_OID));
    if (fatal) throw new Error(describeFileDamage(fatal));
    const durability: Extension = {
      name: 'durability',
      setup: (_database, options: { preRun: unknown[] }) =>
        Promise.resolve({
          emscriptenOpts: {
            ...options,
            preRun: [...options.preRun, (module: EmscriptenModule) => this.adopt(module)],
          },
        }),
    };
    this.database = await PGlite.create({
      dataDir: this.dataDir,
      startParams: START_PARAMS,
      extensions: { durability },
      onStderr: (line) => {
        this.lastLogLine ??= /(?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
        return false;
      },
    });
    this.guard(this.database.Module as unknown as Loop);
    if (this.pages.damaged.length > 0) this.rebuildIndexes();
  }

  /** Rebuilds damaged indexes, and throws at other damage. A file that nothing owns was an index, since rebuilt. */
  private rebuildIndexes(): void {
    for (const damage of this.pages.damaged) {
      const [statement] = this.run(
        `SELECT CASE relkind WHEN 'i' THEN format('REINDEX INDEX %s', oid::regclass) END
         FROM pg_class WHERE oid = pg_filenode_relation(0, ${fileNumberOf(damage.path)})`,
      );
      if (statement === '') throw new Error(describeFileDamage(damage));
      if (statement) this.run(statement);
    }
    this.pages.markRepaired();
  }

  private sealedFiles(): string[] {
    try {
      if (this.inTransaction) this.run('ROLLBACK');
      return this.run(SEALED_FILES);
    } catch {
      return [];
    }
  }

  private saveSums([rows, values]: string[]): void {
    try {
      this.pages.save({ rows, values });
    } catch {
      // For example on a full disk. The next opening is then treated like one after a crash.
    }
  }

  private adopt(module: EmscriptenModule): void {
    this.module = module;
    const listener: FileListener = {
      wroteLog: (bytes) => (this.walBytesWritten += bytes),
      halt: (error) => {
        // Without a `code`, which Emscripten would turn into an errno and carry on.
        throw new Error(this.fail(error).message);
      },
    };
    makeFilesDurable(module, listener);
    guardFiles(module, this.pages, listener);
  }

  /** PGlite's query loop swallows a crash, and would call the dead backend for ever. */
  private guard(loop: Loop): void {
    for (const name of LOOP_CALLS) {
      const call = loop[name];
      loop[name] = (...args) => {
        if (this.failure && !this.closed) throw this.failure;
        try {
          return call(...args);
        } catch (error) {
          if ((error as { status?: unknown }).status !== SQL_ERROR_STATUS) this.fail(error);
          throw error;
        }
      };
    }
  }

  private fail(error: unknown): Problem {
    return (this.failure ??= explainFailure(this.dataDir, error, this.lastLogLine));
  }
}

/** NaN for a file that is no table's or index's. */
function fileNumberOf(path: string): number {
  return Number(/^base\/\d+\/(\d+)/.exec(path)?.[1]);
}
