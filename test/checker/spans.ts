import type { Span } from './history';

/** Answers questions about a set of spans by bisection. Instants that are equal may be in either order. */
export class Spans {
  private readonly begins: number[];
  /** The soonest end among the spans from this one on, and the latest among those up to it. */
  private readonly soonestEnds: number[];
  private readonly latestEnds: number[];

  constructor(spans: Span[]) {
    const sorted = spans.toSorted((one, other) => one.begun - other.begun);
    let [soonest, latest] = [Infinity, -Infinity];
    this.begins = sorted.map(({ begun }) => begun);
    this.latestEnds = sorted.map(({ ended }) => (latest = Math.max(latest, ended)));
    this.soonestEnds = sorted
      .toReversed()
      .map(({ ended }) => (soonest = Math.min(soonest, ended)))
      .reverse();
  }

  overlap({ begun, ended }: Span): boolean {
    const count = this.begunBy(ended);
    return count > 0 && this.latestEnds[count - 1]! >= begun;
  }

  /** The first instant by which a span that began after `instant` has ended. */
  firstEndAfter(instant: number): number {
    return this.soonestEnds[this.begunBy(instant)] ?? Infinity;
  }

  private begunBy(instant: number): number {
    let [low, high] = [0, this.begins.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.begins[middle]! <= instant) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
