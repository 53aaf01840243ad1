import { isAbsolutePath, isWithin } from '.';

it('takes as absolute only what a rule can name', () => {
  const absolute = ['/', '/a', '//a/b', 'C:\\a', 'c:/', '\\\\nas\\home', '\\\\?\\C:\\a'];
  expect([...absolute, '', 'a', 'C:a', '~/a', '\\a'].filter(isAbsolutePath)).toEqual(absolute);
});

it.each([
  ['/a', '/a', true],
  ['/a/', '/a//b', true],
  ['/', '/a', true],
  ['/a', '/a/..b', true],
  ['C:\\A', 'c:/a/b', true],
  ['/a', '/ab', false],
  ['/a', '/A/b', false],
  ['/a/b', '/a', false],
  ['/a', '/a/../b', false],
  ['C:\\a', 'D:\\a', false],
  ['a', 'a/b', false],
])('%s holds %s: %s', (folder, path, expected) => {
  expect(isWithin(folder, path)).toBe(expected);
});
