import { isAtOrUnder, rootOf } from './absolute-path';

const MAX_TREES = 32;
const FIRST_TWO_NAMES = /^[^\\/]*(?:[\\/]+[^\\/]+){0,2}/;

/** Summarises too many paths as a few directories that contain them. Paths in the cwd widen no further than it. */
export class EnclosingTrees {
  private readonly trees = new Map<string, string>();

  constructor(private readonly cwd: string | undefined) {}

  get all(): string[] {
    return [...this.trees.values()];
  }

  add(path: string): void {
    const isInside = this.cwd !== undefined && isAtOrUnder(path, this.cwd);
    const group = isInside ? '' : (FIRST_TWO_NAMES.exec(path)?.[0] ?? path);
    const tree = this.trees.get(group);
    if (tree !== undefined) this.trees.set(group, enclosing(tree, path));
    else if (this.trees.size < MAX_TREES) this.trees.set(group, path);
    else this.trees.set(rootOf(path), rootOf(path));
  }
}

function enclosing(tree: string, path: string): string {
  let end = 0;
  while (end < tree.length && tree[end] === path[end]) end++;
  if (end === tree.length && isAtOrUnder(path, tree)) return tree;
  if (end === path.length && isAtOrUnder(tree, path)) return path;
  const shared = tree.slice(0, Math.max(tree.lastIndexOf('/', end - 1), tree.lastIndexOf('\\', end - 1), 0));
  return shared.length < rootOf(path).length ? rootOf(path) : shared;
}
