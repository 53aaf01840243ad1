import { hash } from 'node:crypto';
import type { FoundFile } from '../sources/found';
import type { Json } from '../../runs/model/commands';
import type { ReadEpisode } from './episode';

/** What a job's own files say about its run. */
export interface JobFacts {
  id?: string;
  /** Names its folder, and not one that is made at the same path later. */
  folderKey: string;
  startedAt?: string;
  endedAt?: string;
  metadata?: Json;
  outcome?: Json;
}

export type Reading = { episode: ReadEpisode; job?: JobFacts } | { waitsFor: string };

/** The files that make one episode. */
export interface EpisodeSource {
  /** A trial's folder, or the first file of a lone trajectory. */
  path: string;
  /** The folder whose class its run takes. */
  folder: string;
  runName: string;
  files: FoundFile[];
  /** Undefined if there turns out to be no episode. Throws `BadFile`. */
  read(): Reading | undefined;
}

/** Changes whenever one of the files does, or one comes or goes. */
export function stampOfSource({ files }: EpisodeSource): string {
  return hash(
    'sha256',
    files
      .map(({ path, stamp }) => `${path}\0${stamp}`)
      .sort()
      .join('\0'),
  ).slice(0, 32);
}
