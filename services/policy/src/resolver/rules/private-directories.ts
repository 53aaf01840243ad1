import { foldedKeys, parsePath, type Path } from '@weir/shared/contracts/paths';
import { longerKeys, shortestName } from '../paths/aliases';
import { latestStrictest, type Reason } from '../causes';
import type { DirectoryJudge } from './directory-judge';
import { couldReach, isGlob } from '../paths/globs';
import { PathTree } from '../paths/path-tree';
import type { Sightings } from '../disk/sightings';
import type { Speller } from '../disk/spellings';

interface Entry {
  keys: string[];
  reason: Reason;
}

/** Private directories, for paths that reach into them from outside: globs and searches. */
export class PrivateDirectories {
  private readonly tree = new PathTree<Entry>();
  private readonly byLongerNames = new PathTree<Entry>();
  private entries?: Entry[];

  get isEmpty(): boolean {
    return this.tree.children.size === 0;
  }

  add(keys: string[], reason: Reason): void {
    this.entries = undefined;
    if (reason.class === 'full') return;
    this.tree.grow(keys).values.push({ keys, reason });
    for (const longer of longerKeys(keys))
      this.byLongerNames.grow(longer).values.push({ keys: longer, reason });
  }

  /** Copies each main checkout's private directories to the same relative paths in its worktree. */
  mirror(pairs: [checkout: Path, worktree: Path][]): void {
    const mirrored = pairs.flatMap(([checkout, worktree]) => {
      const [from, to] = [keysOf(checkout), keysOf(worktree)];
      const inside = this.tree.find(from)?.all() ?? [];
      return inside.map(({ keys, reason }) => ({ keys: [...to, ...keys.slice(from.length)], reason }));
    });
    for (const { keys, reason } of mirrored) this.add(keys, reason);
  }

  all(): Entry[] {
    return (this.entries ??= this.tree.all());
  }

  /** The strictest private directory that the path could match as a glob or, if searched, has beneath it. */
  reachedBy(path: Path, isSearched: boolean): Reason | undefined {
    return latestStrictest(this.reaching(path, isSearched).map(({ reason }) => reason));
  }

  reaching(path: Path, isSearched: boolean): Entry[] {
    const pattern = keysOf(path);
    const firstGlob = pattern.findIndex(isGlob);
    if (firstGlob < 0 && !isSearched) return [];
    const start = firstGlob < 0 ? pattern : pattern.slice(0, firstGlob);
    return [this.tree, this.byLongerNames]
      .flatMap((tree) => tree.find(start)?.all() ?? [])
      .filter(
        ({ keys }) => firstGlob < 0 || (keys.length > firstGlob && couldReach(pattern, keys, isSearched)),
      );
  }
}

function keysOf(path: Path): string[] {
  return foldedKeys(shortestName(path));
}

/** Collects the directories of private rules, and those sighted markers, worktrees and cwds that are private now. */
export function findPrivateDirectories(
  judge: DirectoryJudge,
  speller: Speller,
  sightings?: Sightings,
): PrivateDirectories {
  for (;;) {
    const revision = sightings?.revision;
    const found = new PrivateDirectories();
    for (const { path, reason } of judge.rules.all()) found.add(keysOf(path), reason);
    const worktrees: [checkout: Path, worktree: Path][] = [];
    for (const [directory, { marker, checkouts, inherited, workedIn }] of sightings?.entries() ?? []) {
      const path = (marker ?? checkouts ?? inherited ?? workedIn) && parsePath(directory);
      if (!path) continue;
      const spellings = speller.spell(path);
      const reason = latestStrictest(judge.reasons(spellings, 'nowhere'));
      if (reason) found.add(keysOf(path), reason);
      if (!checkouts) continue;
      for (const main of spellings) if (main.worktreesLeft.length > 0) worktrees.push([main.path, path]);
    }
    found.mirror(worktrees);
    // Looking again can turn up markers that were not known.
    if (revision === sightings?.revision) return found;
  }
}
