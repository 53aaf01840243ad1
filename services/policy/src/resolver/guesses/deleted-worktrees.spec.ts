import { INITIAL_POLICY, rulesAlone } from '../../rules/policy';
import { repositoryKey } from '../disk/git-remotes';
import { Resolver } from '../index';
import { rulesOf, Scratch } from '../scratch.fixture';

const GONE = 'codex/worktrees/a1b2/shop';
const URL = 'https://github.com/acme/shop';

let tree: Scratch;
beforeEach(() => {
  tree = new Scratch();
});
afterEach(() => tree.dispose());

function clone(directory, url = 'git@github.com:acme/shop.git') {
  tree.repository(directory);
  tree.git(directory, 'remote', 'add', 'origin', url);
}
const repository = (url = URL) => tree.ask((resolver) => resolver.verdict(`repository:${url}`));

describe('a worktree that Codex has deleted', () => {
  it.each([
    ['has a rule', () => tree.rule('code/shop', 'local-only')],
    ['has a marker that was seen', () => (tree.mark('code/shop', 'local-only'), tree.classOf('code/shop'))],
    [
      'lies directly in a private directory',
      () => (tree.mkdir('code/shop'), tree.rule('code', 'local-only')),
    ],
    [
      'was worked in',
      () => (tree.mkdir('a/b/shop/src'), tree.classOf('a/b/shop/src'), tree.rule('a', 'local-only')),
    ],
  ])('is private if a directory of its name %s', (_, prepare) => {
    prepare();
    expect(tree.verdict(`${GONE}/src`).cause).toMatchObject({
      class: 'local-only',
      note: expect.stringContaining('worktree of'),
    });
    expect(tree.classOf('codex/worktrees/a1b2/blog')).toBe('full');
  });

  it('takes the class of the same place, also among many paths that start alike', () => {
    tree.rule('code/shop/secret', 'ignore');
    const subjects = ['src/a', 'secret/a', 'src/b'].map((path) => `touched:${tree.at(GONE)}/${path}`);
    const classes = tree.ask((resolver) => resolver.verdicts(subjects)).map((verdict) => verdict.class);
    expect(classes).toEqual(['full', 'ignore', 'full']);
    expect([tree.classOf(GONE), tree.classOf(GONE, 'searched')]).toEqual(['full', 'ignore']);
  });

  it('is judged by its own checkout alone if Weir saw it', () => {
    tree.repository('work/shop');
    tree.worktree('work/shop', GONE);
    tree.rule('secret/shop', 'ignore');
    expect(tree.classOf(GONE)).toBe('full');
    tree.remove('codex');
    expect(tree.classOf(GONE)).toBe('full');
  });

  it('stays private once the checkout is deleted too, and opens with its rule', () => {
    clone('clients/acme/shop');
    tree.classOf('clients/acme/shop');
    tree.rule('clients', 'local-only');
    expect(tree.classOf(GONE)).toBe('local-only');
    tree.remove('clients/acme');
    tree.classOf('clients/acme/shop');
    expect([tree.classOf(GONE), repository().class]).toEqual(['local-only', 'local-only']);
    tree.rules.directories.clear();
    expect([tree.classOf(GONE), repository().class]).toEqual(['full', 'full']);
  });

  it('under a private default needs an open checkout, or a rule of its own', () => {
    tree.rules.default = 'ignore';
    tree.rule('codex/worktrees', 'full');
    tree.rule('work/shop', 'full');
    tree.rule('codex/worktrees/c3', 'full');
    const classes = [GONE, 'codex/worktrees/a1b2/blog', 'codex/worktrees/c3/blog'].map((path) =>
      tree.classOf(path),
    );
    expect(classes).toEqual(['full', 'local-only', 'full']);
  });

  it('is not brought into a scope by a guess', () => {
    tree.rule('work/shop', 'full');
    tree.within = ['work/shop'];
    expect(tree.verdict(GONE).outside).toBe(true);
  });

  it('is matched on a cluster with the rules, but not those of another user’s home', () => {
    const resolver = new Resolver(rulesOf({ '/home/ada/shop': 'ignore' }), undefined);
    const classOf = (user) => resolver.verdict(`cwd:/home/${user}/.codex/worktrees/a1/shop`).class;
    expect([classOf('ada'), classOf('bob')]).toEqual(['ignore', 'full']);
  });

  it('is erased with a checkout only if it can have belonged to no other', () => {
    const erasing = (directories) =>
      new Resolver(
        rulesAlone({ ...INITIAL_POLICY, directories }, { kind: 'directory', target: '/a/shop' }),
        undefined,
      ).verdict('cwd:/home/ada/.codex/worktrees/a1/shop').class;
    expect([erasing(new Map()), erasing(new Map([['/b/shop', 'full']]))]).toEqual(['ignore', 'local-only']);
  });
});

describe('a repository', () => {
  it.each([
    'git@github.com:acme/shop.git',
    'ssh://git@github.com:22/acme/shop.git/',
    'https://ada:[redacted:url-password]@GitHub.com/Acme/shop.git',
    'github.com:/acme/shop',
  ])('is the same as %s', (url) => expect(repositoryKey(url)).toBe(repositoryKey(URL)));

  it('takes the strictest class of the checkouts that have it as a remote, and is within any scope', () => {
    clone('work/shop');
    clone('clients/renamed');
    clone('clients/blog', 'git@github.com:acme/blog.git');
    tree.git('clients/blog', 'config', 'submodule.part.url', `${URL}2`);
    tree.classOf('work/shop');
    tree.within = ['elsewhere'];
    expect(repository()).toEqual({ class: 'full' });
    tree.rule('clients', 'local-only');
    expect([repository().class, repository(`${URL}2`).class]).toEqual(['local-only', 'full']);
  });

  it('under a private default is open only if an open checkout has it, or on a cluster, which knows of none', () => {
    tree.rules.default = 'ignore';
    clone('work/shop');
    tree.rule('work', 'full');
    expect([repository().class, repository(`${URL}2`).class]).toEqual(['full', 'local-only']);
    expect(new Resolver(tree.rules, undefined).verdict(`repository:${URL}2`).class).toBe('full');
  });
});
