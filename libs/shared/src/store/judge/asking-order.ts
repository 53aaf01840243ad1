import type { Subject } from '../../contracts/privacy';

/** Cwds first, searches last: markers found for the earlier kinds affect the verdicts on the later ones. */
function turnOf(subject: Subject): number {
  return subject.startsWith('cwd:') ? 0 : subject.startsWith('searched:') ? 2 : 1;
}

export function inAskingOrder(subjects: Subject[]): Subject[] {
  const turns: Subject[][] = [[], [], []];
  for (const subject of subjects) turns[turnOf(subject)]!.push(subject);
  return ([] as Subject[]).concat(...turns);
}

/**
 * Merges new subjects into a list that this function made earlier. Each kind is sorted, because the resolver is
 * quickest when a directory's paths are adjacent.
 */
export function mergeSorted(known: Subject[], more: Subject[]): Subject[] {
  const merged: Subject[] = [];
  let taken = 0;
  // Cloning puts the strings next to each other in memory, which makes later passes far quicker.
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
