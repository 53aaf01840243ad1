import { folded, formatPath, parsePath, type Path } from '@weir/shared/contracts/paths';
import type { DirectoryRules } from '../rules/directory-rules';
import { remotesOf, repositoryKey } from '../disk/git-remotes';
import type { KnownPlaces } from '../places/known-places';
import { isRedacted, mayHaveBeen } from './redacted-paths';
import type { Sightings } from '../disk/sightings';
import type { Speller } from '../disk/spellings';

const HOME = /^(\/(?:home|Users)\/)([^/]+)/;

/**
 * The directories that may have been a deleted worktree's main checkout: those with a rule, marker or session, their
 * ancestors, and the direct children of a directory with a rule or marker.
 */
export class Checkouts {
  private readonly known = new Map<string, Path>();
  private readonly byName = new Map<string, Path[]>();
  private byRemote?: Map<string, Path[]>;

  constructor(
    rules: DirectoryRules,
    private readonly speller: Speller,
    private readonly places: KnownPlaces,
    private readonly sightings: Sightings | undefined,
  ) {
    for (const { path } of rules.all()) this.addWithEntries(path);
    for (const [
      directory,
      { marker, inherited, workedIn, remotes, checkouts = [] },
    ] of sightings?.entries() ?? []) {
      if (marker) this.addWithEntries(parsePath(directory));
      else if (inherited ?? workedIn ?? remotes) this.add(parsePath(directory));
      for (const checkout of checkouts) this.add(parsePath(checkout));
    }
  }

  /** The checkouts that have the worktree's name, except those in another user's home. */
  named(name: string, worktree: Path): Path[] {
    const names = isRedacted(name) ? [...this.byName.keys()].filter((one) => mayHaveBeen(name, one)) : [];
    const [, homes, user] = HOME.exec(formatPath(worktree)) ?? [];
    return [folded(name), ...names]
      .flatMap((one) => this.byName.get(one) ?? [])
      .filter((path) => {
        const other = HOME.exec(formatPath(path));
        return !other || other[1] !== homes || folded(other[2]!) === folded(user!);
      });
  }

  withRemote(url: string): Path[] {
    if (!this.byRemote) {
      this.byRemote = new Map();
      for (const path of this.known.values())
        for (const remote of this.remotesAt(path) ?? []) addTo(this.byRemote, remote, path);
    }
    return this.byRemote.get(repositoryKey(url)) ?? [];
  }

  /** Keeps a checkout known after it is deleted or its remote is changed. */
  remember(path: Path): void {
    const remotes = this.remotesAt(path);
    if (remotes) this.sightings?.record(formatPath(path), 'remotes', remotes);
  }

  private remotesAt(path: Path): string[] | undefined {
    if (!this.sightings) return undefined;
    const place = this.speller.placeAt(path);
    const now = place?.kind === 'directory' && !place.isWorktree ? remotesOf(place.path) : undefined;
    const before = this.sightings.get(formatPath(path))?.remotes;
    return (now ?? before) && [...new Set([...(before ?? []), ...(now ?? [])])];
  }

  private addWithEntries(path: Path | undefined): void {
    if (!path) return;
    this.add(path);
    for (const name of this.speller.placeAt(path)?.namesOfNote() ?? [])
      this.add({ root: path.root, names: [...path.names, name] });
  }

  private add(path: Path | undefined): void {
    if (!path || this.places.worktreeHolding(path)) return;
    for (let depth = path.names.length; depth > 0; depth--) {
      const above = { root: path.root, names: path.names.slice(0, depth) };
      const text = formatPath(above);
      if (this.known.has(text)) return;
      this.known.set(text, above);
      addTo(this.byName, folded(above.names.at(-1)!), above);
    }
  }
}

function addTo(lists: Map<string, Path[]>, key: string, path: Path): void {
  const list = lists.get(key);
  if (list) list.push(path);
  else lists.set(key, [path]);
}
