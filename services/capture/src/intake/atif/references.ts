import { basename, dirname, join } from 'node:path';
import { asList, asObject, asText, isObject, type JsonObject } from '@weir/agents/json';

const NUMBERED = /^(.*?)(?:\.cont-(\d+))?\.json$/i;
/** An absolute path or a URL, which meant something only where the agent ran. */
const ELSEWHERE = /^(\/|[a-z][\w+.-]*:\/)/i;

export interface Reference {
  /** As the trajectory has it. A continuation that is known only by its file's name has none. */
  written?: string;
  /** The first that exists is the one. */
  paths: string[];
}

/** N for `….cont-N.json`, and otherwise 0. */
export function continuationNumber(file: string): number {
  return Number(NUMBERED.exec(basename(file))?.[2] ?? 0);
}

export function fileReference(file: string, written: string): Reference {
  const slashed = written.replaceAll('\\', '/');
  const name = ELSEWHERE.test(slashed) ? basename(slashed) : slashed;
  // Files gathered into one folder get a prefix, which the references in them lack.
  const prefix = /^(.+)trajectory\b/.exec(basename(file))?.[1];
  const names = prefix && !name.includes('/') ? [prefix + name, name] : [name];
  return { written, paths: names.map((one) => join(dirname(file), one)) };
}

export function continuationOf(file: string, trajectory: JsonObject): Reference {
  const stem = NUMBERED.exec(basename(file))?.[1];
  const number = continuationNumber(file) + 1;
  const next = stem === undefined ? [] : [join(dirname(file), `${stem}.cont-${number}.json`)];
  const written = asText(trajectory.continued_trajectory_ref);
  if (!written) return { paths: next };
  const { paths } = fileReference(file, written);
  return { written, paths: continuationNumber(written) === number ? [...next, ...paths] : paths };
}

/** The sub-agents that a step handed work to. */
export function delegationsOf(step: unknown): { id?: string; path?: string }[] {
  return asList(asObject(asObject(step)?.observation)?.results)
    .flatMap((result) => asObject(result)?.subagent_trajectory_ref ?? [])
    .filter(isObject)
    .map((ref) => ({ id: asText(ref.trajectory_id), path: asText(ref.trajectory_path) }));
}

/** Every file that a trajectory points to. */
export function referencesOf(file: string, trajectory: JsonObject): Reference[] {
  const references = [continuationOf(file, trajectory)];
  const documents = [trajectory];
  for (const { steps, subagent_trajectories } of documents) {
    for (const { path } of asList(steps).flatMap(delegationsOf))
      if (path) references.push(fileReference(file, path));
    for (const child of asList(subagent_trajectories)) if (isObject(child)) documents.push(child);
  }
  return references;
}
