import { type Dirent, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isBesideTranscripts } from '@weir/agents/all-clients';
import { storageOf } from '@weir/agents/storage';
import { realPath } from '../arguments/paths';
import { orNothing } from '../failures';

/** The files that a run is imported from. */
export const RUN_FILE_NAME = /(?<!\.meta)\.json$|[/\\]reward\.txt$/i;

/** Something to watch: where it really is, and the path by which an import reaches it. */
export interface WatchedPath {
  path: string;
  real: string;
}

export interface WatchLayout {
  folders: WatchedPath[];
  files: WatchedPath[];
}

/**
 * The roots, and whatever symbolic links beneath them lead to, since no watcher follows links. What cannot be read is
 * left out, for the import to report.
 */
export function layoutOf(roots: string[]): WatchLayout {
  const layout: WatchLayout = { folders: [], files: [] };
  const walked = new Set<string>();

  const walk = ({ path, real }: WatchedPath, links: string[]): void => {
    if (walked.has(real)) return;
    walked.add(real);
    for (const entry of entriesOf(real)) {
      if (isBesideTranscripts(join(path, entry.name), true)) continue;
      if (entry.isSymbolicLink()) links.push(join(path, entry.name));
      else if (entry.isDirectory())
        walk({ path: join(path, entry.name), real: join(real, entry.name) }, links);
    }
  };

  const paths = [...roots];
  for (const [position, path] of paths.entries()) {
    const real = realPath(path);
    if (!real || walked.has(real)) continue;
    if (isFolder(real)) {
      layout.folders.push({ path, real });
      walk({ path, real }, paths);
    } else if (position < roots.length || storageOf(path)) {
      layout.files.push({ path, real });
    }
  }
  return layout;
}

/** Changes when a root appears, goes, or comes to name something else. */
export function identityOf(roots: string[]): string {
  return roots.map((root) => orNothing(() => identify(root))).join('\n');
}

function identify(root: string): string | undefined {
  const stats = statSync(root, { throwIfNoEntry: false });
  return stats && (stats.isDirectory() ? `${stats.dev}:${stats.ino}` : realPath(root));
}

export function entriesOf(folder: string): Dirent[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

function isFolder(path: string): boolean {
  return orNothing(() => statSync(path).isDirectory()) ?? false;
}
