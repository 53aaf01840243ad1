import { Scratch } from '../scratch.fixture';

let tree: Scratch;
beforeEach(() => {
  tree = new Scratch();
});
afterEach(() => tree.dispose());

describe('a marked directory', () => {
  beforeEach(() => {
    tree.mark('top/a', 'local-only');
    tree.mkdir('top/a/b');
    tree.classOf('top/a/b');
  });

  it.each([
    ['deleted', () => tree.remove('top/a')],
    ['deleted with its parent', () => tree.remove('top')],
    ['moved', () => tree.move('top/a', 'elsewhere')],
  ])('keeps its marker once %s, also for paths never seen', (_, vanish) => {
    vanish();
    expect(['top/a', 'top/a/b', 'top/a/new/x'].map((path) => tree.classOf(path))).toEqual(
      Array(3).fill('local-only'),
    );
    expect(tree.classOf('top/other')).toBe('full');
  });

  it('is lifted and forgotten when just the marker is deleted', () => {
    tree.remove('top/a/.hypignore');
    expect(tree.classOf('top/a')).toBe('full');
    expect(JSON.stringify([...tree.saved])).not.toContain('local-only');
  });

  it.each(['device', 'inode', 'bornMs'])('keeps its marker when one of another %s has its path', (part) => {
    tree.remove('top/a/b');
    tree.remove('top/a/.hypignore');
    tree.saved.get(tree.at('top/a')).marker.directory[part] = 1;
    expect(tree.classOf('top/a/new')).toBe('local-only');
  });

  it('keeps its marker when made anew, until one is written, seen and deleted', () => {
    tree.move('top/a', 'old');
    tree.mkdir('top/a');
    expect(tree.verdict('top/a').cause).toMatchObject({
      class: 'local-only',
      note: expect.stringContaining('To lift'),
    });
    tree.mark('top/a');
    expect(tree.classOf('top/a')).toBe('ignore');
    tree.remove('top/a/.hypignore');
    expect(tree.classOf('top/a')).toBe('full');
  });

  it('leaves its marker with the old path of a subdirectory that moved out', () => {
    tree.move('top/a/b', 'out');
    tree.remove('top/a/.hypignore');
    expect(['top/a/b/x', 'top/a', 'out'].map((path) => tree.classOf(path))).toEqual([
      'local-only',
      'full',
      'full',
    ]);
  });

  it('still governs a deleted subdirectory when its marker changes', () => {
    tree.remove('top/a/b');
    tree.mark('top/a', 'ignore');
    expect(tree.classOf('top/a/b')).toBe('ignore');
  });
});

describe('a link', () => {
  const changes = [
    ['removed', () => tree.remove('link')],
    ['re-pointed', () => tree.link('link', 'open')],
    ['replaced by a directory', () => (tree.remove('link'), tree.mkdir('link'))],
  ];

  beforeEach(() => {
    tree.mkdir('real', 'open');
    tree.link('link', 'real');
  });

  it.each(changes)('once %s still ties old rows to its target', (_, change) => {
    expect(tree.classOf('link/x')).toBe('full');
    change();
    tree.mark('real');
    expect([tree.classOf('link/x'), tree.classOf('open')]).toEqual(['ignore', 'full']);
  });

  it.each(changes)('once %s still ties a rule on it to its target', (_, change) => {
    tree.rule('link', 'local-only');
    change();
    expect(tree.classOf('real/x')).toBe('local-only');
  });

  it('with a full rule stays open when re-pointed, and no longer opens its old target', () => {
    tree.rules.default = 'ignore';
    tree.rule('link', 'full');
    tree.link('link', 'open');
    expect(['link', 'open', 'real'].map((path) => tree.classOf(path))).toEqual(['full', 'full', 'ignore']);
  });

  it('that has looped in several ways still gets a verdict', () => {
    for (const target of ['link/a', 'link/b', 'link/c', 'real']) {
      tree.link('link', target);
      tree.classOf('link');
    }
    tree.mark('real');
    expect(tree.classOf('link')).toBe('ignore');
  });
});

it('remembers a cwd for as long as it exists, so that a search finds a later marker', () => {
  tree.mkdir('top/a/b', 'top/c');
  for (const cwd of ['top/a/b', 'top/c']) tree.classOf(cwd);
  tree.mark('top/a');
  tree.remove('top/c');
  expect(tree.classOf('top', 'searched')).toBe('ignore');
  expect(tree.saved.has(tree.at('top/c'))).toBe(false);
});

it('stores nothing for plain paths that are touched, and nothing twice', () => {
  tree.repository('plain');
  tree.classOf('plain', 'touched');
  expect([...tree.saved]).toEqual([]);
  tree.mark('a');
  tree.classOf('a');
  const first = tree.saved.get(tree.at('a'));
  tree.classOf('a');
  expect(tree.saved.get(tree.at('a'))).toBe(first);
  expect(first).toMatchObject({ marker: { class: 'ignore' } });
});
