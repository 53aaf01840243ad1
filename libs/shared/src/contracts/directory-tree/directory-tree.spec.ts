import fc from 'fast-check';
import { directoryTree, everyNode } from './directory-tree';

const counted = (directories) => directories.map((directory) => ({ directory, rows: 2, withheld: 1 }));
const outline = (nodes, indent = '') =>
  nodes.flatMap((node) => [`${indent}${node.name} ${node.rows}`, ...outline(node.children, `${indent}  `)]);

it('collapses chains, sums counts, and puts rows with no directory last', () => {
  const directories = [
    null,
    '/home/ada/shop/src/till',
    '/home/ada/shop',
    '/home/ada/diary/',
    '/home//ada/diary',
  ];
  expect(outline(directoryTree(counted(directories)))).toEqual([
    '/home/ada 8',
    '  diary 4',
    '  shop 4',
    '    src/till 2',
    '(no directory) 2',
  ]);
});

it('joins the spellings of Windows paths, and keeps drives, shares and relative paths apart', () => {
  const directories = [
    'C:\\Users\\Ada\\a',
    'c:/users/ada/b',
    '\\\\?\\C:\\Users\\Ada\\a',
    '\\\\nas\\home\\x',
    'D:\\',
    'up/there',
  ];
  expect(
    everyNode(directoryTree(counted(directories))).map(({ directory, rows }) => [directory, rows]),
  ).toEqual([
    ['\\\\nas\\home\\x', 2],
    ['C:\\Users\\Ada', 6],
    ['C:\\Users\\Ada\\a', 4],
    ['c:\\users\\ada\\b', 2],
    ['D:\\', 2],
    ['up/there', 2],
  ]);
});

it('loses no row, and keeps its shape when its own inner nodes are given too', () => {
  const directory = fc
    .tuple(
      fc.constantFrom('/', 'C:\\', 'c:/', '\\\\nas\\'),
      fc.array(fc.constantFrom('a', 'b', 'A', '.', '..'), { maxLength: 4 }),
    )
    .map(([root, names]) => root + names.join('/'));
  const property = fc.property(fc.array(directory), (directories) => {
    const roots = directoryTree(counted(directories));
    expect(roots.reduce((sum, { rows }) => sum + rows, 0)).toBe(2 * directories.length);
    const nodes = everyNode(roots);
    const again = everyNode(directoryTree(counted(nodes.map((node) => node.directory))));
    expect(again.filter(({ entry }) => entry)).toHaveLength(nodes.length);
    expect(again).toHaveLength(nodes.length);
  });
  fc.assert(property, { seed: 7 });
});
