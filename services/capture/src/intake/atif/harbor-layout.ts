import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { asObject } from '@weir/agents/json';
import { readJson, unlessBad } from './json-file';
import { mayBeTrajectory } from './trajectory';

/** The folders of a trial that are filled from inside its container. */
export const TRIAL_FOLDERS = new Set(['agent', 'user-agent', 'verifier', 'artifacts', 'steps', 'attempts']);
export const REWARD_FILES = ['verifier/reward.json', 'verifier/reward.txt'];

/** Some Harbors keep each try at a trial in a folder like this, laid out as a trial is. */
export const ATTEMPT = /^attempts\/(\d+)\//;

const MAX_SNIFFED_RESULT_BYTES = 16 * 1024 * 1024;

/** `has` says whether the folder has an entry of that name, so that most folders cost no system call. */
export function isTrial(
  folder: string,
  has = (name: string): boolean => existsSync(join(folder, name)),
): boolean {
  if (has('agent') || has('steps') || has('attempts')) {
    if (has('trial.log') || REWARD_FILES.some((file) => existsSync(join(folder, file)))) return true;
    if (has('config.json') && namesTrial(join(folder, 'config.json'))) return true;
  }
  if (has('result.json') && namesTrial(join(folder, 'result.json'))) return true;
  if (has('attempts') && isTrial(join(folder, 'attempts', '000'))) return true;
  return has('agent') && unlessBad(() => mayBeTrajectory(join(folder, 'agent', 'trajectory.json'))) === true;
}

/** The outermost trial that `path` is a part of. */
export function trialAround(path: string): string | undefined {
  let trial: string | undefined;
  for (let inner = path; inner !== dirname(inner); inner = dirname(inner)) {
    const isPart = TRIAL_FOLDERS.has(basename(inner)) || (inner === path && /\.json$/i.test(path));
    if (isPart && isTrial(dirname(inner))) trial = dirname(inner);
  }
  return trial;
}

function namesTrial(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_SNIFFED_RESULT_BYTES) return false;
  return typeof asObject(unlessBad(() => readJson(file).value))?.trial_name === 'string';
}
