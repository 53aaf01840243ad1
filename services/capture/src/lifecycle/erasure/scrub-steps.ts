import type { Subject } from '@weir/shared/contracts/privacy';
import { ERASED_SESSION, type SessionFacts, type TimelineStep } from '@weir/shared/store/sessions';

/** Which of some timelines' places an erasure covers, and which are private at that time. */
export interface JudgedPlaces {
  erased: Set<Subject>;
  private: Set<Subject>;
}

/**
 * Removes from a timeline the names of places that no remaining row has. Every step keeps its position, and one that
 * loses a name is marked, which keeps the rows after it withheld.
 */
export function scrubSteps(
  steps: TimelineStep[],
  survivors: Set<Subject>,
  judged: JudgedPlaces,
): TimelineStep[] {
  const places = new Map<
    string | undefined,
    { erasedCwd: TimelineStep['erasedCwd']; isErasedNow: boolean }
  >();
  return steps.map((step): TimelineStep => {
    let { cwd, erasedCwd } = step;
    const subject: Subject = `cwd:${cwd}`;
    const isErasedNow = typeof cwd === 'string' && judged.erased.has(subject);
    if (isErasedNow || (typeof cwd === 'string' && !survivors.has(subject)))
      [cwd, erasedCwd] = [undefined, judged.private.has(subject) ? 'private' : 'open'];
    if (cwd !== undefined || erasedCwd) places.set(step.agent, { erasedCwd, isErasedNow });

    const place = places.get(step.agent);
    // Two things exposed nothing: a read in a private directory, and an erased directory's open files, read there.
    const exposing = step.shown?.filter(
      (path) =>
        place?.erasedCwd !== 'private' &&
        !(place?.isErasedNow && judged.erased.has(path) && !judged.private.has(path)),
    );
    // A row that came during the erasure may name an erased path again.
    const shown = exposing?.filter((path) => survivors.has(path) && !judged.erased.has(path));
    const erasedShown = shown?.length === exposing?.length ? step.erasedShown : true;
    return { ...step, cwd, erasedCwd, shown, erasedShown };
  });
}

/** A client's memories may still mention an erased session, so it keeps its groups and its start time. */
export function tombstoneOf(known: SessionFacts | undefined): SessionFacts {
  const hadOrigins = known?.hadOrigins ?? Boolean(known?.origins.length || known?.forkedAt?.length);
  const erased: SessionFacts = { ...ERASED_SESSION, part: known?.part, hadOrigins: hadOrigins || undefined };
  if (!known?.groups?.length) return erased;
  const time = known.steps?.find((step) => step.time !== undefined)?.time;
  return { ...erased, groups: known.groups, forkedAt: known.forkedAt && [], steps: [{ time }] };
}
