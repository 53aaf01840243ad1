import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { JsonObject } from '@weir/agents/json';
import { isWithin } from '@weir/shared/contracts/paths';
import { lookupKey } from '@weir/shared/platform/sealing';
import type { FoundFile } from '../sources/found';
import { episodeOf } from './episode';
import { BadFile, readJson } from './json-file';
import { continuationNumber, referencesOf } from './references';
import type { Reading, EpisodeSource } from './source';
import { Thread } from './thread';
import { isTrajectory, mayBeTrajectory } from './trajectory';

/** For each reference in a trajectory, the keys of the paths it may mean. Null for any other JSON file. */
export type Links = string[][] | null;

export interface LinkedFile extends FoundFile {
  links: Links;
  /** False for a file that was looked at only because it lies beside one that is to be imported. */
  isWanted: boolean;
}

/** Undefined if the file cannot be opened now. */
export function readLinks(path: string): Links | undefined {
  let mayBeOne = false;
  let value: unknown = {};
  try {
    if (!(mayBeOne = mayBeTrajectory(path))) return null;
    ({ value } = readJson(path));
    if (!isTrajectory(value)) return null;
  } catch (error) {
    // A broken trajectory is rejected when its turn comes, and its continuation waits with it.
    if (!(error instanceof BadFile)) throw error;
    if (!mayBeOne) return undefined;
  }
  return referencesOf(path, value as JsonObject).map(({ paths }) =>
    paths.filter((target) => isWithin(dirname(path), target)).map(lookupKey),
  );
}

/** One source for each trajectory that no other leads to, if it leads to a file that is wanted. */
export function loneSources(files: LinkedFile[]): EpisodeSource[] {
  const byKey = new Map(files.map((file) => [lookupKey(file.path), file]));
  const targetsOf = ({ links }: LinkedFile): LinkedFile[] =>
    (links ?? []).flatMap((keys) => keys.map((key) => byKey.get(key)).find(Boolean) ?? []);
  const trajectories = files
    .filter(({ links, isNamed }) => links !== null || isNamed)
    .sort((one, other) => (one.path < other.path ? -1 : 1));
  const referred = new Set(trajectories.flatMap(targetsOf));
  const reached = new Set<LinkedFile>();
  const sources: EpisodeSource[] = [];

  // Of the files that are referred to, only those in a ring are still unreached when their turn comes.
  for (const head of [...trajectories.filter((file) => !referred.has(file)), ...trajectories]) {
    if (reached.has(head)) continue;
    const joined = new Set([head]);
    for (const file of joined) {
      reached.add(file);
      for (const target of targetsOf(file)) joined.add(target);
    }
    if (![...joined].some(({ isWanted }) => isWanted)) continue;
    const { path } = head;
    const runName = basename(path).replace(/\.json$/i, '');
    sources.push({ path, folder: dirname(path), runName, files: [...joined], read: () => readLone(path) });
  }
  return sources;
}

function readLone(path: string): Reading {
  const folder = dirname(path);
  const thread = new Thread(folder);
  thread.follow(path, false);
  if (continuationNumber(path) > 0)
    thread.warnings.push({ file: path, reason: 'The trajectory that it continues is missing.' });
  const { session_id, trajectory_id, agent } = thread.documents[0]!.trajectory.value;
  const identity = ['file', session_id, trajectory_id, agent];
  const { mtimeMs, ino, birthtimeMs } = statSync(path);
  const episode = episodeOf(thread, { path, folder, identity, modifiedMs: mtimeMs, isFinal: false });
  return { episode: { ...episode, file: [path, `${ino}:${birthtimeMs}`].map(lookupKey) } };
}
