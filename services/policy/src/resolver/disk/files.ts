import {
  closeSync,
  constants,
  type Dirent,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  type Stats,
  statSync,
} from 'node:fs';

export const READ_LIMIT_BYTES = 64 * 1024;

const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP']);
const MAY_BE_MISSING = { throwIfNoEntry: false } as const;

export function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? String(error);
}

/** Undefined if nothing is there. Throws on any other failure. */
export function statsAt(path: string, stat: typeof lstatSync = lstatSync): Stats | undefined {
  if (path.includes('\0')) return undefined;
  try {
    return stat(path, MAY_BE_MISSING);
  } catch (error) {
    if (ABSENT.has(errorCode(error))) return undefined;
    throw error;
  }
}

/** The start of a regular file, or undefined if there is none. Throws if it cannot be read. */
export function readStart(path: string): Buffer | undefined {
  if (!statsAt(path, statSync)?.isFile()) return undefined;
  // Non-blocking, in case a pipe has taken the file's place since.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const buffer = Buffer.allocUnsafe(READ_LIMIT_BYTES);
    return buffer.subarray(0, readSync(file, buffer));
  } finally {
    closeSync(file);
  }
}

/** Undefined if the directory cannot be listed. */
export function entriesIn(directory: string): Dirent[] | undefined {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return undefined;
  }
}
