import type { Release, SessionFacts } from '@weir/shared/store/sessions';

/**
 * Ends the timeline with an empty step, which separates the session's later rows from its present ones. Returns `facts`
 * itself if no row has arrived since the last such step.
 */
export function withDivider(facts: SessionFacts, lastSeq: number): SessionFacts {
  if (facts.steps?.at(-1)?.dividesAfter === lastSeq) return facts;
  return { ...facts, steps: [...(facts.steps ?? []), { dividesAfter: lastSeq }] };
}

/** Returns `facts` itself if all the causes were already waived. */
export function withRelease(facts: SessionFacts, { step, causes }: Release): SessionFacts {
  const known = facts.releases ?? [];
  const news = causes.filter((cause) => !known.some((one) => one.step >= step && one.causes.includes(cause)));
  return news.length === 0 ? facts : { ...facts, releases: [...known, { step, causes: news }] };
}
