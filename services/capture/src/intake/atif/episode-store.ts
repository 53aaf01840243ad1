import { Injectable } from '@nestjs/common';
import { isStricter, type PrivacyClass, type Subject } from '@weir/shared/contracts/privacy';
import { VERDICTS } from '@weir/shared/contracts/questions';
import { Questions } from '@weir/shared/platform/questions';
import type { Caller } from '@weir/shared/tenancy/workspaces';
import { type FilePlace, FilePlaces } from '../sources/file-places';
import type { ImportAccount } from '../sources/import-account';
import { type ImportedRun, RunImports } from '../../runs/recording/run-imports';
import { type Arrival, byRun, foldersOf, place, type Placed, rowCount, runOf, setApart } from './arrivals';
import { stampOfSource } from './source';
import { placeOf, TrajectoryMemory } from './trajectory-memory';

/** One import, as its batches see it. */
export interface Importing {
  caller: Caller;
  machine: string;
  account: ImportAccount;
}

/** Records a batch of episodes, in one transaction with the memory of them. */
@Injectable()
export class EpisodeStore {
  constructor(
    private readonly runs: RunImports,
    private readonly memory: TrajectoryMemory,
    private readonly places: FilePlaces,
    private readonly questions: Questions<typeof VERDICTS>,
  ) {}

  async store(importing: Importing, arrivals: Arrival[]): Promise<void> {
    const workspaceId = importing.caller.workspace.id;
    const digests = arrivals.flatMap(({ episode }) => [episode.digest, ...episode.prefixes]);
    const recorded = await this.memory.recall(workspaceId, 'digest', digests);
    const known = arrivals.filter(({ episode }) => recorded.has(episode.digest));
    for (const { episode } of known) importing.account.addRows({ duplicates: rowCount(episode) });

    const unnamedJobs = [...new Set(arrivals.flatMap(({ job }) => (job && !job.id ? job.folderKey : [])))];
    const jobRuns = await this.memory.recall(workspaceId, 'job', unnamedJobs);
    const wholes = arrivals.flatMap(({ episode }) => episode.marks.slice(0, 1));
    const marked = await this.memory.recall(workspaceId, 'mark', wholes);
    const earlierRuns = [...recorded.values(), ...marked.values()].map(({ run }) => run);
    const erasedRuns = await this.memory.erasedAmong(workspaceId, earlierRuns);
    const isErased = ({ episode }: Arrival): boolean =>
      !recorded.has(episode.digest) && erasedRuns.has(marked.get(episode.marks[0] ?? '')?.run ?? '');
    const erased = arrivals.filter(isErased);
    for (const { episode } of erased) importing.account.addRows({ ignored: rowCount(episode) });

    const news = place(
      arrivals.filter((one) => !isErased(one)),
      recorded,
      jobRuns,
      erasedRuns,
    );
    // Episodes that were recorded before there were marks get theirs here.
    const marks = known
      .filter(({ episode }) => !marked.has(episode.marks[0] ?? ''))
      .flatMap(({ episode }) => marksOf(episode, recorded.get(episode.digest)!.run));
    const jobs = unnamedJobs.map((key) => placeOf('job', key, jobRuns.get(key)));
    await this.places.saveAlone(
      workspaceId,
      distinct([...[...known, ...erased].map(done), ...jobs, ...marks]),
    );

    const placed = await this.inStrictestFolders(workspaceId, news);
    const moved = await this.record(importing, placed, true);
    await this.record(
      importing,
      moved.map((one) => setApart(one, one.cwd)),
      false,
    );
  }

  /** A marker or rule on one trial, or on the place a link leads to, must hold although its run's folder is open. */
  private async inStrictestFolders(workspaceId: string, all: Placed[]): Promise<Placed[]> {
    const folders = [...new Set(all.flatMap(foldersOf))];
    const subjects = folders.map((folder): Subject => `cwd:${folder}`);
    const { verdicts } = await this.questions.ask(VERDICTS, { workspaceId, subjects });
    // With no verdict the folder is chosen too, so that the recorder makes the episode wait.
    const classes = new Map<string, PrivacyClass>(
      folders.map((folder, at) => [folder, verdicts[at]!.class ?? 'ignore']),
    );
    return all.map((placed) => {
      const strictest = foldersOf(placed).reduce((one, other) =>
        isStricter(classes.get(other)!, classes.get(one)!) ? other : one,
      );
      return strictest === placed.cwd ? placed : setApart(placed, strictest);
    });
  }

  /** With `mayHaveMoved`, gives back those whose run was first imported from another folder. */
  private async record(
    { caller, machine, account }: Importing,
    placed: Placed[],
    mayHaveMoved: boolean,
  ): Promise<Placed[]> {
    if (placed.length === 0) return [];
    const groups = byRun(placed);
    const runs = groups.map((group) => runOf(group, machine));
    const results = await this.runs.add(caller.workspace, caller.actor, runs, (tx, results) => {
      const places = groups.flatMap((group, at) => group.flatMap((one) => placesOf(one, results[at]!)));
      return this.places.save(tx, distinct(places));
    });

    return groups.flatMap((group, at) => {
      const { rows, duplicates, redacted, episodes, refusal } = results[at]!;
      if (mayHaveMoved && refusal?.code === 'run-moved') return group;
      account.addRows({ rows, duplicates, redacted });
      const added = new Set(episodes);
      for (const { source, news } of group.filter(({ news }) => !added.has(news.id))) {
        if (!refusal) account.addRows({ duplicates: rowCount(news) });
        else if (refusal.code === 'run-ignored') account.addRows({ ignored: rowCount(news) });
        else if (refusal.code === 'no-verdict') account.wait(source.path, refusal.message, rowCount(news));
        else account.reject({ file: source.path, line: null, reason: refusal.message });
      }
      return [];
    });
  }
}

function distinct(places: FilePlace[]): FilePlace[] {
  return [...new Map(places.map((one) => [one.key, one])).values()];
}

function marksOf({ marks }: Arrival['episode'], run: string): FilePlace[] {
  return marks.map((mark) => placeOf('mark', mark, { run }));
}

function done({ source, episode }: Arrival): FilePlace {
  return placeOf('source', source.path, { stamp: stampOfSource(source), files: episode.files });
}

function placesOf(placed: Placed, { refusal }: ImportedRun): FilePlace[] {
  const { source, episode, run, news } = placed;
  if (refusal?.code === 'run-ignored') return [done(placed)];
  if (refusal?.code === 'no-verdict')
    return [{ ...placeOf('source', source.path), waitsFor: refusal.message }];
  if (refusal) return [];
  const digests = [episode.digest, ...(episode.isFinal ? [] : episode.prefixes.slice(-1))];
  const recorded = { run, episode: news.id, file: episode.file };
  return [
    done(placed),
    ...digests.map((digest) => placeOf('digest', digest, recorded)),
    ...marksOf(episode, run),
  ];
}
