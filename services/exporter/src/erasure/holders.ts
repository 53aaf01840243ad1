import type { Copies, MatchedRows } from '@weir/shared/contracts/questions';
import type { Pass } from '../ledger/pass';

export type LanePass = Pick<Pass, 'backfill' | 'from' | 'through' | 'withheld' | 'repair'>;

export interface SoughtRows<Passed = LanePass> extends Pick<MatchedRows, 'seq' | 'formerly' | 'isWhole'> {
  /** Left out if it is not known which rows they are. */
  scopes?: number[];
  /** For rows that have gone: whether the store still had them when the pass read it. */
  wasThereFor?: (pass: Passed) => boolean;
}

/** The receipts of a lane's passes and intents that hold any of these rows. Only passes have a time. */
export function deliveriesHolding<Passed extends Pass & { at?: string }>(
  lane: Passed[],
  cuts: SoughtRows<Passed>[],
): NonNullable<Copies['unconfirmed']> {
  const [passes, intents] = [lane.filter(({ at }) => at), lane.filter(({ at }) => !at)];
  return [...holdersOf(passes, cuts), ...intentsHolding(intents, passes, cuts)].flatMap(({ receipt, at }) =>
    receipt ? { ...receipt, deliveredAt: at } : [],
  );
}

/**
 * Which of a lane's passes sent any of these rows. Both lists must be in order. A pass sent what it did not withhold, a
 * backfill sent what it took off the withheld list, and a repair lists what it sent.
 */
export function holdersOf<Passed extends LanePass>(passes: Passed[], cuts: SoughtRows<Passed>[]): Passed[] {
  const unsent = new Map<number, number[]>();
  return passes.filter((pass) => {
    const { backfill, from, through, withheld, repair } = pass;
    let holds = false;
    for (let at = firstFrom(cuts, from); at < cuts.length && cuts[at]!.seq <= through; at++) {
      const { seq, scopes, formerly, isWhole, wasThereFor } = cuts[at]!;
      if (backfill !== undefined && !withheld[seq] && !repair?.sent[seq]) continue;
      if (wasThereFor?.(pass) === false) continue;
      if (withheld[seq]?.isDamaged) {
        unsent.set(at, scopes ?? []);
        continue;
      }
      if (!scopes || isWhole) return true;
      const placesOf = (scope: number): number[] => [scope, ...(formerly?.[scope] ?? [])];
      if (repair) {
        holds ||= scopes.flatMap(placesOf).some((place) => repair.sent[seq]?.includes(place));
        if (withheld[seq])
          unsent.set(
            at,
            scopes.filter((scope) => placesOf(scope).some((place) => withheld[seq]![place])),
          );
        continue;
      }
      const before = backfill === undefined ? scopes : (unsent.get(at) ?? []);
      const after = before.filter((scope) => placesOf(scope).some((place) => withheld[seq]?.[place]));
      unsent.set(at, after);
      holds ||= after.length < before.length;
    }
    return holds;
  });
}

/** Which intents would have sent any of these rows. Each is tested alone, after the passes that precede it. */
export function intentsHolding<Intent extends LanePass>(
  intents: Intent[],
  passes: Intent[],
  cuts: SoughtRows<Intent>[],
): Intent[] {
  return intents.filter((intent) => {
    const before = passes.filter(({ backfill = 0 }) => backfill < (intent.backfill ?? 0));
    return holdersOf([...before, intent], cuts).at(-1) === intent;
  });
}

function firstFrom(cuts: { seq: number }[], seq: number): number {
  let [low, high] = [0, cuts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (cuts[middle]!.seq < seq) low = middle + 1;
    else high = middle;
  }
  return low;
}
