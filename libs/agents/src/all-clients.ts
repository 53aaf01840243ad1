// What the clients in the list add up to.
import type { Feature } from './client';
import { CLIENTS } from './clients';
import type { NameIndex } from './name-index';
import type { SideFileLayout } from './side-files';

export const CLIENT_NAMES: readonly string[] = CLIENTS.map(({ name }) => name);
export const CLIENT_SOURCES: readonly string[] = CLIENTS.map(({ source }) => source);
export const HOST_FOLDERS = CLIENTS.flatMap(({ hostFolders }) => hostFolders);

export const FEATURES: Readonly<Record<string, Feature>> = Object.fromEntries(
  CLIENTS.flatMap(({ features }) => Object.entries(features)),
);

export const SIDE_FILE_LAYOUTS: readonly { source: string; layout: SideFileLayout }[] = CLIENTS.flatMap(
  ({ source, sideFiles }) => (sideFiles ? { source, layout: sideFiles } : []),
);

export type ClientNameIndex = NameIndex & { source: string };

export const NAME_INDEXES: readonly ClientNameIndex[] = CLIENTS.flatMap(({ source, nameIndex }) =>
  nameIndex ? { ...nameIndex, source } : [],
);

/** Whether a path is one of the user's own files, which a program that runs a client keeps beside the transcripts. */
export function isBesideTranscripts(path: string, isFolder: boolean): boolean {
  return HOST_FOLDERS.some((folder) => folder.isBesideTranscripts(path, isFolder));
}

/** As in a sentence: "a, b and c". */
export function listed(words: readonly string[], conjunction: 'and' | 'or'): string {
  return [words.slice(0, -1).join(', '), words.at(-1)].filter(Boolean).join(` ${conjunction} `);
}
