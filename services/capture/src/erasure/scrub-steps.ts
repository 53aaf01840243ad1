import type { Subject } from '@weir/shared/privacy';
import { ERASED_SESSION, type SessionFacts, type Step } from '@weir/shared/row-store';

/**
 * A timeline that names only the places of rows that are left. Every step stays where it is, and one that has lost a
 * name says so, which keeps the rows after it withheld.
 */
export function scrubSteps(steps: Step[], survivors: Set<Subject>, erasedCwds: Set<string>): Step[] {
  const inErased = new Map<string | undefined, boolean>();
  return steps.map((step): Step => {
    const { agent, cwd, erased } = step;
    if (cwd !== undefined || erased === 'cwd')
      inErased.set(agent, erased === 'cwd' || erasedCwds.has(cwd ?? ''));
    // What was read in an erased directory exposed nothing.
    if (inErased.get(agent))
      return { ...step, cwd: undefined, shown: undefined, erased: cwd === undefined ? erased : 'cwd' };
    const shown = step.shown?.filter((subject) => survivors.has(subject));
    return {
      ...step,
      cwd: cwd && !survivors.has(`cwd:${cwd}`) ? null : cwd,
      shown,
      erased: shown?.length === step.shown?.length ? erased : 'shown',
    };
  });
}

/** Its client's memories may still tell of it, so it stays in their groups from the time that it began. */
export function tombstoneOf(known: SessionFacts | undefined): SessionFacts {
  if (!known?.groups?.length) return ERASED_SESSION;
  const time = known.steps?.find((step) => step.time !== undefined)?.time;
  return { ...ERASED_SESSION, groups: known.groups, steps: [{ time }] };
}
