import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { PoolConfig } from 'pg';
import { codeOf, Problem } from '../../contracts/problems';
import { createDataDirectory, type Template } from './data-directory';
import { Engine } from './engine';
import { EngineSupervisor } from './engine-supervisor';
import { EngineSocket } from './engine-socket';
import { explainFailure } from './failure';
import { makeEmptyFolders, restoreSmallFiles } from './restore-files';

export interface EmbeddedPostgres {
  /** For one `pg` pool at a time, or TypeORM's `extra`. */
  readonly driverOptions: PoolConfig;
  /** Checkpoints and vacuums when it is due. Call it after writes; inside a transaction it does nothing. */
  maintain(): Promise<void>;
  close(): Promise<void>;
}

/** Opens PostgreSQL in this process, creating it if needed. The caller must keep other processes out. */
export async function openEmbeddedPostgres(
  dataDir: string,
  template: Template = 'empty',
): Promise<EmbeddedPostgres> {
  // V8's optimising compiler needs hundreds of megabytes for PostgreSQL, and gains little here.
  // The first flag implies the others, but Node 24 works that out only as it starts.
  setFlagsFromString('--liftoff-only --no-wasm-tier-up --no-wasm-dynamic-tiering');
  const engine = await start(dataDir, template).catch((error: unknown) => {
    throw error instanceof Problem ? error : explainFailure(dataDir, error);
  });
  const supervisor = new EngineSupervisor(engine, dataDir);
  return {
    driverOptions: {
      stream: () => new EngineSocket(supervisor),
      max: 1,
      idleTimeoutMillis: 0,
      // Stated, so that the user's PG* variables have no say.
      user: 'postgres',
      ssl: false,
      sslnegotiation: 'postgres',
    },
    maintain: () => Promise.resolve().then(() => supervisor.maintain()),
    close: () => supervisor.close(),
  };
}

export function hasDatabase(dataDir: string): boolean {
  return existsSync(join(dataDir, 'PG_VERSION')) || (existsSync(dataDir) && readdirSync(dataDir).length > 0);
}

async function start(dataDir: string, template: Template): Promise<Engine> {
  if (!hasDatabase(dataDir)) await createDataDirectory(dataDir, template);
  makeEmptyFolders(dataDir);
  // Without this file PGlite would make a new database over the old one.
  const hasVersion = (): boolean => existsSync(join(dataDir, 'PG_VERSION'));
  try {
    if (hasVersion()) return await Engine.start(dataDir);
  } catch (error) {
    if (codeOf(error) !== 'database-damaged') throw error;
  }
  restoreSmallFiles(dataDir);
  if (!hasVersion()) throw new Error('PG_VERSION is missing');
  return Engine.start(dataDir);
}
