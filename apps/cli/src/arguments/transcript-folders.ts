import { homedir } from 'node:os';
import { join } from 'node:path';
import { HOST_FOLDERS } from '@weir/agents/all-clients';
import type { ClientFolder } from '@weir/agents/client-folder';
import { CLIENTS } from '@weir/agents/clients';
import { resolveTyped } from './paths';

export interface Sources {
  paths: string[];
  /** They are the clients' own folders, which the user did not name. */
  found: boolean;
}

function usualRoots({ usualPlaces }: ClientFolder): string[] {
  return usualPlaces.map((place) => join(homedir(), place));
}

function rootsInUse(folder: ClientFolder): string[] {
  const moved = folder.movedTo(process.env);
  return moved ? [resolveTyped(moved)] : usualRoots(folder);
}

function hostRoots(): string[] {
  const paths = HOST_FOLDERS.flatMap((folder) => folder.pathsOn(process.platform, homedir(), process.env));
  return paths.map((path) => resolveTyped(path));
}

/** Where the clients write transcripts. The folders need not exist. */
export function transcriptFolders(): string[] {
  const folders = CLIENTS.flatMap(({ folder }) =>
    rootsInUse(folder).flatMap((root) => folder.transcripts.map((name) => join(root, name))),
  );
  return [...folders, ...hostRoots()];
}

/** The clients' own folders. The usual ones count even when overridden, as they may hold older transcripts. */
export function transcriptRoots(): string[] {
  const roots = CLIENTS.flatMap(({ folder }) => [...rootsInUse(folder), ...usualRoots(folder)]);
  return [...new Set([...roots, ...hostRoots()])];
}
