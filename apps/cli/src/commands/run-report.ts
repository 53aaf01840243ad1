import type { ReplyOf, RunSummary } from '@weir/shared/contracts/api';
import { counted, moment, table } from '../terminal/text';

const score = (reward: number | null): string =>
  reward === null ? '-' : String(Number(reward.toPrecision(4)));
const stateOf = ({ state, pinned }: RunSummary): string => (pinned ? `${state}, pinned` : state);

export function describeRuns(runs: RunSummary[]): string[] {
  return table(
    ['RUN', 'STARTED', 'STATE', 'EPISODES', 'STEPS', 'REWARD', 'SCORED', 'ERRORED', 'AGENT', 'MODEL', 'NAME'],
    runs.map((run) => [
      run.id,
      moment(run.startedAt),
      stateOf(run),
      run.episodeCount,
      run.steps,
      { figure: score(run.meanReward) },
      run.scored,
      run.errored,
      run.agent ?? '-',
      run.model ?? '-',
      run.name ?? '-',
    ]),
    'No runs match. "weir import PATH" records a Harbor job or ATIF trajectories.',
  );
}

export function describeRun(run: ReplyOf<'showRun'>): string[] {
  const facts = {
    Run: run.id,
    Name: run.name,
    State: stateOf(run),
    Started: `${moment(run.startedAt)}, by ${run.actor}`,
    Ended: run.endedAt && moment(run.endedAt),
    Folder: run.cwd,
    Manifest: run.manifest,
    Agent: run.agent,
    Model: run.model,
    Size: `${counted(run.episodeCount, 'episode')}, ${counted(run.steps, 'step')}`,
    Reward:
      run.meanReward === null
        ? null
        : `${score(run.meanReward)} on average (${run.scored} scored, ${run.errored} errored and counted as 0)`,
  };
  return [
    ...Object.entries(facts).flatMap(([name, fact]) => (fact ? `${name.padEnd(10)}${fact}` : [])),
    '',
    ...table(
      ['EPISODE', 'STATE', 'STEPS', 'REWARD', 'MODEL', 'TASK'],
      run.episodes.map((one) => [
        one.number,
        one.state,
        one.steps,
        { figure: score(one.reward) },
        one.model ?? '-',
        one.task ?? '-',
      ]),
      'It has no episodes yet.',
    ),
  ];
}
