import { INITIAL_POLICY, rulesAlone } from '../../rules/policy';
import { Resolver } from '../index';
import { rulesOf, Scratch } from '../scratch.fixture';

const KEY = `sk-${'0123456789abcdef'.repeat(2)}`;
const HIDDEN = '[redacted:openai-key]';

it.each([
  [`cwd:/a/${HIDDEN}/src`, `/a/${KEY}`, 'ignore'],
  [`touched:/a/old-${HIDDEN}/notes.md`, `/a/old-${KEY}`, 'ignore'],
  [`searched:/a/${HIDDEN}`, `/a/${KEY}/notes`, 'ignore'],
  [`cwd:/mnt/c/${HIDDEN}`, `c:\\${KEY}`, 'ignore'],
  [`touched:/a/*/${HIDDEN}`, '/a/diary', 'ignore'],
  [`cwd:/home/ada/.codex/worktrees/a1/${HIDDEN}`, `/a/${KEY}`, 'ignore'],
  [`cwd:/a/${HIDDEN}`, '/a/diary', 'local-only'],
  [`cwd:/a/token=${HIDDEN}`, '/a/token=x/diary', 'local-only'],
  [`touched:~/${HIDDEN}/notes.md`, `/home/ada/${KEY}`, 'local-only'],
  [`touched:**/${HIDDEN}/notes.md`, `/a/${KEY}`, 'local-only'],
  [`cwd:/a/old-${HIDDEN}`, `/a/${KEY}`, 'full'],
  [`touched:/b/${HIDDEN}`, `/a/${KEY}`, 'full'],
])('%s, with %s ignored, is %s', (subject, directory, expected) => {
  expect(new Resolver(rulesOf({ [directory]: 'ignore' }), undefined).verdict(subject).class).toBe(expected);
});

it('is neither opened nor brought into a scope by a guess', () => {
  const resolver = new Resolver(rulesOf({ [`/a/${KEY}`]: 'full' }, 'local-only'), undefined, [`/a/${KEY}`]);
  expect(resolver.verdict(`cwd:/a/${HIDDEN}`)).toMatchObject({ class: 'local-only', outside: true });
});

it.each([
  [`/a/${KEY}`, false],
  ['/a/x', false],
  [`/a/${HIDDEN}`, true],
  ['/a', true],
])('is erased with %s: %s', (target, expected) => {
  const resolver = new Resolver(rulesAlone(INITIAL_POLICY, { kind: 'directory', target }), undefined);
  for (const kind of ['cwd', 'touched', 'searched'])
    expect(resolver.verdict(`${kind}:/a/${HIDDEN}/src`).class === 'ignore').toBe(expected);
});

it('leads to a marker that was never seen, and keeps it when the directory goes', () => {
  const tree = new Scratch();
  try {
    tree.mark(`a/${KEY}`, 'local-only');
    expect(tree.classOf(`a/${HIDDEN}/src`)).toBe('local-only');
    tree.remove('a');
    expect(tree.classOf(`a/${HIDDEN}/src`)).toBe('local-only');
  } finally {
    tree.dispose();
  }
});
