import type { Random } from '../../bench/corpus/random';
import type { Fault } from './faults';

const OVERLAP_CHANCE = 0.6;
const MOST_AT_ONCE = 3;

/** Faults that strike together. Weir must recover from each round before the next. */
export type Round = Fault[];

/** Deals from shuffled decks that hold each kind by its share. A kind's first fault is alone, to be timed. */
export function planRounds(kinds: Fault[], count: number, random: Random): Round[] {
  const dealt: Fault[] = [];
  while (dealt.length < count) {
    const deck = kinds.flatMap((kind) => Array<Fault>(kind.share).fill(kind));
    dealt.push(...shuffled(deck, random));
  }
  const alone: Round[] = [];
  const together: Round[] = [];
  for (const fault of dealt.slice(0, count)) {
    if (!alone.some(([other]) => other === fault) || !random.chance(OVERLAP_CHANCE)) {
      alone.push([fault]);
      continue;
    }
    const open = together.find((round) => round.length < MOST_AT_ONCE && !clashes(fault, round));
    if (open) open.push(fault);
    else together.push([fault]);
  }
  return shuffled([...alone, ...together], random);
}

function clashes({ subjects }: Fault, round: Round): boolean {
  return round.some((other) => other.subjects.some((subject) => subjects.includes(subject)));
}

function shuffled<T>(items: T[], random: Random): T[] {
  const left = [...items];
  return items.map(() => left.splice(random.below(left.length), 1)[0]!);
}
