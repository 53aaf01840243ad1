import type { Release, SessionFacts } from '@weir/shared/store/sessions';

/**
 * Ends the timeline with a step that says nothing, so that the session's later rows come after all that it has now. Returns
 * `facts` itself if no row has come since the last such step.
 */
export function withDivider(facts: SessionFacts, lastSeq: number): SessionFacts {
  if (facts.steps?.at(-1)?.dividesAfter === lastSeq) return facts;
  return { ...facts, steps: [...(facts.steps ?? []), { dividesAfter: lastSeq }] };
}

/** Returns `facts` itself if all of that was waived already. */
export function withRelease(facts: SessionFacts, { step, causes }: Release): SessionFacts {
  const known = facts.releases ?? [];
  const news = causes.filter((cause) => !known.some((one) => one.step >= step && one.causes.includes(cause)));
  return news.length === 0 ? facts : { ...facts, releases: [...known, { step, causes: news }] };
}
