import {
  composed,
  formatPath,
  isWindows,
  parsePath,
  type Path,
  rootDepth,
  withoutDots,
} from '@weir/shared/contracts/paths';
import { isDrive, nameOnThisMachine } from '../paths/aliases';
import { DiskEntry } from './disk-entry';
import type { Sightings } from './sightings';
import { WindowsNames } from './windows-names';

/** How a spelling was arrived at. */
interface Route {
  /** `former`: by a link or worktree that has since changed. `twin`: in another letter case, or Windows' full name. */
  standing: 'current' | 'former' | 'twin';
  /** The worktrees that the route has replaced by their main checkouts. */
  worktreesLeft: readonly DiskEntry[];
  hops: number;
  /** For people: the link or worktree that led here. */
  note?: string;
}

/** One of the names by which a path is known. */
export interface Spelling extends Route {
  path: Path;
  /** The deepest known entry on the path, before any link. Undefined for a path that is not on this machine. */
  place?: DiskEntry;
  /** Set if the path runs through a link: the spelling behind it, and how many names follow it. */
  link?: { leadsTo: Spelling; namesAfter: number };
  /** Set if the path is in a linked worktree: the same place in each main checkout that it has had. */
  mains?: Spelling[];
  /** Set if this is the local name of the given path, as `/mnt/c` is for `C:\`. */
  isAlias?: true;
}

/** Linux's own limit on the links in a path. */
const MAX_HOPS = 40;
/** Stops links that loop, and have been re-pointed too, from multiplying without end. */
const MAX_SPELLINGS = 4096;
/** The kernel refuses a path with more names. */
const MAX_NAMES = 2048;
const AS_GIVEN: Route = { standing: 'current', worktreesLeft: [], hops: 0 };

export function resolved(spelling: Spelling): Spelling {
  return spelling.link ? resolved(spelling.link.leadsTo) : spelling;
}

/** Finds the spellings of paths. Without sightings it never touches the file system. */
export class Speller {
  private readonly roots = new Map<string, DiskEntry>();
  private readonly windowsNames = process.platform === 'win32' ? new WindowsNames() : undefined;

  constructor(private readonly sightings: Sightings | undefined) {}

  spell(path: Path): Spelling[] {
    const found: Spelling[] = [];
    const lexical = withoutDots(path);
    this.followAlias(this.follow(lexical, AS_GIVEN, found), lexical, found);
    const fullName = this.windowsNames && this.rootOf(lexical) && this.windowsNames.fullNameOf(lexical);
    if (fullName) this.follow(fullName, onward(AS_GIVEN, 'twin'), found);
    const mayClimbOutOfLink = lexical !== path && path.names.length <= MAX_NAMES;
    if (mayClimbOutOfLink && this.rootOf(path)) this.follow(path, AS_GIVEN, found);
    return found;
  }

  /** The spellings of a directory that a rule or setting names. A worktree does not stand for its checkout. */
  spellNamed(directory: string): Spelling[] {
    const path = parsePath(directory);
    return path ? this.spell(path).filter((spelling) => spelling.worktreesLeft.length === 0) : [];
  }

  /** The entry at a path that runs through no link, if it is or was on this machine. */
  placeAt(path: Path): DiskEntry | undefined {
    return path.names.reduce((place, name) => place?.child(name), this.rootOf(path));
  }

  /** Rules match any alias by its text, but markers, links and worktrees can be found only under the local name. */
  private followAlias(given: Spelling, path: Path, found: Spelling[]): void {
    if (!this.sightings) return;
    const alias = nameOnThisMachine(path);
    if (alias === path || formatPath(alias) === formatPath(path) || !this.rootOf(alias)) return;
    if (isDrive(path) && !this.hasMounted(alias)) return;
    const spelling = this.follow(alias, AS_GIVEN, found);
    spelling.isAlias = true;
    given.mains ??= resolved(spelling).mains;
  }

  /** Only under WSL is `/mnt/c` there, or remembered. */
  private hasMounted({ names }: Path): boolean {
    const drive = names.slice(0, 2);
    const kind = this.placeAt({ root: '/', names: drive })?.kind ?? 'gone';
    return kind !== 'gone' || this.sightings?.namesUnder('/')?.find(drive) !== undefined;
  }

  private rootOf(path: Path): DiskEntry | undefined {
    if (!this.sightings || isWindows(path) !== (process.platform === 'win32')) return undefined;
    const name = isWindows(path) ? path.root : '/';
    let root = this.roots.get(name);
    if (!root)
      this.roots.set(name, (root = new DiskEntry(name, this.sightings, this.sightings.namesUnder(name))));
    return root;
  }

  /** Walks the path as the kernel would, adds its spellings to `found`, and returns its own. */
  private follow(path: Path, route: Route, found: Spelling[], settledNames = 0): Spelling {
    const root = this.rootOf(path);
    const { standing, worktreesLeft, hops, note } = route;
    const spelling: Spelling = { standing, worktreesLeft, hops, note, path, place: root };
    found.push(spelling);
    if (!root) return spelling;

    const mayBranch = hops < MAX_HOPS && found.length < MAX_SPELLINGS;
    const names: string[] = [];
    const places = [root];
    let place = root;
    let index = -1;
    for (const name of path.names) {
      index++;
      if (name === '..') {
        if (names.length > rootDepth(path)) names.pop();
        if (places.length > names.length + 1) places.pop();
        place = places.at(-1) ?? root;
        continue;
      }
      names.push(name);
      if (places.length < names.length) continue;

      const child = place.child(name);
      if (mayBranch && (!child || child.kind === 'gone' || child.sighting?.targets)) {
        const twins = index < settledNames || (child && child.kind !== 'gone') ? [] : place.twinsOf(name);
        if (twins.length > 0 || child?.sighting?.targets) {
          const after = path.names.slice(index + 1);
          const leadsTo = this.branch({ root: path.root, names }, after, child, twins, route, found);
          if (leadsTo) return throughLink(spelling, place, names, after, leadsTo);
        }
      }
      if (child) places.push((place = child));
    }
    spelling.path = { root: path.root, names };
    spelling.place = place;
    if (mayBranch) for (const top of place.worktrees) this.followWorktree(spelling, top, found);
    return spelling;
  }

  /** Follows an entry's link targets, past and present, and its twins. Returns the spelling that it leads to now. */
  private branch(
    entry: Path,
    after: string[],
    place: DiskEntry | undefined,
    twins: string[],
    route: Route,
    found: Spelling[],
  ): Spelling | undefined {
    let leadsTo: Spelling | undefined;
    for (const [age, target] of (place?.sighting?.targets ?? []).entries()) {
      const isCurrent = age === 0 && (place?.kind === 'link' || place?.kind === 'gone');
      const note = `${formatPath(entry)} ${isCurrent && place.kind === 'link' ? 'is' : 'was'} a link to ${target}.`;
      const next = this.followInto(
        target,
        after,
        onward(route, isCurrent ? 'current' : 'former', note),
        found,
      );
      if (isCurrent) leadsTo = next;
    }
    for (const twin of twins) {
      const isSameName =
        !leadsTo && !place?.sighting && composed(twin) === composed(entry.names.at(-1) ?? '');
      const path = { root: entry.root, names: [...entry.names.slice(0, -1), twin, ...after] };
      const next = this.follow(
        path,
        onward(route, isSameName ? 'current' : 'twin'),
        found,
        entry.names.length,
      );
      if (isSameName) leadsTo = next;
    }
    return leadsTo;
  }

  private followWorktree(spelling: Spelling, top: DiskEntry, found: Spelling[]): void {
    // Checkouts that name each other would otherwise loop for ever.
    if (spelling.worktreesLeft.includes(top)) return;
    const after = spelling.path.names.slice(top.depth);
    const mains = (top.sighting?.checkouts ?? []).flatMap((checkout, age) => {
      const isCurrent = age === 0 && top.isWorktree;
      const note = `${top.path} ${isCurrent ? 'is' : 'was'} a worktree of ${checkout}.`;
      const route = {
        ...onward(spelling, isCurrent ? 'current' : 'former', note),
        worktreesLeft: [...spelling.worktreesLeft, top],
      };
      return this.followInto(checkout, after, route, found) ?? [];
    });
    if (top.isWorktree) spelling.mains = mains;
  }

  private followInto(
    directory: string,
    after: string[],
    route: Route,
    found: Spelling[],
  ): Spelling | undefined {
    const start = parsePath(directory);
    return start && this.follow({ root: start.root, names: start.names.concat(after) }, route, found);
  }
}

function onward(route: Route, step: Route['standing'], note?: string): Route {
  return {
    standing: route.standing === 'twin' || step === 'current' ? route.standing : step,
    worktreesLeft: route.worktreesLeft,
    hops: route.hops + 1,
    note: note ?? route.note,
  };
}

function throughLink(
  spelling: Spelling,
  parent: DiskEntry,
  names: string[],
  after: string[],
  leadsTo: Spelling,
): Spelling {
  // With `..` after the link, the text says nothing of where the path is.
  const climbs = after.includes('..');
  spelling.path = climbs ? leadsTo.path : { root: spelling.path.root, names: names.concat(after) };
  spelling.place = climbs ? undefined : parent;
  spelling.link = { leadsTo, namesAfter: after.length };
  return spelling;
}
