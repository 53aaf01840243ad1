import { Resolver } from '../resolver';
import { canonical, evolve, INITIAL_POLICY, setRule } from './policy';

it.each([
  ['session', ' Padded '],
  ['session', 'line\n'],
  ['source', 'tool '],
] as const)('covers the %s %j with a rule that names it exactly', (kind, target) => {
  const rule = { ...canonical({ kind, target }), class: 'local-only' } as const;
  const policy = setRule(INITIAL_POLICY, rule, 'admin').reduce(evolve, INITIAL_POLICY);
  expect(new Resolver(policy, undefined).verdict(`${kind}:${target}`).class).toBe('local-only');
});
