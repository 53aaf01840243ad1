import { Random } from '../../bench/corpus/random';
import { FAULTS } from './faults';
import { planRounds } from './plan';

const plan = (count, seed) => planRounds(FAULTS, count, new Random(seed));

it.each([1, 2, 3])('has every kind alone among 100 faults, and others that overlap (seed %i)', (seed) => {
  const rounds = plan(100, seed);
  for (const kind of FAULTS) {
    expect(rounds.flat().filter((fault) => fault === kind)).toHaveLength(kind.share);
    expect(rounds).toContainEqual([kind]);
  }
  const overlapping = rounds.filter((round) => round.length > 1);
  expect(overlapping.length).toBeGreaterThan(5);
  for (const subjects of overlapping.map((round) => round.flatMap((fault) => fault.subjects)))
    expect(subjects).toEqual([...new Set(subjects)]);
});

it('is the same for the same seed, and as long as asked', () => {
  expect(plan(250, 7)).toEqual(plan(250, 7));
  expect(plan(250, 7)).not.toEqual(plan(250, 8));
  expect(plan(250, 7).flat()).toHaveLength(250);
});
