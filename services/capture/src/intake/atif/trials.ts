import { statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { asList, asObject, asText, isObject, type JsonObject } from '@weir/agents/json';
import type { FoundTrial } from '../sources/found';
import { IDLE_MS, msSinceChange } from '../sources/open-file';
import { memberBytes } from '../../rows/lines/member-bytes';
import { isoTime } from '@weir/agents/iso-time';
import type { Json } from '../../runs/model/commands';
import { objectOf } from '../../runs/model/run-rows';
import { episodeOf } from './episode';
import { ATTEMPT, REWARD_FILES } from './harbor-layout';
import { BadFile, readJson, unlessBad } from './json-file';
import { continuationNumber } from './references';
import { mainReward, rewardsInFile, rewardsInResult } from './rewards';
import type { JobFacts, Reading, EpisodeSource } from './source';
import { Thread } from './thread';
import { isTrajectory, mayBeTrajectory } from './trajectory';

const MAIN_TRAJECTORY = /^(attempts\/\d+\/)?(steps\/[^/]+\/)?(agent\/)?trajectory(\.cont-\d+)?\.json$/;
const MAX_JOB_DETAIL_BYTES = 16 * 1024 * 1024;
const OUTSIDE = 'The file is a link to a place outside its job folder. Copy it into the trial.';

interface ObjectFile {
  value: JsonObject;
  json: Json;
}

/** Each Harbor trial is an episode, in the run of the folder above it. */
export function trialSources(trials: FoundTrial[]): EpisodeSource[] {
  const jobs = new Map<string, JobFacts>();
  return trials.map((trial) => {
    const folder = dirname(trial.folder);
    const job = (): JobFacts => jobs.get(folder) ?? jobs.set(folder, readJob(folder)).get(folder)!;
    const read = (): Reading | undefined => readTrial(trial, job());
    return { path: trial.folder, folder, runName: basename(folder), files: trial.files, read };
  });
}

function readJob(folder: string): JobFacts {
  const [result, config] = ['result.json', 'config.json'].map((name) =>
    unlessBad(() => readObject(join(folder, name))),
  );
  const bounded = (json?: Json): Json | undefined =>
    json && json.length <= MAX_JOB_DETAIL_BYTES ? json : undefined;
  // The folder above a single trial can be any folder, and its files are then none of Weir's business.
  const isJobConfig = config && ['job_name', 'jobs_dir', 'agents'].some((name) => name in config.value);
  const stats = result?.value.finished_at ? bounded(memberBytes(result.json, 'stats')) : undefined;
  const { ino, birthtimeMs } = statSync(folder);
  return {
    folderKey: `${ino}:${birthtimeMs}:${folder}`,
    id: asText(result?.value.id),
    startedAt: isoTime(result?.value.started_at) ?? undefined,
    endedAt: isoTime(result?.value.finished_at) ?? undefined,
    metadata: objectOf(
      { format: 'atif', job: result?.value.id },
      { config: isJobConfig ? bounded(config.json) : undefined },
    ),
    outcome: stats && objectOf({}, { stats: withoutTrialNames(stats) }),
  };
}

/** Harbor lists the trials by reward and by exception, and one of them may be more private than its job. */
function withoutTrialNames(stats: Json): Json {
  const kept: unknown = JSON.parse(stats.toString(), (name, value: unknown) =>
    name === 'reward_stats' || name === 'exception_stats' ? undefined : value,
  );
  return Buffer.from(JSON.stringify(kept));
}

function readTrial({ folder, files }: FoundTrial, job: JobFacts): Reading | undefined {
  const thread = new Thread(dirname(folder));
  const paths = new Map(files.map(({ path }) => [relative(folder, path).replaceAll(sep, '/'), path]));
  const lastAttempt = [...paths.keys()].reduce(
    (last, name) => (attemptOf(name) > attemptOf(last) ? name : last),
    '',
  );
  const attempt = ATTEMPT.exec(lastAttempt)?.[0] ?? '';
  const own = (name: string): string | undefined => {
    const path = paths.get(name) ?? paths.get(attempt + name);
    if (path && !thread.isInBounds(path)) throw new BadFile(path, OUTSIDE);
    return path;
  };
  const resultFile = own('result.json');
  const rewardFile = REWARD_FILES.map(own).find(Boolean);
  const logMs = Math.max(...['', attempt].map((inner) => modifiedMsOf(join(folder, inner, 'trial.log'))));
  const modifiedMs = files.reduce((latest, { path }) => Math.max(latest, modifiedMsOf(path)), logMs);
  // Harbor keeps a log and writes the result last. Of other writers, a reward is the only sign that they are done.
  const mayGetResult =
    logMs > 0 || attempt !== '' || (!rewardFile && (job.id !== undefined || paths.has('config.json')));
  // An attempt's own result may be followed by another attempt.
  if (!paths.has('result.json') && mayGetResult && msSinceChange(modifiedMs) < IDLE_MS)
    return { waitsFor: 'The trial is still running: it has no result.json yet.' };

  const result = resultFile === undefined ? undefined : readObject(resultFile);
  for (const name of inReadingOrder([...paths.keys()], result?.value)) {
    const path = paths.get(name)!;
    const isMain = MAIN_TRAJECTORY.test(name);
    if (thread.holds(path) || path === resultFile || !(isMain || mayBeTrajectory(path))) continue;
    if (!thread.isInBounds(path)) throw new BadFile(path, OUTSIDE);
    if (isMain && mayBeTrajectory(path)) thread.follow(path, false);
    else if (isTrajectory(readJson(path).value)) thread.follow(path, thread.documents.length > 0);
    else if (isMain)
      thread.warnings.push({ file: path, reason: 'It is not ATIF, so its steps were not read.' });
  }

  const rewards =
    (result && rewardsInResult(result.json)) ??
    (rewardFile ? unlessBad(() => rewardsInFile(rewardFile)) : undefined);
  const reward = rewards && mainReward(rewards);
  if (!reward && (rewards ?? rewardFile)) {
    const reason = 'It has no single number as its reward, so the episode has none.';
    thread.warnings.push({ file: (rewardFile ?? resultFile)!, reason });
  }
  if (!result && !rewards && thread.documents.length === 0) return undefined;

  const configFile = own('config.json');
  const config =
    asObject(result?.value.config) ??
    (configFile ? unlessBad(() => readObject(configFile).value) : undefined);
  const id = job.id ?? asText(config?.job_id);
  const trial = asText(result?.value.trial_name) ?? basename(folder);
  const agent = asObject(result?.value.agent_info);
  const task = asObject(config?.task);
  const episode = episodeOf(thread, {
    path: folder,
    folder,
    identity: ['trial', id, basename(folder)],
    trial,
    task:
      result?.value.task_name ??
      task?.name ??
      basename(asText(task?.path) ?? trial.replace(/(.)__[^_]*$/, '$1')),
    agent: agent?.name,
    model: asObject(agent?.model_info)?.name,
    startedAt: result?.value.started_at,
    endedAt: result?.value.finished_at,
    modifiedMs,
    reward,
    outcome: (rewards ?? result) && objectOf({}, { rewards, result: result?.json }),
    isFinal: result !== undefined,
  });
  return { episode, job: { ...job, id } };
}

/** The agent's own trajectories first, by attempt, task step and continuation; then whatever they did not lead to. */
function inReadingOrder(names: string[], result: JsonObject | undefined): string[] {
  const taskSteps = asList(result?.step_results).map((step) => asObject(step)?.step_name);
  const rank = (name: string): number => (MAIN_TRAJECTORY.test(name) ? 0 : 1);
  const taskStep = (name: string): number =>
    taskSteps.indexOf(/^steps\/([^/]+)/.exec(name.replace(ATTEMPT, ''))?.[1]);
  return names
    .filter((name) => name.endsWith('.json') && !REWARD_FILES.includes(name.replace(ATTEMPT, '')))
    .sort(
      (one, other) =>
        rank(one) - rank(other) ||
        attemptOf(one) - attemptOf(other) ||
        taskStep(one) - taskStep(other) ||
        dirname(one).localeCompare(dirname(other), 'en', { numeric: true }) ||
        continuationNumber(one) - continuationNumber(other) ||
        one.length - other.length,
    );
}

function attemptOf(name: string): number {
  return Number(ATTEMPT.exec(name)?.[1] ?? -1);
}

function readObject(path: string): ObjectFile {
  const { value, json } = readJson(path);
  if (!isObject(value)) throw new BadFile(path, 'The file is JSON, but not an object.');
  return { value, json };
}

function modifiedMsOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
