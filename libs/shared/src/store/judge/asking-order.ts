import type { Subject } from '../../contracts/privacy';

/** The markers found at directories decide what other paths have touched, and those at any path what searches have. */
function turnOf(subject: Subject): number {
  return subject.startsWith('cwd:') ? 0 : subject.startsWith('searched:') ? 2 : 1;
}

export function inAskingOrder(subjects: Subject[]): Subject[] {
  const turns: Subject[][] = [[], [], []];
  for (const subject of subjects) turns[turnOf(subject)]!.push(subject);
  return ([] as Subject[]).concat(...turns);
}

/**
 * Adds to a list that it has made. Each turn is sorted, because the resolver is quickest with a directory's
 * paths side by side.
 */
export function mergeSorted(known: Subject[], more: Subject[]): Subject[] {
  const merged: Subject[] = [];
  let taken = 0;
  // Copies lie side by side in memory, which makes each later pass over them far quicker.
  for (const subject of structuredClone(inAskingOrder(more.toSorted()))) {
    for (const end = placeOf(subject, known, taken); taken < end;) merged.push(known[taken++]!);
    merged.push(subject);
  }
  return merged.concat(known.slice(taken));
}

function placeOf(subject: Subject, sorted: Subject[], from: number): number {
  let [low, high] = [from, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const other = sorted[middle]!;
    const lead = turnOf(subject) - turnOf(other);
    if (lead === 0 ? other < subject : lead > 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
