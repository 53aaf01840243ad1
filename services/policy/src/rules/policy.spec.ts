import { Resolver } from '../resolver';
import { canonicalRule, evolve, INITIAL_POLICY, setRule } from './policy';

it.each([
  ['session', ' Padded '],
  ['session', 'line\n'],
  ['source', 'tool '],
] as const)('covers the %s %j with a rule that names it exactly', (kind, target) => {
  const rule = { ...canonicalRule({ kind, target }), class: 'local-only' } as const;
  const policy = setRule(INITIAL_POLICY, rule, 'admin').reduce(evolve, INITIAL_POLICY);
  expect(new Resolver(policy, undefined).verdict(`${kind}:${target}`).class).toBe('local-only');
});

describe('a cause', () => {
  const set = (kind, target, name) => ({ type: 'rule-set', kind, target, class: name, actor: 'ada' });
  const events = [
    set('directory', '/a/diary', 'local-only'),
    { type: 'redaction-set', redact: false, actor: 'ada' },
    set('session', 's', 'ignore'),
    { type: 'default-set', class: 'local-only', actor: 'ada' },
    set('directory', '/a/taxes', 'local-only'),
    set('source', 'codex', 'local-only'),
    set('directory', '/work', 'full'),
  ];
  const resolverAfter = (all) => new Resolver(all.reduce(evolve, INITIAL_POLICY), undefined);

  it.each([
    ['touched:/a/diary/x', 1],
    ['session:s', 3],
    ['cwd:/b', 4],
    ['searched:/a', 5],
    ['source:codex', 6],
    ['private:', 6],
  ])('of %s has the version %d, at which its latest rule was set', (subject, since) => {
    expect(resolverAfter(events).verdict(subject).cause.since).toBe(since);
  });

  it('is new when its rule was lifted and set again', () => {
    const lifted = { type: 'rule-unset', kind: 'directory', target: '/a/diary', actor: 'ada' };
    expect(resolverAfter([...events, lifted, events[0]]).verdict('cwd:/a/diary').cause.since).toBe(9);
  });

  it('has no version in an explanation', () => {
    expect(resolverAfter(events).explain('/a/diary').because).toStrictEqual([
      { by: 'rule', at: '/a/diary', class: 'local-only' },
    ]);
  });
});
