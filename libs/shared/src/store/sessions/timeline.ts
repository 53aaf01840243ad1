import type { Subject } from '../../contracts/privacy';
import type { StoredLink } from '../segments';

/**
 * A change in the context of one of a session's agents. Steps are only ever appended, so a scope needs only a count to
 * say which steps its rows follow. Like a scope, a step holds no class.
 */
export interface TimelineStep {
  agent?: string;
  /** Orders the step among those of other agents and sessions. */
  time?: string;
  /** Where the agent is from here on, if that has changed or a turn begins. */
  cwd?: string | null;
  /** The agent moved within a turn, so the turn's earlier directories still count. */
  continuesTurn?: true;
  /** Paths whose content the model was shown here for the first time. */
  shown?: Subject[];
  links?: StoredLink[];
  /** The agent writes to another agent here. */
  delegates?: true;
  /** Set if the step was learnt late, from a side file: the position in the timeline at which it applies. */
  belongsAt?: number;
  /** An erasure has removed `cwd`. Says whether that directory was open or private at the time. */
  erasedCwd?: 'open' | 'private';
  /** An erasure has removed an entry of `shown`. */
  erasedShown?: true;
  /** An empty step that separates the rows up to this segment, which a release may cover, from later rows. */
  dividesAfter?: number;
}

/** Waives these causes for the rows at or before a step. */
export interface Release {
  step: number;
  /** Lookup keys of rulings' causes. */
  causes: string[];
}

export function subjectsOf(steps: TimelineStep[]): Subject[] {
  const subjects = new Set<Subject>();
  for (const { cwd, shown } of steps) {
    if (typeof cwd === 'string') subjects.add(`cwd:${cwd}`);
    if (shown) for (const subject of shown) subjects.add(subject);
  }
  return [...subjects];
}

export function linksOf(steps: TimelineStep[] = []): StoredLink[] {
  return steps.flatMap(({ links }) => links ?? []);
}

interface Placed {
  step: TimelineStep;
  /** The step applies to rows recorded after at least this many steps. */
  place: number;
  time: string | undefined;
}

/** The steps in the order of events. Clocks can go backwards, so a step's time is capped by the next delegation's. */
export function inOrder(steps: TimelineStep[]): Placed[] {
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
