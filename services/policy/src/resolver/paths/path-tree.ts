import { folded, type Path, rootKey } from '@weir/shared/contracts/paths';

/** Values filed under paths, one name a level, so that a look-up is linear in the path's length. */
export class PathTree<T> {
  readonly children = new Map<string, PathTree<T>>();
  readonly values: T[] = [];

  /** The subtree at `keys`, which is made if need be. */
  grow(keys: readonly string[]): PathTree<T> {
    return keys.reduce((parent: PathTree<T>, key) => {
      const child = parent.children.get(key) ?? new PathTree<T>();
      parent.children.set(key, child);
      return child;
    }, this);
  }

  find(keys: readonly string[]): PathTree<T> | undefined {
    return keys.reduce((parent: PathTree<T> | undefined, key) => parent?.children.get(key), this);
  }

  /** The values at and above a path, from the top down, in a tree of folded keys. */
  along(path: Path): T[] {
    const found: T[] = [];
    let tree = this.children.get(rootKey(path));
    for (let depth = 0; tree; depth++) {
      for (const value of tree.values) found.push(value);
      const name = path.names[depth];
      tree = name === undefined ? undefined : (tree.children.get(name) ?? tree.children.get(folded(name)));
    }
    return found;
  }

  /** How many of a path's names `along` follows. */
  depthAlong(path: Path): number {
    let tree = this.children.get(rootKey(path));
    const depth = path.names.findIndex(
      (name) => !(tree = tree?.children.get(name) ?? tree?.children.get(folded(name))),
    );
    return depth < 0 ? path.names.length : depth;
  }

  all(): T[] {
    const trees: PathTree<T>[] = [this];
    for (const tree of trees) for (const child of tree.children.values()) trees.push(child);
    return trees.flatMap((tree) => tree.values);
  }
}
