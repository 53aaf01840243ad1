import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Machine } from '@weir/shared/platform/settings';

// An empty file's time, which can be read before the database is open. It is only a hint.

function pathOf({ weirHome }: Machine): string {
  return join(weirHome, 'last-import');
}

export function lastImportMs(machine: Machine): number {
  return statSync(pathOf(machine), { throwIfNoEntry: false })?.mtimeMs ?? -Infinity;
}

export function noteImport(machine: Machine): Promise<void> {
  return writeFile(pathOf(machine), '', { mode: 0o600 }).catch(() => undefined);
}
