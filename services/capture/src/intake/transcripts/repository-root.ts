import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { LRUCache } from 'lru-cache';

const roots = new LRUCache<string, { root?: string }>({ max: 1000, ttl: 60_000 });

/** The top of the git checkout that holds a directory of this machine. */
export function repositoryRoot(directory: string): string | undefined {
  if (!roots.has(directory)) roots.set(directory, { root: lookUp(directory) });
  return roots.get(directory)?.root;
}

function lookUp(directory: string): string | undefined {
  if (!isAbsolute(directory) || !existsSync(directory)) return undefined;
  for (let at = directory; ; at = dirname(at)) {
    if (existsSync(join(at, '.git'))) return at;
    if (at === dirname(at)) return undefined;
  }
}
