import type { SessionFacts, TimelineStep } from '@weir/shared/store/sessions';

/** The least of an erased session's facts that a new database needs to withhold as much. It names no place. */
export function keptFactsOf(facts: SessionFacts): SessionFacts {
  const { erased, origins, groups, forkedAt, part, steps = [], isOutdated } = facts;
  if (erased === 'wholly') return { ...facts, isOutdated: undefined };
  if (!erased) return { session: '', places: [], origins: [], part };
  // An older Weir kept no timeline, so anything may have been read.
  const marks = marksOf(isOutdated ? [{ erasedShown: true }] : steps);
  return { session: '', places: [], origins, groups, forkedAt, part, erased, steps: marks };
}

/**
 * Erased rows make no steps when their file is read again, so nothing would show which rows came after them. An agent
 * that was exposed to them is therefore held from its start.
 */
function marksOf(steps: TimelineStep[]): TimelineStep[] {
  return [...new Set(steps.map(({ agent }) => agent))].flatMap((agent) => {
    const own = steps.filter((step) => step.agent === agent);
    const time = own.find((step) => step.time !== undefined)?.time;
    const { erasedCwd } = own.find((step) => step.erasedCwd) ?? {};
    return [
      ...(erasedCwd ? [{ agent, time, erasedCwd }] : []),
      ...(hasCarried(own) ? [{ agent, time, cwd: null, erasedShown: true as const }] : []),
    ];
  });
}

function hasCarried(steps: TimelineStep[]): boolean {
  let isInErased = false;
  for (const { cwd, erasedCwd, erasedShown, continuesTurn, delegates } of steps) {
    if (erasedShown || (isInErased && cwd !== undefined && continuesTurn)) return true;
    if (erasedCwd || cwd !== undefined) isInErased = erasedCwd !== undefined;
    if (isInErased && delegates) return true;
  }
  return false;
}
