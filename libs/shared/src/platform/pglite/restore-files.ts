import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { templateFiles } from './data-directory';

/** PostgreSQL needs these, some only at a checkpoint. Many backup tools drop a folder that is empty. */
const USUALLY_EMPTY = [
  ...['commit_ts', 'dynshmem', 'notify', 'replslot', 'serial', 'snapshots', 'stat', 'stat_tmp', 'tblspc'],
  ...['twophase', 'logical/mappings', 'logical/snapshots', 'wal/archive_status', 'wal/summaries'],
].map((name) => `pg_${name}`);

/** PostgreSQL makes these again. */
const DISPOSABLE = [
  'global/pg_internal.init',
  'base/5/pg_internal.init',
  'pg_logical/replorigin_checkpoint',
  'pg_stat/pgstat.stat',
];
const NEVER_CHANGED = /^[\w.]+\.conf$|(^|\/)PG_VERSION$/;

export function makeEmptyFolders(dataDir: string): void {
  for (const name of USUALLY_EMPTY) {
    const path = join(dataDir, name);
    if (!existsSync(path)) mkdirSync(path, { recursive: true, mode: 0o700 });
  }
}

/** Puts right the files that hold no data, in a database that would not start. */
export function restoreSmallFiles(dataDir: string): void {
  for (const name of DISPOSABLE) rmSync(join(dataDir, name), { force: true });
  for (const { path: name, content } of templateFiles().filter(({ path }) => NEVER_CHANGED.test(path))) {
    const path = join(dataDir, name);
    const found = existsSync(path) ? readFileSync(path) : undefined;
    const isOtherVersion = name.endsWith('PG_VERSION') && /^\d+\n$/.test(String(found));
    if (existsSync(join(path, '..')) && !found?.equals(content) && !isOtherVersion)
      writeFileSync(path, content, { mode: 0o600, flush: true });
  }
}
