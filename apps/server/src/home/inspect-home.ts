import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasMark, isNew } from '@weir/shared/platform/home';
import { readHome } from './open-home';

/** Reads the keys and the safeguards, with no lock and no database. Gives the files of those that do not open. */
export function inspectHome(home: string): string[] {
  if (isNew(home) || hasMark(home, 'first-start')) return [];
  const { folder, lacking } = readHome(home).safeguards;
  return existsSync(folder) ? lacking.map((part) => join(folder, part)) : [folder];
}
