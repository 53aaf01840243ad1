import { asList, asObject, asText, isObject, type JsonObject } from '@weir/agents/json';
import { elementsOf } from '../../rows/lines/member-bytes';
import type { Json } from '../../runs/model/commands';
import { BadFile, readJson, unlessBad, withFile } from './json-file';

const SNIFFED_BYTES = 512 * 1024;
const VERSION_MEMBER = /"schema_version"\s*:\s*"\s*ATIF/i;
const MAX_NESTING = 64;

/** One ATIF document. */
export interface Trajectory {
  file: string;
  value: JsonObject;
  /** Every member but its steps and embedded trajectories. */
  header: Json;
  steps: { value: JsonObject; json: Json }[];
  embedded: Trajectory[];
}

export function isTrajectory(value: unknown): value is JsonObject {
  return /^\s*ATIF/i.test(asText(asObject(value)?.schema_version) ?? '');
}

/** A look at both ends of a file, since a writer that sorts its keys puts the version late. */
export function mayBeTrajectory(path: string): boolean {
  return withFile(path, (file) => {
    const starts = file.stats.size > SNIFFED_BYTES ? [0, file.stats.size - SNIFFED_BYTES] : [0];
    // Without NULs UTF-16 is recognised too, so that it is refused and not passed over.
    return starts.some((start) =>
      VERSION_MEMBER.test(file.read(start, SNIFFED_BYTES).toString('latin1').replaceAll('\0', '')),
    );
  });
}

/** Tells a trajectory, even a broken one, from JSON Lines that quote one, such as Weir's own rows. */
export function isOneTrajectory(path: string): boolean {
  if (!unlessBad(() => mayBeTrajectory(path))) return false;
  const start = unlessBad(() => withFile(path, (file) => file.read(0, SNIFFED_BYTES).toString())) ?? '';
  try {
    return isTrajectory(JSON.parse(start.trimStart().split('\n', 1)[0]!));
  } catch {
    return true;
  }
}

export function readTrajectory(path: string): Trajectory {
  const { value, json } = readJson(path);
  if (isTrajectory(value)) return trajectoryOf(path, value, json);
  const reason =
    'The file is not an ATIF trajectory, which is one object with a "schema_version" of "ATIF-v1.x".';
  throw new BadFile(path, reason);
}

function trajectoryOf(file: string, value: unknown, json: Json, depth = 0): Trajectory {
  const bad = (fault: string): BadFile =>
    new BadFile(file, `${depth === 0 ? 'The' : 'An embedded'} trajectory is not valid ATIF: ${fault}.`);
  if (!isObject(value)) throw bad('it is not an object');
  if (depth > MAX_NESTING) throw bad(`it is nested more than ${MAX_NESTING} deep`);
  if (depth === 0 && !/^\s*ATIF-v?1(?!\d)/i.test(String(value.schema_version)))
    throw new BadFile(file, 'Weir reads ATIF-v1.x, and this trajectory has another version. Update Weir.');
  const { steps, subagent_trajectories: embedded, continued_trajectory_ref: continuation } = value;
  if (!Array.isArray(steps)) throw bad('"steps" must be an array');
  if (!Array.isArray(embedded ?? [])) throw bad('"subagent_trajectories" must be an array');
  if (typeof (continuation ?? '') !== 'string') throw bad('"continued_trajectory_ref" must be a path');

  const members = elementsOf(json);
  const lists = new Map<string, Json[]>();
  const header: string[] = [];
  for (let at = 0; at < members.length; at += 2) {
    const name = JSON.parse(members[at]!.toString()) as string;
    const member = members[at + 1]!;
    if (lists.has(name)) throw bad(`it has "${name}" twice`);
    if (name === 'steps' || name === 'subagent_trajectories') lists.set(name, elementsOf(member));
    else header.push(`${members[at]!.toString()}:${member.toString()}`);
  }
  return {
    file,
    value,
    header: Buffer.from(`{${header.join(',')}}`),
    steps: steps.map((step: unknown, at) => {
      if (!isObject(step)) throw bad(`step ${at + 1} is not an object`);
      return { value: step, json: lists.get('steps')![at]! };
    }),
    embedded: asList(embedded).map((child, at) =>
      trajectoryOf(file, child, lists.get('subagent_trajectories')![at]!, depth + 1),
    ),
  };
}
