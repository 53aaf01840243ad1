import { folded } from '@weir/shared/contracts/paths';
import { isGlob, matchesName } from '../paths/globs';

/** The role of a place and, by default, of everything beneath it. If two apply, the earlier in this list wins. */
export const ROLES = [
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
export type Role = (typeof ROLES)[number];

/** A tree of folded names, some of them patterns. One layout can be mounted in many places, as a home's is. */
export class Layout {
  role?: Role;
  readonly named = new Map<string, Layout>();
  readonly patterned = new Map<string, Layout>();
  private readonly mounted: Layout[] = [];

  /** The subtree at these folded names, taken literally. It is created if missing. */
  at(keys: readonly string[]): Layout {
    return keys.reduce((parent: Layout, key) => childIn(parent.named, key), this);
  }

  /** Like `at`, for a path whose names may be patterns. */
  atPattern(path: string): Layout {
    return path
      .split('/')
      .reduce(
        (parent: Layout, name) => childIn(isGlob(name) ? parent.patterned : parent.named, folded(name)),
        this,
      );
  }

  give(role: Role, paths: readonly string[] = []): void {
    for (const path of paths) this.atPattern(path).role = role;
  }

  mount(layout: Layout): void {
    this.mounted.push(layout);
  }

  withMounted(): Layout[] {
    return [this, ...this.mounted];
  }

  /** The layouts of an entry here. */
  enter(key: string): Layout[] {
    const found = this.named.get(key)?.withMounted() ?? [];
    for (const [pattern, child] of this.patterned)
      if (pattern === '*' || matchesName(pattern, key)) found.push(...child.withMounted());
    return found;
  }

  /** The layouts of the entries that a glob could match. */
  enterAny(glob: string): Layout[] {
    const named = [...this.named].filter(([name]) => name === glob || matchesName(glob, name));
    const patterned = [...this.patterned].filter(
      ([pattern]) =>
        /^[*?]$/.test(pattern) ||
        matchesName(pattern, glob) ||
        matchesName(glob, pattern.replaceAll('*', '')),
    );
    return [...named, ...patterned].flatMap(([, child]) => child.withMounted());
  }

  children(): Layout[] {
    return [...this.named.values(), ...this.patterned.values()].flatMap((child) => child.withMounted());
  }
}

function childIn(children: Map<string, Layout>, key: string): Layout {
  return children.get(key) ?? children.set(key, new Layout()).get(key)!;
}
