import { existsSync, mkdtempSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { SET_ASIDE } from '@weir/shared/platform/home';

/** Moves what Weir can no longer use into a new folder of the home, and gives that. Null if there was nothing. */
export function setAside(home: string, names: string[]): string | null {
  const present = names.filter((name) => existsSync(join(home, name)));
  if (present.length === 0) return null;
  const folder = mkdtempSync(join(home, `${SET_ASIDE}${new Date().toISOString().slice(0, 10)}-`));
  for (const name of present) renameSync(join(home, name), join(folder, name));
  return folder;
}
