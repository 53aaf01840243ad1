import type { Subject } from '../../contracts/privacy';
import type { StoredLink } from '../segments';

/**
 * A change in what one of a session's agents has before it. A session's steps are only ever added to, so a scope says
 * by a count which of them its rows follow. Like a scope, a step holds no class.
 */
export interface Step {
  agent?: string;
  /** Orders it among the steps of other agents and sessions. */
  time?: string;
  /** Where the agent is from here on, if that has changed or a turn begins. */
  cwd?: string | null;
  /** It has come there within a turn, so the turn's earlier directories still count. */
  continuesTurn?: true;
  /** Paths whose content the model was shown here for the first time. */
  shown?: Subject[];
  links?: StoredLink[];
  /** It writes to another agent here. */
  delegates?: true;
  /** It was learnt late, from a side file, and belongs to the rows that follow so many steps. */
  belongsAt?: number;
  /** An erasure has taken the name of its directory, which was open or private at the time. */
  erasedCwd?: 'open' | 'private';
  /** An erasure has taken the name of something that was shown. */
  erasedShown?: true;
  /** It says nothing of any agent, but parts later rows from those up to this segment, which a release may cover. */
  dividesAfter?: number;
}

/** Lets go the rows that come at or before a step, as far as these causes hold them. */
export interface Release {
  step: number;
  /** Lookup keys of rulings' causes. */
  causes: string[];
}

export function subjectsOf(steps: Step[]): Subject[] {
  const subjects = new Set<Subject>();
  for (const { cwd, shown } of steps) {
    if (typeof cwd === 'string') subjects.add(`cwd:${cwd}`);
    if (shown) for (const subject of shown) subjects.add(subject);
  }
  return [...subjects];
}

export function linksOf(steps: Step[] = []): StoredLink[] {
  return steps.flatMap(({ links }) => links ?? []);
}

interface Placed {
  step: Step;
  /** How many steps a row must follow to come after it. */
  place: number;
  time: string | undefined;
}

/** The steps as they happened. Clocks step backwards, so none counts as later than a call to another agent that follows it. */
export function inOrder(steps: Step[]): Placed[] {
  const placed = steps
    .map((step, at): Placed => ({ step, place: step.belongsAt ?? at + 1, time: step.time }))
    .filter(({ step }) => step.dividesAfter === undefined)
    .sort((one, other) => one.place - other.place);
  const delegatedAt = new Map<string | undefined, string>();
  for (const one of placed.toReversed()) {
    const { agent, delegates } = one.step;
    const latest = delegatedAt.get(agent);
    if (latest !== undefined && one.time !== undefined && latest < one.time) one.time = latest;
    if (delegates && one.time !== undefined) delegatedAt.set(agent, one.time);
  }
  return placed;
}
