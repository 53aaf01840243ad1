import type { MatchedRows } from '@weir/shared/erasure';
import type { Pass } from '../ledger/pass';

export type LanePass = Pick<Pass, 'backfill' | 'from' | 'through' | 'withheld'>;

/**
 * Which of a lane's passes, in their order, sent any of these rows of its partition. A pass sent what it
 * did not withhold, and a backfill what it took off the withheld list. `cuts` are in order too.
 */
export function holdersOf<Passed extends LanePass>(passes: Passed[], cuts: MatchedRows[]): Passed[] {
  const unsent = new Map<number, number[]>();
  return passes.filter(({ backfill, from, through, withheld }) => {
    let holds = false;
    for (let at = firstFrom(cuts, from); at < cuts.length && cuts[at]!.seq <= through; at++) {
      const { seq, scopes, formerly } = cuts[at]!;
      if (backfill !== undefined && !withheld[seq]) continue;
      const before = backfill === undefined ? scopes : (unsent.get(seq) ?? []);
      const after = before.filter((scope) =>
        [scope, ...(formerly?.[scope] ?? [])].some((place) => withheld[seq]?.[place]),
      );
      unsent.set(seq, after);
      holds ||= after.length < before.length;
    }
    return holds;
  });
}

/** Which intents would have sent any. Each follows the passes before it, and changes nothing for those after. */
export function intentsHolding<Intent extends LanePass>(
  intents: Intent[],
  passes: LanePass[],
  cuts: MatchedRows[],
): Intent[] {
  return intents.filter((intent) => {
    const before = passes.filter(({ backfill = 0 }) => backfill < (intent.backfill ?? 0));
    return holdersOf([...before, intent], cuts).at(-1) === intent;
  });
}

function firstFrom(cuts: MatchedRows[], seq: number): number {
  let [low, high] = [0, cuts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (cuts[middle]!.seq < seq) low = middle + 1;
    else high = middle;
  }
  return low;
}
