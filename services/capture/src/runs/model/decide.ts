import type { RunCommand, EpisodeOpening, RunOpening } from './commands';
import * as refusals from './refusals';
import type { RunChange, Episode, Run, RunState } from './state';

export interface DecisionContext {
  actor: string;
  now: string;
  /** Unique to this command. */
  incarnation: string;
  /** The run's class is `ignore`. */
  isIgnored: boolean;
}

type CommandOf<Type> = Extract<RunCommand, { type: Type }>;

/**
 * The changes that a command makes. Each must be applied with `evolve` before the next is asked for.
 * A refusal comes before the first.
 */
export function* decide(
  state: RunState,
  command: RunCommand,
  context: DecisionContext,
): Generator<RunChange, void, void> {
  const { now, isIgnored } = context;
  switch (command.type) {
    case 'start-run':
      if (!state.manifests.has(command.opening.manifest!)) throw refusals.unknownManifest();
      if (isIgnored) throw refusals.runIgnored();
      return yield startRun(command.run, command.opening, context);
    case 'start-episode': {
      const run = openRun(state, command.run);
      if (isIgnored) throw refusals.runIgnored();
      return yield startEpisode(run, command.episode, command.opening, now, command.authority);
    }
    case 'record-steps':
      return yield* recordSteps(state, command, context);
    // An ignored run may still end, or it would never expire.
    case 'end-episode': {
      const closing = isIgnored ? undefined : command.closing;
      return yield { type: 'episode-ended', ...openEpisode(state, command.episode), closing, time: now };
    }
    case 'end-run': {
      const closing = isIgnored ? undefined : command.closing;
      return yield { type: 'run-ended', run: openRun(state, command.run), closing, time: now };
    }
    case 'pin-run': {
      const { pinned } = command;
      const run = existingRun(state, command.run);
      if (run.pinned !== pinned) yield { type: 'run-pinned', run, pinned, time: now };
      return;
    }
    case 'import-run':
      return yield* importRun(state, command, context);
  }
}

function existingRun(state: RunState, id: string): Run {
  const run = state.runs.get(id);
  if (!run) throw refusals.runNotFound();
  return run;
}

function openRun(state: RunState, id: string): Run {
  const run = existingRun(state, id);
  if (run.endedAt !== null) throw refusals.runEnded();
  return run;
}

function openEpisode(state: RunState, id: string): { run: Run; episode: Episode } {
  const episode = state.episodes.get(id);
  if (!episode) throw refusals.episodeNotFound();
  if (episode.endedAt !== null) throw refusals.episodeEnded();
  return { run: openRun(state, episode.run), episode };
}

function startRun(id: string, opening: RunOpening, { actor, now, incarnation }: DecisionContext): RunChange {
  const { manifest, cwd, machine = null, name = null, agent = null, model = null, time = now } = opening;
  const labels = { actor, cwd, machine, name, agent, model };
  const run = {
    id,
    incarnation,
    manifest,
    labels,
    episodes: 0,
    pinned: false,
    startedAt: time,
    endedAt: null,
  };
  return { type: 'run-started', run, opening, time };
}

function startEpisode(
  run: Run,
  id: string,
  opening: EpisodeOpening,
  now: string,
  authority?: CommandOf<'start-episode'>['authority'],
): RunChange {
  const episode: Episode = {
    id,
    run: run.id,
    number: run.episodes + 1,
    labels: {
      task: opening.task ?? null,
      agent: opening.agent ?? run.labels.agent,
      model: opening.model ?? run.labels.model,
    },
    steps: 0,
    reward: null,
    authorityHash: authority?.hash ?? null,
    expiresAt: authority ? new Date(Date.parse(now) + 1000 * authority.seconds).toISOString() : null,
    endedAt: null,
    executions: new Map(),
  };
  return { type: 'episode-started', run, episode, opening, time: opening.time ?? now };
}

function* recordSteps(
  state: RunState,
  command: CommandOf<'record-steps'>,
  { now, isIgnored }: DecisionContext,
): Generator<RunChange, void, void> {
  const { run, episode } = openEpisode(state, command.episode);
  if (episode.expiresAt !== null && now >= episode.expiresAt) throw refusals.authorityExpired();
  if (command.authorityHash !== episode.authorityHash) throw refusals.invalidAuthority();
  if (isIgnored) throw refusals.runIgnored();

  const seen = new Set<string>();
  const steps = command.steps.filter(
    ({ executionKey: key }) => !episode.executions.has(key!) && !seen.has(key!) && seen.add(key!),
  );
  if (steps.length > 0)
    yield { type: 'steps-recorded', run, episode, firstStep: episode.steps + 1, steps, time: now };
}

/** An episode is known by its id, so a later import adds only the episodes that are new. */
function* importRun(
  state: RunState,
  command: CommandOf<'import-run'>,
  context: DecisionContext,
): Generator<RunChange, void, void> {
  const { now } = context;
  const known = state.runs.get(command.run);
  const isOld = (id: string): boolean => state.episodes.has(id) || state.expiredEpisodes.has(id);
  if ((known || command.episodes.length > 0) && command.episodes.every(({ id }) => isOld(id))) return;
  if (known && known.labels.cwd !== command.opening.cwd) throw refusals.runMoved();
  if (context.isIgnored) throw refusals.runIgnored();

  if (!known) yield startRun(command.run, { ...command.opening, manifest: null }, context);
  const run = existingRun(state, command.run);
  for (const { id, opening, steps, closing } of command.episodes) {
    if (isOld(id)) continue;
    yield startEpisode(run, id, opening, now);
    const episode = state.episodes.get(id)!;
    yield { type: 'steps-recorded', run, episode, firstStep: 1, steps, time: opening.time ?? now };
    yield { type: 'episode-ended', run, episode, closing, time: closing.time ?? now };
  }
  if (!known) yield { type: 'run-ended', run, closing: command.closing, time: command.closing.time ?? now };
}
