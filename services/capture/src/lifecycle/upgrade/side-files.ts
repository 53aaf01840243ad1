import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Machine } from '@weir/shared/platform/settings';
import { namesIn } from '../../intake/files/side-files/list-side-files';
import { SideRows } from '../../intake/files/side-files/side-rows';
import type { ReaderContext } from '@weir/agents/reading/dialect';

/** The long outputs that Claude Code still keeps for a session. A stored row does not say where its file was. */
export function sideFilesOf(session: string, machine: Machine, redacts: boolean): ReaderContext['sideFile'] {
  let folders: SideRows[] | undefined;
  return (name) => {
    folders ??= foldersOf(session, machine).map((folder) => new SideRows(folder, redacts));
    return folders.map((folder) => folder.textOf(name)).find((text) => text !== undefined);
  };
}

/** Where a folder cannot be read, the output is not whole, and its call counts as it did. */
function foldersOf(session: string, { transcriptRoots }: Machine): string[] {
  if (basename(session) !== session || session.startsWith('.')) return [];
  return transcriptRoots
    .map((root) => join(root, 'projects'))
    .flatMap((projects) => namesIn(projects).map((project) => join(projects, project, session)))
    .filter((folder) => existsSync(folder));
}
