import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { SideFileLayout } from '@weir/agents/side-files';

/** A workflow's agents lie deepest. */
const MAX_DEPTH = 3;

export interface ListedFile {
  path: string;
  stats: Stats;
}

/** The side files of tool results in a session's folder. */
export function listResults(layout: SideFileLayout, folder: string): ListedFile[] {
  return isFolder(folder)
    ? filesUnder(join(folder, layout.resultsFolder)).filter(isSideFileOf(layout, folder))
    : [];
}

/** What a session's folder holds of its sub-agents. */
export function listAgents(
  layout: SideFileLayout,
  folder: string,
): { notes: ListedFile[]; transcripts: string[] } {
  const files = isFolder(folder) ? filesUnder(join(folder, layout.agentsFolder)) : [];
  return {
    notes: files.filter(isSideFileOf(layout, folder)),
    transcripts: files.flatMap(({ path }) => (layout.folderOf(path) === folder ? path : [])),
  };
}

/** Whether a file lies beneath a session's folder with no link on the way. */
export function isReachedPlainly(path: string, folder: string): boolean {
  for (let above = join(path, '..'); above.length >= folder.length; above = join(above, '..')) {
    if (!isFolder(above)) return false;
  }
  return statsOf(path)?.isFile() ?? false;
}

function isSideFileOf(layout: SideFileLayout, folder: string): (file: ListedFile) => boolean {
  return ({ path }) => layout.folderAbove(path) === folder;
}

/** The client makes no links here, and one could lead to any file. */
function filesUnder(folder: string, depth = 1): ListedFile[] {
  if (depth > MAX_DEPTH || !isFolder(folder)) return [];
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = statsOf(path);
    return stats?.isFile() ? { path, stats } : filesUnder(path, depth + 1);
  });
}

function isFolder(path: string): boolean {
  return statsOf(path)?.isDirectory() ?? false;
}

// The search for transcripts walks the same folders, and reports those that cannot be read.

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
