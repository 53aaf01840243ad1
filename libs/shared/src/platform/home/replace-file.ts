import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { renameOver, syncDirectorySync } from '../disk';

/** Writes atomically and durably, readable only by the owner. */
export function replaceFile(path: string, content: string | Buffer): void {
  writeFileSync(`${path}.new`, content, { mode: 0o600, flush: true });
  renameOver(`${path}.new`, path);
  syncDirectorySync(dirname(path));
}
