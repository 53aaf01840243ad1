import { open } from 'node:fs/promises';

/** Makes a file's bytes, or a directory's list of names, durable. */
export async function syncPath(path: string): Promise<void> {
  // Windows syncs only what is open for writing, and a directory never is.
  if (process.platform === 'win32') return;
  const handle = await open(path, 'r');
  await handle.sync().finally(() => handle.close());
}
