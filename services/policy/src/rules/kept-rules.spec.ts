import { isStricter, type PrivacyClass } from '@weir/shared/contracts/privacy';
import { Resolver } from '../resolver';
import { evolve, INITIAL_POLICY } from './policy';
import { eventsToReach, type KeptRules, keptRulesOf, stricterOf } from './kept-rules';

const CLASSES: PrivacyClass[] = ['full', 'local-only', 'ignore'];
const DIRECTORIES = ['/a', '/a/b', '/a/b/c', '/a/d', '/e'];
const SUBJECTS = [...DIRECTORIES.map((path) => `cwd:${path}/x` as const), 'cwd:/z', 'source:s'] as const;

let seed = 14;
const pick = <Item>(items: readonly Item[]) => items[(seed = (seed * 48271) % 2147483647) % items.length];

const someRules = (): KeptRules => ({
  version: 0,
  default: pick(CLASSES),
  redact: pick([true, false]),
  rules: [...DIRECTORIES, 's']
    .filter(() => pick([true, false]))
    .map((target) => ({ kind: target === 's' ? 'source' : 'directory', target, class: pick(CLASSES) })),
});
const policyOf = (kept: KeptRules, from = INITIAL_POLICY) =>
  eventsToReach(from, kept, 'ada').reduce(evolve, from);
const classesUnder = (kept: KeptRules) =>
  SUBJECTS.map((subject) => new Resolver(policyOf(kept), undefined).verdict(subject).class!);

it('gives no subject a looser class than either side does', () => {
  for (let round = 0; round < 300; round++) {
    const [one, other] = [someRules(), someRules()];
    const both = stricterOf(one, other);
    const classes = classesUnder(both);
    const looser = [one, other].flatMap((side) =>
      classesUnder(side).filter((own, at) => isStricter(own, classes[at])),
    );
    expect([one, other, looser, both.redact]).toEqual([one, other, [], one.redact || other.redact]);
    expect(stricterOf(one, one)).toEqual(one);
  }
});

it('takes any rules to any others', () => {
  for (let round = 0; round < 100; round++) {
    const wanted = someRules();
    expect({ ...keptRulesOf(policyOf(wanted, policyOf(someRules()))), version: 0 }).toEqual(wanted);
  }
});
