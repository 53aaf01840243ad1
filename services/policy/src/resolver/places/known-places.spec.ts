import { INITIAL_POLICY, rulesAlone } from '../../rules/policy';
import { Resolver } from '../index';
import { rulesOf, Scratch } from '../scratch.fixture';

const onCluster = (subject, rules, within?) => new Resolver(rules, undefined, within).verdict(subject);
const WITH_RULE = rulesOf({ '/srv/diary': 'ignore' });
const CLOSED = rulesOf({}, 'local-only');

let tree: Scratch;
beforeEach(() => {
  tree = new Scratch();
});
afterEach(() => tree.dispose());

describe.each(['/home/ada', '/Users/ada', '/root', 'C:/Users/Ada', '~'])('in the home %s', (home) => {
  const subject = (text) => text.replace(':', `:${home}/`);

  it.each([
    'touched:.claude/projects/p/s.jsonl',
    'touched:.claude/plans/calm-otter.md',
    'touched:.claude/a-new-store',
    'touched:.claude/*/p',
    'touched:.claude/skills/../todos/x',
    'touched:.claude/plugins/data/memory/notes.db',
    'touched:.c*/history.jsonl',
    'touched:.claude.json',
    'touched:.claude.json.backup',
    'touched:.config/claude/projects',
    'touched:.codex/memories_v2/MEMORY.md',
    'touched:.codex/state_5.sqlite',
    'touched:.config/Claude/local-agent-mode-sessions/org/account/one/audit.jsonl',
    'touched:.local/share/weir/db',
    'searched:.claude',
    'searched:.codex/worktrees',
    'searched:.config',
  ])('%s is private once anything is, and outside a scope', (text) => {
    expect(onCluster(subject(text), rulesOf(), ['/work'])).toEqual({ class: 'full', outside: true });
    const rules = { ...rulesOf(), sources: new Map([['codex', 'ignore']]) };
    expect(onCluster(subject(text), rules)).toMatchObject({
      class: 'local-only',
      cause: { by: 'weir-data' },
    });
  });

  it.each([
    'touched:.claude',
    'touched:.claude/CLAUDE.md',
    'touched:.claude/settings.json',
    'touched:.claude/skills/*/SKILL.md',
    'touched:.codex/plugins/cache/github/skills/x/SKILL.md',
    'touched:.codex/work.config.toml',
    'searched:.codex/skills',
    'touched:go/pkg/mod/golang.org/x/net/http.go',
    'searched:.cargo/registry',
    'touched:.cache/pip/wheels',
    'touched:Library/Caches/go-build/0a',
    'touched:AppData/Roaming/npm/tsc.cmd',
  ])('%s is open under a private default, and within any scope', (text) => {
    expect(onCluster(subject(text), CLOSED, ['/work'])).toEqual({ class: 'full' });
  });

  it.each([
    'cwd:.cargo/registry',
    'touched:go/src/secret',
    'touched:.cargo/../diary',
    'touched:.ca*/x',
    'touched:.cache/thumbnails/a.png',
    'touched:.local/share/notes',
    'touched:work/.cargo/config.toml',
    'touched:.codex/worktrees/a1/shop/cart.js',
  ])('%s takes a private default', (text) => {
    expect(onCluster(subject(text), CLOSED, ['/work'])).toMatchObject({ class: 'local-only', outside: true });
  });
});

it.each([
  ['/opt/conda/lib/python3.12/os.py', 'full'],
  ['/var/lib/dpkg/status', 'full'],
  ['/var/run/docker.sock', 'full'],
  ['/opt/billing/ledger.csv', 'local-only'],
  ['/var/lib/postgresql/data', 'local-only'],
  ['/run/media/ada/stick', 'local-only'],
])('the touched path %s is %s under a private default', (path, expected) => {
  expect(onCluster(`touched:${path}`, CLOSED).class).toBe(expected);
});

it.each([
  'touched:/home/ada/shop/.claude/notes.md',
  'touched:/home/ada/.codex/worktrees/a1/shop/cart.js',
  'searched:/home/ada/.codex/worktrees/a1/shop',
  'touched:/home/ada/.config/Claude/local-agent-mode-sessions/org/account/one/outputs/a.md',
  'touched:/home/ada/*.md',
  'searched:/home/ada/shop',
])('%s is no copy of a session', (subject) => {
  expect(onCluster(subject, WITH_RULE).class).toBe('full');
});

it('applies rules and markers to toolchains, open files and a session’s own files', () => {
  tree.mark('home/.cargo/git', 'local-only');
  tree.rule('claude/skills/taxes', 'ignore');
  expect(tree.classOf('home/.cargo/git/x', 'touched')).toBe('local-only');
  expect(tree.classOf('claude/skills/taxes/SKILL.md', 'touched')).toBe('ignore');
  expect(tree.classOf('claude/skills/taxes/SKILL.md', 'own-transcript')).toBe('ignore');
});

it('knows this machine’s folders wherever they are, and a store that a link has moved', () => {
  tree.rule('diary', 'ignore');
  tree.link('claude/projects', 'disk/projects');
  const paths = [
    'claude/new/x',
    'disk/projects/p',
    'home/.claude.json',
    'claude',
    'codex/AGENTS.md',
    'disk/x',
  ];
  expect(paths.filter((path) => tree.classOf(path, 'touched') !== 'full')).toEqual(paths.slice(0, 3));
});

describe('a session’s own file', () => {
  it.each(['/home/ada/.claude/plans/a.md', '/scratch/claude/s/a.txt', '~/.claude/plans/a.md'])(
    '%s takes neither the default nor a scope',
    (path) =>
      expect(onCluster(`own-transcript:${path}`, rulesOf({}, 'ignore'), ['/work'])).toEqual({
        class: 'full',
      }),
  );

  it('does not open what it links to', () => {
    tree.rules.default = 'local-only';
    tree.link('claude/plans/a.md', `./${'../'.repeat(20)}srv/diary/tuesday.md`);
    expect(tree.classOf('claude/plans/a.md', 'own-transcript')).toBe('local-only');
  });
});

describe('what may be a copy of anything', () => {
  const PRIVATE = { class: 'local-only', cause: { by: 'anything-private' } };

  it('is open while nothing is private, but outside every scope', () => {
    expect(onCluster('private:', rulesOf({ '/work': 'full' }))).toEqual({ class: 'full' });
    expect(onCluster('private:', rulesOf(), ['/'])).toEqual({ class: 'full', outside: true });
  });

  it.each([
    ['a rule', WITH_RULE],
    ['a default', rulesOf({}, 'ignore')],
    ['an erasure', rulesAlone(INITIAL_POLICY, { kind: 'directory', target: '/a' })],
  ])('is local-only, and no more, under %s', (_, rules) => {
    expect(onCluster('private:', rules)).toMatchObject(PRIVATE);
  });

  it('knows of a marker that a later subject leads to', () => {
    tree.mark('a');
    expect(tree.ask((resolver) => resolver.verdicts(['private:', `cwd:${tree.at('a')}`]))[0]).toMatchObject(
      PRIVATE,
    );
  });
});
