import { closeSync, fsyncSync, openSync, renameSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';

// Node's fsync is F_FULLFSYNC on macOS, so it reaches the disk there too.

/** Windows can sync only what is open for writing, which a directory never is. NTFS journals names itself. */
export const SYNCS_DIRECTORIES = process.platform !== 'win32';

/** From file systems that have no way to sync a directory, such as some network drives. */
const CANNOT_SYNC = ['EINVAL', 'ENOTSUP'];
/** Windows' errors for a file that a reader or a virus scanner has open. */
const IN_USE = process.platform === 'win32' ? ['EPERM', 'EACCES', 'EBUSY'] : [];
const IN_USE_TRIES = 100;
const IN_USE_PAUSE_MS = 20;

/** Makes a file's bytes, or a directory's list of names, durable. */
export async function syncPath(path: string): Promise<void> {
  if (!SYNCS_DIRECTORIES && (await stat(path)).isDirectory()) return;
  const handle = await open(path, SYNCS_DIRECTORIES ? 'r' : 'r+');
  try {
    await handle.sync();
  } catch (error) {
    if (!hasCode(error, CANNOT_SYNC) || !(await handle.stat()).isDirectory()) throw error;
  } finally {
    await handle.close();
  }
}

export function syncDirectorySync(path: string): void {
  if (!SYNCS_DIRECTORIES) return;
  const directory = openSync(path, 'r');
  try {
    fsyncSync(directory);
  } catch (error) {
    if (!hasCode(error, CANNOT_SYNC)) throw error;
  } finally {
    closeSync(directory);
  }
}

export function renameOver(from: string, to: string): void {
  whenNotInUse(() => renameSync(from, to));
}

/** Retries while Windows refuses to replace a file that is open, or to open one that is being deleted. */
export function whenNotInUse<T>(work: () => T): T {
  for (let tries = 1; ; tries++) {
    try {
      return work();
    } catch (error) {
      if (tries === IN_USE_TRIES || !hasCode(error, IN_USE)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, IN_USE_PAUSE_MS);
    }
  }
}

function hasCode(error: unknown, codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? '');
}
