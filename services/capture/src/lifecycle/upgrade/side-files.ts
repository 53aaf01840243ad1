import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Client } from '@weir/agents/client';
import type { ClientFolder } from '@weir/agents/client-folder';
import type { Machine } from '@weir/shared/platform/settings';
import { namesIn } from '../../intake/transcripts/list-side-files';
import { SideRows } from '../../intake/transcripts/side-rows';
import type { ReaderContext } from '@weir/agents/reading/reader';

/** The long outputs that a client still keeps for a session. A stored row does not say where its file was. */
export function sideFilesOf(
  { folder, sideFiles }: Client,
  session: string,
  machine: Machine,
  redacts: boolean,
): ReaderContext['sideFile'] {
  if (!sideFiles) return undefined;
  let folders: SideRows[] | undefined;
  return (name) => {
    folders ??= foldersOf(session, machine, folder).map((path) => new SideRows(sideFiles, path, redacts));
    return folders.map((rows) => rows.textOf(name)).find((text) => text !== undefined);
  };
}

/** If a folder cannot be read, the output stays incomplete, and its call is judged as before. */
function foldersOf(session: string, { transcriptRoots }: Machine, { transcripts }: ClientFolder): string[] {
  if (basename(session) !== session || session.startsWith('.')) return [];
  return transcriptRoots
    .flatMap((root) => transcripts.map((name) => join(root, name)))
    .flatMap((projects) => namesIn(projects).map((project) => join(projects, project, session)))
    .filter((folder) => existsSync(folder));
}
