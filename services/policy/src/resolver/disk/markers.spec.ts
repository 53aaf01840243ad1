import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { Scratch } from '../scratch.fixture';

let tree: Scratch;
beforeEach(() => {
  tree = new Scratch();
});
afterEach(() => tree.dispose());

describe('a marker file', () => {
  it.each([
    ['nothing', '', 'ignore'],
    ['only comments', '# local-only\n\n', 'ignore'],
    ['a BOM and CRLF', '\uFEFF# mine\r\n\r\n  Local-Only\r\n', 'local-only'],
    ['bare carriage returns', '# mine\rlocal-only\r', 'local-only'],
    ['a comment against the word', 'local-only# why', 'local-only'],
    ['UTF-16', Buffer.from('\uFEFFlocal-only\r\n', 'utf16le'), 'local-only'],
    ['big-endian UTF-16', Buffer.from('\uFEFFlocal-only', 'utf16le').swap16(), 'local-only'],
    ['megabytes after the word', `local-only\n${'x'.repeat(3e6)}`, 'local-only'],
  ])('is read when it holds %s', (_, content, expected) => {
    tree.mark('a', content);
    const cause = { by: 'marker', at: tree.at('a/.hypignore'), class: expected };
    expect(tree.verdict('a/b')).toEqual({ class: expected, cause });
  });

  it.each([
    ['says full', () => tree.mark('a', 'full')],
    ['holds a glob', () => tree.mark('a', '*.log\nlocal-only')],
    ['has a word cut by the read limit', () => tree.mark('a', `${' '.repeat(65526)}local-only-not`)],
    ['is a directory', () => tree.mkdir('a/.hypignore')],
    ['is a pipe', () => execFileSync('mkfifo', [tree.at('a/.hypignore')])],
    ['is a dangling link', () => tree.link('a/.hypignore', 'nothing')],
    ['is a link to itself', () => tree.link('a/.hypignore', 'a/.hypignore')],
  ])('means ignore, with a warning, when it %s', (_, make) => {
    tree.mkdir('a');
    make();
    const note = expect.stringContaining(tree.at('a/.hypignore'));
    expect(tree.verdict('a')).toMatchObject({ class: 'ignore', cause: { note } });
  });

  it('is absent from paths that cannot exist, which take the marker above', () => {
    tree.mark('a', 'local-only');
    writeFileSync(tree.at('a/file'), '');
    tree.link('a/loop', 'a/loop');
    tree.link('a/longer', 'a/longer/x');
    for (const path of [
      'no/such',
      'file/x',
      'loop/x',
      'longer',
      'nul\0/x',
      'n'.repeat(5000),
      'x/'.repeat(2e5),
    ]) {
      expect(tree.classOf(`a/${path}`)).toBe('local-only');
    }
  });
});

describe('markers and rules together', () => {
  it.each([
    [{}, {}, 'full', 'full'],
    [{ a: 'ignore', 'a/b': 'local-only' }, {}, 'full', 'local-only'],
    [{ a: 'local-only' }, { 'a/b': 'full' }, 'full', 'local-only'],
    [{ 'a/b': 'local-only' }, { a: 'ignore' }, 'full', 'ignore'],
    [{}, { a: 'ignore', 'a/b': 'full' }, 'full', 'full'],
    [{}, { a: 'full' }, 'local-only', 'full'],
    [{}, { 'a/bc': 'local-only' }, 'full', 'full'],
    [{}, { a: 'from-a-newer-version' }, 'full', 'ignore'],
  ])('markers %j, rules %j and default %s make a/b %s', (markers, rules, fallback, expected) => {
    for (const [directory, word] of Object.entries(markers)) tree.mark(directory, word);
    for (const [directory, name] of Object.entries(rules)) tree.rule(directory, name);
    tree.rules.default = fallback;
    expect(tree.classOf('a/b')).toBe(expected);
  });

  it('are explained with the deciding cause first', () => {
    tree.mark('a', 'ignore');
    tree.mark('a/b', 'local-only');
    tree.rule('a', 'ignore');
    tree.rule('a/b', 'full');
    expect(tree.ask((resolver) => resolver.explain(tree.at('a/b/c')))).toEqual({
      class: 'local-only',
      because: [
        { by: 'marker', at: tree.at('a/b/.hypignore'), class: 'local-only' },
        { by: 'rule', at: tree.at('a/b'), class: 'full' },
        { by: 'marker', at: tree.at('a/.hypignore'), class: 'ignore' },
        { by: 'rule', at: tree.at('a'), class: 'ignore' },
      ],
    });
  });
});

describe('a marker that cannot be read', () => {
  beforeEach(() => tree.mark('a/b', 'local-only'));

  it.each(['a/b/.hypignore', 'a/b'])('leaves a cwd without a verdict while %s is closed', (closed) => {
    tree.whileClosed(closed, () => {
      expect(tree.verdict('a/b/c')).toMatchObject({
        class: null,
        cause: { by: 'unreadable', at: tree.at('a/b') },
      });
      expect(tree.classOf('a')).toBe('full');
    });
    expect(tree.classOf('a/b/c')).toBe('local-only');
  });

  it.each([
    ['a/b', 'full', 'full'],
    ['a/b/c', 'local-only', 'local-only'],
    ['a', 'ignore', 'ignore'],
    ['a', 'local-only', null],
  ])('with a rule on %s of %s gives %s', (directory, name, expected) => {
    tree.whileClosed('a/b', () => {
      tree.rule(directory, name);
      expect(tree.classOf('a/b/c')).toBe(expected);
    });
  });

  it('does not matter beneath a nearer marker', () => {
    tree.mark('a', 'ignore');
    tree.whileClosed('a/.hypignore', () => expect(tree.classOf('a/b')).toBe('local-only'));
  });

  it('is waited for under an ignore marker, which it may loosen', () => {
    tree.mark('a', 'ignore');
    tree.whileClosed('a/b', () => {
      expect(tree.classOf('a/b')).toBeNull();
      expect(tree.classOf('a/b/file', 'touched')).toBe('ignore');
    });
  });

  it('counts as last seen for a touched path, and once a rule has settled it', () => {
    tree.whileClosed('a/b', () => expect(tree.classOf('a/b/file', 'touched')).toBe('full'));
    tree.classOf('a/b');
    tree.whileClosed('a/b', () => {
      expect(tree.classOf('a/b/file', 'touched')).toBe('local-only');
      tree.rule('a/b', 'full');
      expect(tree.classOf('a/b')).toBe('local-only');
    });
  });
});
