import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { renameOver, syncDirectorySync } from '../disk';

/** For its owner only, whole or not at all, and on the disk when it returns. */
export function replaceFile(path: string, content: string | Buffer): void {
  writeFileSync(`${path}.new`, content, { mode: 0o600, flush: true });
  renameOver(`${path}.new`, path);
  syncDirectorySync(dirname(path));
}
