import { NONE } from '../../json';
import { expandHome, isAtOrAbove, isWindowsPath, rootedPath, withoutParents } from '../paths/absolute-path';
import { EnclosingTrees } from '../paths/enclosing-trees';
import type { Call, Places } from '../paths/places';
import { slugOf } from '../paths/slug';
import { restoreRedactions } from './redactions';

const USUAL_ROOTS: ReadonlySet<string> = new Set(
  `home Users mnt media Volumes System srv data opt var tmp private run scratch cygdrive workspace
  workspaces`.split(/\s+/),
);
const MAX_PLACES = 1000;
/** A client's folder is private as a whole, but not its settings, nor the files of open sessions. */
const CLIENTS_FOLDER = /[\\/]\.(?:claude|codex)$|claude[^\\/]{0,32}[\\/]projects[\\/]([^\\/]+)[\\/]?$/;
const EXTENSION = /[^\\/.]\.\w{0,9}[A-Za-z]\w{0,9}$/;

export function looksLikeFile(path: string): boolean {
  return EXTENSION.test(path.slice(-24));
}

/** Adds what one text shows to a line's places: distinct directories, and the files whose content it has. */
export class ShownPlaces {
  private readonly kept = new Set<string>();
  private roots: Set<string | undefined> | undefined;
  private rest: EnclosingTrees | undefined;

  constructor(
    readonly places: Places,
    /** The top directories of the call's own paths count as roots too. */
    private readonly call?: Call,
  ) {}

  /** Whether real paths start with this name. Most other `/name` text is a URL's route, a regex or a comment. */
  isRoot(name: string): boolean {
    if (USUAL_ROOTS.has(name)) return true;
    const { cwd = '', home } = this.places;
    if (name.length === 1 && isWindowsPath(cwd)) return true;
    const { touched = NONE, listed = NONE } = this.call ?? {};
    this.roots ??= new Set([cwd, home, ...touched, ...listed].map((path) => path.split('/', 2)[1]));
    return this.roots.has(name);
  }

  /** Whether an absolute path that starts a line of a listing is likely to be real. */
  isPlausible(path: string): boolean {
    if (!path.startsWith('/') || looksLikeFile(path)) return true;
    return this.isRoot(path.split('/', 2)[1] ?? '') || this.call?.listed?.includes('/') === true;
  }

  /** For a path whose name alone is shown: keeps its directory. A name with no extension may be a directory itself. */
  name(path: string, base?: string): void {
    const directory = looksLikeFile(path) ? directoryOf(path) : path;
    const folder = CLIENTS_FOLDER.exec(directory);
    // The name of the session's own project folder reveals no more than the cwd does.
    if (folder?.[1] && directory === path && `${slugOf(this.places.cwd ?? '')}-`.startsWith(`${folder[1]}-`))
      return;
    this.keep(folder ? path : directory, base, path);
  }

  /** For a file whose content is shown: keeps the file itself, which may be a link or have a rule of its own. */
  content(path: string, base?: string): void {
    this.keep(path, base, path);
  }

  directory(path: string, base?: string): void {
    this.keep(path, base, path);
  }

  /** The end of a path whose start is unknown. */
  somewhere(path: string): void {
    const directory = directoryOf(path);
    if (directory === '.' || this.kept.size >= MAX_PLACES) return;
    this.kept.add(directory);
    this.places.touchAnywhere(restoreRedactions(directory));
  }

  /** Returns whether every place fitted in `MAX_PLACES`. The trees around the rest count as searched. */
  end(): boolean {
    for (const tree of this.rest?.all ?? []) this.places.search(tree);
    return this.rest === undefined;
  }

  private keep(path: string, base: string | undefined, shown: string): void {
    const { places, kept } = this;
    const key = base === undefined ? path : `${base}\n${path}`;
    if (kept.has(key)) return;
    const written = restoreRedactions(path);
    const absolute = this.absolute(written, base);
    if (absolute === undefined) return;
    // An ancestor of the cwd reveals nothing new, but a file directly in one does.
    const isOnTheWay = places.cwd !== undefined && isAtOrAbove(absolute, places.cwd);
    if (isOnTheWay && (path === shown || absolute === places.cwd)) return;
    if (isOnTheWay) return this.keep(shown, base, shown);
    if (kept.size >= MAX_PLACES) {
      (this.rest ??= new EnclosingTrees(places.cwd)).add(withoutParents(absolute));
      return;
    }
    kept.add(key);
    places.touch(written, base);
  }

  private absolute(path: string, base: string | undefined): string | undefined {
    const rooted = rootedPath(path, base ?? this.places.base);
    return rooted && expandHome(rooted, this.places.home);
  }
}

export function directoryOf(path: string): string {
  const end = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'));
  if (end < 0) return '.';
  return path.slice(0, end === 0 || (end === 2 && isWindowsPath(path)) ? end + 1 : end);
}
