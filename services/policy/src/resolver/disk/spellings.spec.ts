import { writeFileSync } from 'node:fs';
import { ruleDirectory } from '@weir/shared/contracts/paths';
import { Resolver } from '../index';
import { rulesOf, Scratch } from '../scratch.fixture';

const [NFC, NFD] = ['caf\u00e9', 'cafe\u0301'];

let tree: Scratch;
beforeEach(() => {
  tree = new Scratch();
});
afterEach(() => tree.dispose());

describe('the text of a path', () => {
  const classUnder = (directory, name, fallback, cwd) =>
    new Resolver(rulesOf({ [ruleDirectory(directory)]: name }, fallback), undefined).verdict(`cwd:${cwd}`)
      .class;

  it.each([
    ['/a/b', '//a/./x/..//b/'],
    ['/a', '/../../a'],
    [`/${NFC}`, `/${NFD}`],
    ['C:\\Users\\Ada', 'c:/users/ada/'],
    ['C:\\Users\\Ada', '\\\\?\\C:\\USERS\\x\\..\\Ada'],
    ['C:\\', '\\\\?\\c:'],
    ['\\\\Server\\Share\\a', '\\\\?\\UNC\\server\\share\\..\\a'],
  ])('%s and %s are one directory', (one, other) => {
    expect(ruleDirectory(other)).toBe(ruleDirectory(one));
    expect(classUnder(one, 'ignore', 'full', other)).toBe('ignore');
    expect(classUnder(one, 'full', 'ignore', other)).toBe('full');
  });

  it.each([
    ['/a/B', 'ignore', '/A/b/c', 'ignore'],
    ['/ΟΔΟΣ', 'ignore', '/οδοσ', 'ignore'],
    ['/a/B', 'full', '/a/b', 'local-only'],
    ['/a', 'ignore', '/a\\b', 'local-only'],
    ['c:\\a', 'ignore', 'd:\\a', 'local-only'],
    ['\\\\server\\share', 'full', '//Server/share/a', 'full'],
    ['\\\\server\\share', 'full', '/server/share/a', 'local-only'],
    ['//server/share', 'ignore', '\\\\server\\share\\a', 'ignore'],
  ])('a rule on %s of %s makes %s %s', (directory, name, cwd, expected) => {
    expect(classUnder(directory, name, 'local-only', cwd)).toBe(expected);
  });

  it.each(['', 'a/b', '~/a', 'C:a', '\\a'])('%j is relative: no rule, and local-only as a cwd', (path) => {
    expect(ruleDirectory(path)).toBeUndefined();
    const verdict = new Resolver(rulesOf(), undefined).verdict(`cwd:${path}`);
    expect(verdict).toMatchObject({ class: 'local-only', cause: { by: 'relative-path' } });
  });

  it('finds a marker under another case or Unicode form, also once it is gone', () => {
    tree.mark(`${NFC}/Diary`, 'local-only');
    expect(tree.classOf(`${NFD}/diary/x`)).toBe('local-only');
    tree.remove(NFC);
    expect(tree.classOf(`${NFD}/DIARY`)).toBe('local-only');
  });

  it('is all that counts without a machine', () => {
    tree.mark('a');
    expect(new Resolver(rulesOf(), undefined).verdict(`cwd:${tree.at('a')}`)).toEqual({ class: 'full' });
  });
});

describe('symbolic links', () => {
  it('lead to a marker, also when the rest of the path is missing', () => {
    tree.mark('private');
    tree.link('work/one', './two');
    tree.link('work/two', '../private/gone');
    expect(tree.verdict('work/one/x').cause).toMatchObject({
      class: 'ignore',
      note: expect.stringContaining('link'),
    });
  });

  it('keep the marker above them, unless one behind them is nearer', () => {
    tree.mark('private');
    tree.mkdir('open');
    tree.mark('open/notes', 'local-only');
    tree.link('private/out', 'open');
    expect(tree.classOf('private/out')).toBe('ignore');
    expect(tree.classOf('private/out/notes/x')).toBe('local-only');
    expect(tree.classOf('open')).toBe('full');
  });

  it('are climbed out of both by the text and as the kernel does', () => {
    tree.mkdir('far/deep');
    tree.link('near/link', 'far/deep');
    tree.mark('far/one');
    tree.mark('near/two');
    expect(['one', 'two', 'three'].map((name) => tree.classOf(`near/link/../${name}`))).toEqual([
      'ignore',
      'ignore',
      'full',
    ]);
  });

  it('are resolved in a rule whose stored form is not the name on disk', () => {
    tree.link(NFD, 'real');
    tree.rule(NFC, 'ignore');
    expect(tree.classOf('real/x')).toBe('ignore');
  });

  it.each([
    ['the link', 'the default', 'a/link'],
    ['the target', 'the default', 'a/real'],
    ['the link', 'a wider rule', 'a/link'],
  ])('let a full rule on %s carve %s', (_, wider, directory) => {
    tree.mkdir('a/real');
    tree.link('a/link', 'a/real');
    if (wider === 'the default') tree.rules.default = 'ignore';
    else tree.rule('a', 'ignore');
    tree.rule(directory, 'full');
    expect(['a/link/x', 'a/real/x', 'a/other'].map((path) => tree.classOf(path))).toEqual([
      'full',
      'full',
      'ignore',
    ]);
  });

  it('keep a rule above them, though their target is a hole in it', () => {
    tree.link('a/diary/link', 'a/real');
    tree.rule('a', 'ignore');
    tree.rule('a/real', 'full');
    expect([tree.classOf('a/diary/link'), tree.classOf('a/real')]).toEqual(['ignore', 'full']);
  });

  it('carry no full rule into a rule that they do not lie beneath', () => {
    tree.rule('private', 'ignore');
    tree.rule('work/current', 'full');
    tree.link('work/current', 'private/plans');
    expect([tree.classOf('work/current'), tree.classOf('private/plans')]).toEqual(['ignore', 'ignore']);
  });

  it('above both a rule and its hole leave the hole open', () => {
    tree.link('home', 'disk');
    tree.rule('home/ada', 'ignore');
    tree.rule('home/ada/work', 'full');
    const paths = ['home/ada/work', 'disk/ada/work', 'disk/ada'];
    expect(paths.map((path) => tree.classOf(path))).toEqual(['full', 'full', 'ignore']);
  });

  it('do not open what they point to from inside a full directory', () => {
    tree.rules.default = 'local-only';
    tree.rule('work', 'full');
    tree.link('work/link', 'elsewhere');
    expect(tree.classOf('work/link')).toBe('local-only');
  });

  it('keep a rule above them that the full target is no hole in', () => {
    tree.link('private/link', 'work');
    tree.rule('private', 'ignore');
    tree.rule('work', 'full');
    expect([tree.classOf('private/link'), tree.classOf('work')]).toEqual(['ignore', 'full']);
  });
});

describe('git worktrees', () => {
  beforeEach(() => {
    tree.repository('code/main');
    tree.worktree('code/main', 'trees/one');
  });

  it('take the class of the same place in the main checkout, and give it none', () => {
    tree.mark('code/main/secret', 'local-only');
    tree.rule('code/main/vault', 'ignore');
    tree.rule('trees/one/own', 'ignore');
    const paths = ['trees/one/secret/x', 'trees/one/vault', 'trees/one/src', 'code/main/own'];
    expect(paths.map((path) => tree.classOf(path))).toEqual(['local-only', 'ignore', 'full', 'full']);
  });

  it('are found by a relative gitdir, and inside their own checkout', () => {
    writeFileSync(tree.at('trees/one/.git'), 'gitdir: ../../code/main/.git/worktrees/one\r\n');
    tree.worktree('code/main', 'code/main/.trees/two');
    tree.mark('code/main/secret');
    expect([tree.classOf('trees/one/secret'), tree.classOf('code/main/.trees/two/secret')]).toEqual([
      'ignore',
      'ignore',
    ]);
  });

  it('of a full checkout keep the default until their own place is opened too', () => {
    tree.rules.default = 'local-only';
    tree.rule('code/main', 'full');
    expect(tree.classOf('trees/one/src')).toBe('local-only');
    tree.rule('trees', 'full');
    expect(tree.classOf('trees/one/src')).toBe('full');
  });

  it('are not opened by a full rule while the checkout is closed', () => {
    tree.rules.default = 'local-only';
    tree.rule('trees', 'full');
    expect(tree.classOf('trees/one')).toBe('local-only');
  });

  it('keep their checkout once removed, and its marker once it is deleted', () => {
    tree.classOf('trees/one');
    tree.git('code/main', 'worktree', 'remove', tree.at('trees/one'));
    tree.mark('code/main');
    expect(tree.classOf('trees/one/x')).toBe('ignore');
    tree.remove('code');
    expect(tree.classOf('trees/one/x')).toBe('ignore');
  });

  it('name a checkout that was deleted before they were first seen', () => {
    tree.remove('code/main');
    tree.rule('code/main', 'ignore');
    expect(tree.classOf('trees/one')).toBe('ignore');
  });

  it('are not submodules, though a submodule can have one', () => {
    tree.repository('outer');
    tree.git('outer', 'submodule', 'add', tree.at('code/main'), 'part');
    tree.worktree('outer/part', 'trees/part');
    tree.mark('outer/secret');
    tree.mark('outer/part/notes', 'local-only');
    expect([tree.classOf('outer/part/secret'), tree.classOf('trees/part/notes')]).toEqual([
      'full',
      'local-only',
    ]);
  });

  it('of a bare repository have no main checkout', () => {
    tree.git('.', 'clone', '--bare', 'code/main', 'bare/.git');
    tree.worktree('bare/.git', 'trees/bare');
    tree.mark('bare');
    expect(tree.classOf('trees/bare')).toBe('full');
  });

  it('that name each other still get a verdict', () => {
    tree.mkdir('x');
    tree.mark('y');
    writeFileSync(tree.at('x/.git'), `gitdir: ${tree.at('y/.git/worktrees/x')}`);
    writeFileSync(tree.at('y/.git'), `gitdir: ${tree.at('x/.git/worktrees/y')}`);
    expect(tree.classOf('x')).toBe('ignore');
  });
});
