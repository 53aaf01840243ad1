import { absolutePath } from './absolute-path';

it.each([
  ['/a//b/./c/', '/w', '/a/b/c'],
  ['/', '/w', '/'],
  ['b/c', '/w/', '/w/b/c'],
  ['.', '/w', '/w'],
  ['link/../x', '/w', '/w/link/../x'],
  ['~', undefined, '/home/ada'],
  ['${HOME}/x', undefined, '/home/ada/x'],
  ['~bob/x', undefined, '/home/ada/../bob/x'],
  ['~$report.docx', '/w', '/w/~$report.docx'],
  ['file:///a/my%20notes', undefined, '/a/my notes'],
  ['file:///C:/a/b', undefined, 'C:/a/b'],
  ['../x/y', 'C:\\w', 'C:\\w\\..\\x\\y'],
  ['\\x', 'C:\\w', 'C:\\x'],
  ['/d/x', 'C:\\w', 'd:\\x'],
  ['/d/x', '/w', '/d/x'],
  ['\\\\?\\C:\\x', '/w', 'C:\\x'],
  ['\\\\nas\\share\\x\\', '/w', '\\\\nas\\share\\x'],
  ['x', undefined, undefined],
  ['x', 'relative', undefined],
  ['https://example.com/x', '/w', undefined],
  ['', '/w', undefined],
])('reads %p in %p as %p', (path, cwd, expected) => {
  expect(absolutePath(path, cwd, '/home/ada')).toBe(expected);
});
