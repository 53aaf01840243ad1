import { membersOf } from '../../rows/lines/member-bytes';
import type { FinishedEpisode, FinishedRun } from '../../runs/model/commands';
import { derivedId } from '../../runs/model/ids';
import { objectOf } from '../../runs/model/run-rows';
import { nameOf, type ReadEpisode } from './episode';
import type { JobFacts, EpisodeSource } from './source';
import type { Recorded } from './trajectory-memory';

export interface Arrival {
  source: EpisodeSource;
  episode: ReadEpisode;
  job?: JobFacts;
}

/** An arrival with something new, and where that goes. */
export interface Placed extends Arrival {
  run: string;
  cwd: string;
  /** Only what has not been recorded. */
  news: FinishedEpisode;
}

export function rowCount({ steps, closing }: Omit<FinishedEpisode, 'id'>): number {
  return steps.length + (closing.reward ? 3 : 2);
}

/**
 * Places the arrivals that are not in `recorded`, which goes by digest. `jobRuns` has the run of each job
 * folder that states no id, and is added to.
 */
export function place(
  arrivals: Arrival[],
  recorded: Map<string, Recorded>,
  jobRuns: Map<string, string>,
  erasedRuns: Set<string>,
): Placed[] {
  // Another file that starts alike is another attempt. What was erased stays out, whichever file brings it.
  const grewFrom = (earlier: Recorded | undefined, { file }: ReadEpisode): boolean =>
    earlier !== undefined &&
    (erasedRuns.has(earlier.run) || (earlier.file?.some((sign) => file?.includes(sign)) ?? true));
  const knownOf = (episode: ReadEpisode): number =>
    episode.prefixes.findLastIndex((digest) => grewFrom(recorded.get(digest), episode)) + 1;
  const earlierOf = (episode: ReadEpisode): Recorded | undefined =>
    recorded.get(episode.digest) ?? recorded.get(episode.prefixes[knownOf(episode) - 1] ?? '');
  for (const { episode, job } of arrivals) {
    const earlier = job && !jobRuns.has(job.folderKey) ? earlierOf(episode) : undefined;
    if (job && earlier) jobRuns.set(job.folderKey, earlier.run);
  }

  return arrivals
    .filter(({ episode }) => !recorded.has(episode.digest))
    .map((arrival) => {
      const { source, episode, job } = arrival;
      const earlier = earlierOf(episode);
      const own = earlier?.run ?? derivedId('atif run', episode.digest);
      if (job && !jobRuns.has(job.folderKey)) jobRuns.set(job.folderKey, own);
      const run = job?.id ? derivedId('atif job', job.id) : job ? jobRuns.get(job.folderKey)! : own;
      const id = derivedId(run, episode.digest);
      const { opening, steps, closing } = earlier ? sequelOf(episode, knownOf(episode), earlier) : episode;
      return { ...arrival, run, cwd: source.folder, news: { id, opening, steps, closing } };
    });
}

/** An episode that has ended cannot grow, so what has been added becomes one that continues it. */
function sequelOf(
  { opening, steps, closing }: ReadEpisode,
  known: number,
  earlier: Recorded,
): Omit<FinishedEpisode, 'id'> {
  const continues = { episode: earlier.episode, steps: Math.min(known, steps.length) };
  return {
    opening: {
      ...opening,
      metadata: objectOf({ continues }, Object.fromEntries(membersOf(opening.metadata!))),
    },
    steps: steps.slice(known),
    closing: known > steps.length ? { ...closing, reward: undefined } : closing,
  };
}

/** A run has one folder, so an episode that must take another's class gets a run of its own there. */
export function setApart(placed: Placed, cwd: string): Placed {
  return { ...placed, run: derivedId(placed.run, cwd), cwd };
}

/** Its run's folder, its trial's, and those that its linked files lead to. */
export function foldersOf({ cwd, source, job, episode }: Placed): string[] {
  return [...new Set([cwd, ...(job ? [source.path] : []), ...episode.folders])];
}

export function byRun(all: Placed[]): Placed[][] {
  const groups = new Map<string, Placed[]>();
  for (const placed of all) {
    const key = placed.run + placed.cwd;
    if (!groups.get(key)?.push(placed)) groups.set(key, [placed]);
  }
  return [...groups.values()];
}

export function runOf(group: Placed[], machine: string): FinishedRun {
  const { run, cwd, source, job } = group[0]!;
  const episodes = group.map((placed) => ({
    ...placed.news,
    opening: { ...placed.news.opening, folders: foldersOf(placed).slice(1) },
  }));
  const shared = (name: 'agent' | 'model'): string | null => {
    const names = new Set(episodes.flatMap(({ opening }) => opening[name] ?? []));
    return names.size === 1 ? [...names][0]! : null;
  };
  return {
    id: run,
    opening: {
      cwd,
      machine,
      name: nameOf(source.runName),
      agent: shared('agent'),
      model: shared('model'),
      metadata: job?.metadata ?? objectOf({ format: 'atif' }, {}),
      time: job?.startedAt ?? episodes.map(({ opening }) => opening.time!).sort()[0],
    },
    episodes,
    closing: {
      outcome: job?.outcome,
      time:
        job?.endedAt ??
        episodes
          .map(({ closing }) => closing.time!)
          .sort()
          .at(-1),
    },
  };
}
