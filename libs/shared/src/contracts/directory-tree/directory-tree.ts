import { foldedParts, joinDirectory, type SplitDirectory, splitDirectory } from './split-directory';

export interface CountedDirectory {
  directory: string | null;
  rows: number;
  withheld: number;
}

export interface DirectoryNode<Entry> {
  /** The whole path, fit for a rule. Null for rows with no cwd. */
  directory: string | null;
  /** The path from its parent, of one name or several. For a root, the whole path. */
  name: string;
  /** What was given for this very directory. `GET /v1/directories` gives one for every node. */
  entry: Entry | undefined;
  /** Here and beneath, withheld ones included. */
  rows: number;
  withheld: number;
  children: DirectoryNode<Entry>[];
}

interface Branch<Entry> {
  /** A path that runs through here, and how many of its parts lead here. */
  path: SplitDirectory;
  depth: number;
  entries: Entry[];
  children: Map<string, Branch<Entry>>;
}

/** The roots, by name, with rows that have no cwd last. A directory that only leads to one other is left out. */
export function directoryTree<Entry extends CountedDirectory>(entries: Entry[]): DirectoryNode<Entry>[] {
  const roots = new Map<string, Branch<Entry>>();
  for (const entry of entries) {
    if (entry.directory === null) continue;
    const path = splitDirectory(entry.directory);
    let branch: Branch<Entry> | undefined;
    foldedParts(path).forEach((part, at) => {
      const siblings = branch?.children ?? roots;
      branch = siblings.get(part) ?? { path, depth: at + 1, entries: [], children: new Map() };
      siblings.set(part, branch);
    });
    branch!.entries.push(entry);
  }
  const nowhere = entries.filter(({ directory }) => directory === null);
  const last = nowhere.length > 0 ? [nodeOf(null, '(no directory)', nowhere, [])] : [];
  return [...nodesOf(roots, 0), ...last];
}

/** Every node, each before its children. */
export function everyNode<Entry>(nodes: DirectoryNode<Entry>[]): DirectoryNode<Entry>[] {
  return nodes.flatMap((node) => [node, ...everyNode(node.children)]);
}

function nodesOf<Entry extends CountedDirectory>(
  branches: Map<string, Branch<Entry>>,
  parentDepth: number,
): DirectoryNode<Entry>[] {
  const nodes = [...branches.values()].map((branch) => {
    while (branch.entries.length === 0 && branch.children.size === 1)
      [branch] = [...branch.children.values()] as [Branch<Entry>];
    const { path, depth, entries, children } = branch;
    const directory = joinDirectory({ ...path, parts: path.parts.slice(0, depth) });
    const name = parentDepth === 0 ? directory : path.parts.slice(parentDepth, depth).join(path.separator);
    return nodeOf(directory, name, entries, nodesOf(children, depth));
  });
  return nodes.sort((one, other) => one.name.localeCompare(other.name, 'en'));
}

function nodeOf<Entry extends CountedDirectory>(
  directory: string | null,
  name: string,
  entries: Entry[],
  children: DirectoryNode<Entry>[],
): DirectoryNode<Entry> {
  const sum = (count: 'rows' | 'withheld'): number =>
    [...entries, ...children].reduce((total, part) => total + part[count], 0);
  return { directory, name, entry: entries[0], rows: sum('rows'), withheld: sum('withheld'), children };
}
