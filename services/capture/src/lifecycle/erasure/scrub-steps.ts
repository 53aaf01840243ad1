import type { Subject } from '@weir/shared/contracts/privacy';
import { ERASED_SESSION, type SessionFacts, type TimelineStep } from '@weir/shared/store/sessions';

/** The places of some timelines, as they are judged when an erasure comes. */
export interface JudgedPlaces {
  erased: Set<Subject>;
  private: Set<Subject>;
}

/**
 * A timeline that names only the places of rows that are left. Every step stays where it is, and one that has lost a
 * name says so, which keeps the rows after it withheld.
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
    // What was read in a private directory exposed nothing. Nor did an erased directory's own open files, read there.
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

/** Its client's memories may still tell of it, so it stays in their groups from the time that it began. */
export function tombstoneOf(known: SessionFacts | undefined): SessionFacts {
  const hadOrigins = known?.hadOrigins ?? Boolean(known?.origins.length || known?.forkedAt?.length);
  const erased: SessionFacts = { ...ERASED_SESSION, part: known?.part, hadOrigins: hadOrigins || undefined };
  if (!known?.groups?.length) return erased;
  const time = known.steps?.find((step) => step.time !== undefined)?.time;
  return { ...erased, groups: known.groups, forkedAt: known.forkedAt && [], steps: [{ time }] };
}
