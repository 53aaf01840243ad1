import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from './replace-file';

export const DATABASE = 'database';
export const SAFEGUARDS = 'safeguards';
/** The prefix of the folders into which Weir moves files that it can no longer use. */
export const SET_ASIDE = 'set-aside-';

/**
 * An empty file that says what is under way. A database may be created only during the first start or a rebuild, and
 * nothing is served until the marked work has ended.
 */
type Mark = 'first-start' | 'rebuilding' | 'restoring';

export function hasMark(home: string, mark: Mark): boolean {
  return existsSync(join(home, mark));
}

export function setMark(home: string, mark: Mark, isSet: boolean): void {
  if (isSet) replaceFile(join(home, mark), '');
  else rmSync(join(home, mark), { force: true });
}

export function databasesSetAside(home: string): string[] {
  return readdirSync(home)
    .filter((name) => name.startsWith(SET_ASIDE) && existsSync(join(home, name, DATABASE)))
    .map((name) => join(home, name));
}

export function isNew(home: string): boolean {
  const hasOwnKey = !process.env.WEIR_DATA_KEY && !process.env.WEIR_DATA_KEY_FILE;
  const traces = [DATABASE, SAFEGUARDS, 'last-import', hasOwnKey ? 'data.key' : 'operator.token'];
  return !traces.some((name) => existsSync(join(home, name)));
}

/** Call it with the home's lock, before any key or token is written. */
export function markIfNew(home: string): void {
  if (isNew(home)) setMark(home, 'first-start', true);
}
