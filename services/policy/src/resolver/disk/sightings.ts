import { type Path, parsePath } from '@weir/shared/contracts/paths';
import type { MarkerText } from './marker-file';
import { PathTree } from '../paths/path-tree';

/** Distinguishes a directory from a later one at the same path. Inode numbers alone are reused. */
export interface DirectoryId {
  device: number;
  inode: number;
  /** Left out where the system does not keep it. */
  bornMs?: number;
}

/** What a path with no link among its ancestors was last seen as. This is a storage format: only add to it. */
export interface Sighting {
  /** The directory's own marker. */
  marker?: MarkerText & { directory: DirectoryId };
  /** The marker above a directory that was worked in. */
  inherited?: MarkerText & { file: string };
  /** A session has run here, so a search from above looks for a marker that was written since. */
  workedIn?: true;
  /** Every path that a link here has pointed to, the latest first. */
  targets?: string[];
  /** Every main checkout that a worktree here has had, the latest first. */
  checkouts?: string[];
  /** Every remote that a private checkout here has had. Recorded once a deleted worktree is judged by it. */
  remotes?: string[];
}

/** Remembers paths, so that old rows stay private after their directory has gone. */
export class Sightings {
  private readonly byPath = new Map<string, Sighting>();
  private readonly tree = new PathTree<never>();
  private readonly changed = new Set<string>();
  private changeCount = 0;

  constructor(saved: Iterable<[path: string, sighting: Sighting]>) {
    for (const [path, sighting] of saved) this.put(path, sighting);
  }

  /** What changed since the last call. Undefined means delete. */
  takeChanges(): [string, Sighting | undefined][] {
    const paths = [...this.changed];
    this.changed.clear();
    return paths.map((path) => [path, this.byPath.get(path)]);
  }

  /** Raised by every change. */
  get revision(): number {
    return this.changeCount;
  }

  get(path: string): Sighting | undefined {
    return this.byPath.get(path);
  }

  entries(): [string, Sighting][] {
    return [...this.byPath];
  }

  /** The names that lead from a root to a sighting. */
  namesUnder(root: Path['root']): PathTree<never> | undefined {
    return this.tree.children.get(root);
  }

  /** Sets one part of a sighting, or with undefined forgets it. */
  record<Part extends keyof Sighting>(path: string, part: Part, value: Sighting[Part]): void {
    const before = this.byPath.get(path);
    if (JSON.stringify(before?.[part]) === JSON.stringify(value)) return;
    const after: Sighting = { ...before, [part]: value };
    if (value === undefined) delete after[part];
    if (Object.keys(after).length > 0) this.put(path, after);
    else this.byPath.delete(path);
    this.changed.add(path);
    this.changeCount++;
  }

  recordLatest(path: string, part: 'targets' | 'checkouts', latest: string): void {
    const earlier = this.byPath.get(path)?.[part] ?? [];
    this.record(path, part, [latest, ...earlier.filter((one) => one !== latest)]);
  }

  private put(path: string, sighting: Sighting): void {
    this.byPath.set(path, sighting);
    const parsed = parsePath(path);
    if (parsed) this.tree.grow([parsed.root, ...parsed.names]);
  }
}
