import { folded } from '@weir/shared/contracts/paths';
import { isGlob, matchesName } from '../paths/globs';

/** The role of a place and, by default, of everything beneath it. If two apply, the earlier in this list wins. */
export const PLACE_ROLES = [
  /** Holds copies of sessions. */
  'store',
  /** Holds stores. A listing of this directory alone reveals nothing. */
  'stores',
  /** The top of a worktree that a client made, and may delete. */
  'worktree',
  /** A directory like any other, though it lies in a client's folder. */
  'workspace',
  /** Used by sessions whatever they are about: settings, skills, packages. */
  'common',
] as const;
export type PlaceRole = (typeof PLACE_ROLES)[number];

/** A tree of folded names, some of them patterns. One layout can be mounted in many places, as a home's is. */
export class FolderLayout {
  role?: PlaceRole;
  readonly named = new Map<string, FolderLayout>();
  readonly patterned = new Map<string, FolderLayout>();
  private readonly mounted: FolderLayout[] = [];

  /** The subtree at these folded names, taken literally. It is created if missing. */
  at(keys: readonly string[]): FolderLayout {
    return keys.reduce((parent: FolderLayout, key) => childIn(parent.named, key), this);
  }

  /** Like `at`, for a path whose names may be patterns. */
  atPattern(path: string): FolderLayout {
    return path
      .split('/')
      .reduce(
        (parent: FolderLayout, name) => childIn(isGlob(name) ? parent.patterned : parent.named, folded(name)),
        this,
      );
  }

  give(role: PlaceRole, paths: readonly string[] = []): void {
    for (const path of paths) this.atPattern(path).role = role;
  }

  mount(layout: FolderLayout): void {
    this.mounted.push(layout);
  }

  withMounted(): FolderLayout[] {
    return [this, ...this.mounted];
  }

  /** The layouts of an entry here. */
  enter(key: string): FolderLayout[] {
    const found = this.named.get(key)?.withMounted() ?? [];
    for (const [pattern, child] of this.patterned)
      if (pattern === '*' || matchesName(pattern, key)) found.push(...child.withMounted());
    return found;
  }

  /** The layouts of the entries that a glob could match. */
  enterAny(glob: string): FolderLayout[] {
    const named = [...this.named].filter(([name]) => name === glob || matchesName(glob, name));
    const patterned = [...this.patterned].filter(
      ([pattern]) =>
        /^[*?]$/.test(pattern) ||
        matchesName(pattern, glob) ||
        matchesName(glob, pattern.replaceAll('*', '')),
    );
    return [...named, ...patterned].flatMap(([, child]) => child.withMounted());
  }

  children(): FolderLayout[] {
    return [...this.named.values(), ...this.patterned.values()].flatMap((child) => child.withMounted());
  }
}

function childIn(children: Map<string, FolderLayout>, key: string): FolderLayout {
  return children.get(key) ?? children.set(key, new FolderLayout()).get(key)!;
}
