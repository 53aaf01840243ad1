import { writeFileSync } from 'node:fs';
import { ruleDirectory } from '@weir/shared/contracts/paths';
import { INITIAL_POLICY, rulesAlone } from '../../rules/policy';
import { Resolver } from '../index';
import { rulesOf, Scratch } from '../scratch.fixture';

const wsl = (path, distribution = 'Ubuntu') => `\\\\wsl$\\${distribution}${path.replaceAll('/', '\\')}`;

function classOf(subject, rules, fallback = 'full') {
  const stored = Object.entries(rules).map(([directory, name]) => [ruleDirectory(directory), name]);
  return new Resolver(rulesOf(Object.fromEntries(stored), fallback), undefined).verdict(subject).class;
}

describe.each([
  ['C:\\Users\\Ada\\Taxes', '/mnt/c/Users/Ada/Taxes'],
  ['/home/ada/Diary', '\\\\wsl.localhost\\Ubuntu\\home\\ada\\Diary'],
  ['/home/ada/Diary', '\\\\?\\UNC\\wsl$\\Ubuntu\\home\\ada\\Diary'],
  ['/Users/ada/Diary', '/System/Volumes/Data/Users/ada/Diary'],
  ['/tmp/diary', '/private/tmp/diary'],
])('%s and %s', (one, other) => {
  it.each([
    [one, other],
    [other, one],
  ])('are closed, opened and erased together, from %s', (named, asked) => {
    expect(classOf(`cwd:${asked}`, { [named]: 'ignore' })).toBe('ignore');
    expect(classOf(`cwd:${asked}`, { [named]: 'full' }, 'ignore')).toBe('full');
    expect(classOf(`cwd:${asked}2`, { [named]: 'full' }, 'ignore')).toBe('ignore');
    const erasing = new Resolver(rulesAlone(INITIAL_POLICY, { kind: 'directory', target: named }), undefined);
    expect(erasing.verdicts([`cwd:${asked}`, `cwd:${asked}2`]).map((verdict) => verdict.class)).toEqual([
      'ignore',
      'full',
    ]);
  });
});

it.each([
  ['searched:/mnt', 'C:\\Taxes'],
  ['touched:/mnt/*/Taxes/2026.pdf', 'C:\\Taxes'],
  ['searched:/private', '/var/diary'],
  ['searched:/System/Volumes', '/srv/diary'],
  [`searched:${wsl('/')}`, '/srv/diary'],
])('%s reaches %s', (subject, directory) => {
  expect(classOf(subject, { [directory]: 'ignore' })).toBe('ignore');
});

it.each([
  ['/mnt/c/work', { '/mnt': 'ignore' }, 'ignore'],
  ['C:\\work', { '/mnt': 'ignore' }, 'local-only'],
  ['C:\\work', { '/mnt': 'ignore', '/mnt/c/work': 'full' }, 'full'],
  ['/mnt/c/work', { '/mnt': 'ignore', 'C:\\work': 'full' }, 'full'],
  ['/mnt/cd/work', { 'C:\\': 'ignore' }, 'full'],
  ['/private/tmp/a', { '/private': 'ignore' }, 'ignore'],
  ['/tmp/a', { '/private': 'ignore' }, 'full'],
  ['/diary', { '/private/diary': 'ignore' }, 'full'],
  ['C:\\work', { 'C:\\work': 'full', '/mnt/c/work': 'local-only' }, 'local-only'],
])('%s under the rules %j is %s', (cwd, rules, expected) => {
  expect(classOf(`cwd:${cwd}`, rules)).toBe(expected);
});

it.each([
  ['/mnt', 'C:\\work'],
  ['/', 'C:\\work'],
  ['/mnt/c/Work', '/mnt/c/work'],
  ['/srv/Work', wsl('/srv/work')],
  [wsl('/srv/work'), wsl('/srv/work', 'Debian')],
  [wsl('/server/share'), '\\\\server\\share'],
  ['\\\\server\\share', wsl('/server/share')],
])('a full rule on %s does not open %s', (directory, cwd) => {
  expect(classOf(`cwd:${cwd}`, { [directory]: 'full' }, 'local-only')).toBe('local-only');
});

it('knows a client’s folder and the system’s by an alias', () => {
  expect(classOf('touched:/mnt/c/Users/Ada/.codex/sessions', { '/diary': 'ignore' })).toBe('local-only');
  expect(classOf('touched:/mnt/c/Windows/System32/cmd.exe', {}, 'local-only')).toBe('full');
});

describe('on a machine', () => {
  let tree: Scratch;
  beforeEach(() => {
    tree = new Scratch();
  });
  afterEach(() => tree.dispose());
  const verdict = (subject) => tree.ask((resolver) => resolver.verdict(subject));

  it.each([wsl, (path) => `/System/Volumes/Data${path}`])('an alias leads to markers and links', (alias) => {
    tree.mark('diary', 'local-only');
    tree.link('work/notes', 'diary');
    const classes = ['work/notes/x', 'work'].map((path) => verdict(`cwd:${alias(tree.at(path))}`).class);
    expect(classes).toEqual(['local-only', 'full']);
    expect(verdict(`searched:${alias(tree.at('diary/..'))}`).class).toBe('local-only');
  });

  it('a drive keeps the marker that was seen where it was mounted', () => {
    tree.saved.set('/mnt/q/Taxes', { marker: { class: 'ignore', directory: { device: 1, inode: 1 } } });
    expect([verdict('cwd:Q:\\Taxes\\2026').class, verdict('cwd:Q:\\work').class]).toEqual(['ignore', 'full']);
  });

  it('a worktree that the other system made has its main checkout', () => {
    tree.mkdir('tree');
    writeFileSync(tree.at('tree/.git'), 'gitdir: Q:/Taxes/.git/worktrees/tree\n');
    tree.rules.directories.set('q:\\taxes', 'ignore');
    expect(tree.classOf('tree')).toBe('ignore');
  });
});
