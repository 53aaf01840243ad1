import { homedir } from 'node:os';
import { resolveTyped, currentDirectory, sinkTarget } from './paths';

it.each(['C:\\Users\\ada', 'c:/users/ada', '\\\\server\\share', '//server/share'])(
  'leaves %s alone',
  (path) => {
    expect(resolveTyped(path)).toBe(path);
  },
);

it('expands only a leading ~ of its own', () => {
  expect(resolveTyped('~/a/../b/')).toBe(`${homedir()}/b`);
  expect(resolveTyped('~ada')).toBe(`${currentDirectory()}/~ada`);
});

it('does not take an empty path for the current directory', () => {
  expect(() => resolveTyped('')).toThrow('cannot be empty');
});

it('leaves to the server the targets that only it can resolve', () => {
  for (const url of ['s3://bucket/a', 'weir+https://host', 'kafka:rows'])
    expect(sinkTarget(url, false)).toBe(url);
  expect(sinkTarget('archive', true)).toBe('archive');
  expect(sinkTarget('backup:2026', false)).toBe(`${currentDirectory()}/backup:2026`);
});
