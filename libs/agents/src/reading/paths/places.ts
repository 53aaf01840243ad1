import { posix } from 'node:path';
import { NONE } from '../../json';
import { ANYWHERE } from '../../parse-path';
import { directoryBefore, expandHome, impliedHome, isAtOrAbove, rootedPath, rootOf } from './absolute-path';

/** No file system takes a longer path, and the start of one still tells which directory it is in. */
export const MAX_PATH_CHARS = 4096;
const CLIENT_FOLDER = /^~\/\.(?:claude|codex)(?:\/(?!.*\.\.)|$)/;
/** Room for some 20,000 paths. A line that names more counts as a search of the whole disk. */
const MAX_CHARS_PER_LINE = 2_000_000;
/** The least that a path counts for, so that a line has at most 100,000 paths. */
const LEAST_CHARS_PER_PATH = 20;
/** The longest command or script to parse, as its parts take 100 times its size. No model writes as much at once. */
export const MAX_TRACED_CHARS = 1_000_000;

/** The places of a tool call, which the lines that carry its results inherit. */
export interface Reach {
  cwd?: string;
  /** Where the call ran, if not in the cwd. */
  workdir?: string;
  touched?: readonly string[];
  searched?: readonly string[];
  /** Some places are unknown, so the call is judged by its whole session. */
  retells?: true;
}

/**
 * How an output gives relative names.
 * - `text`: in no set way.
 * - `names`: one starts each line, as in a search or a listing.
 * - The others are git's lists.
 */
export type OutputLayout = 'text' | 'names' | 'status' | 'porcelain' | 'changes' | 'changed-names';

/** What is needed to read a call's output. */
export interface Call extends Reach {
  /** Searched trees whose output names each file that it shows. They count as searched if the output is cut. */
  listed?: readonly string[];
  /** The directories from which each layout's names start. */
  bases?: Partial<Record<OutputLayout, readonly string[]>>;
  /** The output is a file's content or a web page, so the paths in it are not places of the session. */
  isOpaque?: true;
  /** Set if the call starts a sub-agent or asks for its report: the sub-agent's id, or '' until that is known. */
  agent?: string;
}

const MAX_BASES = 8;

/** Collects the places that one line or one call names. */
export class Places {
  retells = false;
  workdir: string | undefined;
  private touchedPaths: Set<string> | undefined;
  private searchedPaths: Set<string> | undefined;
  private listedTrees: Set<string> | undefined;
  private bases: Partial<Record<OutputLayout, string[]>> | undefined;
  private chars = 0;

  constructor(
    readonly cwd: string | undefined,
    readonly home: string,
  ) {}

  get touched(): readonly string[] {
    return this.touchedPaths ? [...this.touchedPaths] : NONE;
  }

  get searched(): readonly string[] {
    return this.searchedPaths ? [...this.searchedPaths] : NONE;
  }

  get listed(): readonly string[] | undefined {
    return this.listedTrees && [...this.listedTrees];
  }

  /** The line already counts as a search of everything, so reading on adds nothing. */
  get full(): boolean {
    return this.chars > MAX_CHARS_PER_LINE;
  }

  /** What relative paths start from. */
  get base(): string | undefined {
    return this.workdir ?? this.cwd;
  }

  runIn(directory: string): void {
    const workdir = rootedPath(directory.slice(0, MAX_PATH_CHARS), this.cwd);
    this.workdir = workdir === this.cwd ? undefined : workdir;
    this.touch('.');
  }

  touch(path: string, base = this.base): void {
    this.name(path, base, false);
  }

  search(path: string, base = this.base): void {
    this.name(path, base, true);
  }

  /** A search that names its files. If it starts above the cwd, it touches only what its output shows. */
  list(path: string, base = this.base): void {
    for (const tree of this.spellings(path, base)) {
      if (this.cwd === undefined || !isAtOrAbove(tree, this.cwd)) this.add(tree, false);
      else this.chars += tree.length;
      (this.listedTrees ??= new Set()).add(tree);
      if (this.full) this.searchEverything(tree);
    }
  }

  /** The output has names in this layout, which start from `directory`. */
  prints(layout: OutputLayout, directory = this.base): void {
    if (directory === undefined || this.bases?.[layout]?.includes(directory)) return;
    const bases = ((this.bases ??= {})[layout] ??= []);
    if (bases.length < MAX_BASES) bases.push(directory);
    else if (layout !== 'text') this.search(directory);
  }

  /** Adds a path of which only the end is known, because its start was computed. */
  touchAnywhere(end: string): void {
    const names = posix.normalize(`/${end.slice(0, MAX_PATH_CHARS).replaceAll('\\', '/')}`).slice(1);
    // An end with no fixed name would match every private directory.
    if (/^[^*?[{$]/.test(names)) this.add(ANYWHERE + names, false);
  }

  /** The fallback for input that is too large to follow: counts as a search of the whole disk. */
  searchEverything(from = '/'): void {
    this.keep(rootOf(this.cwd ?? from), true);
    this.retells = true;
    this.chars = Infinity;
  }

  /** A path that is only known up to `index` may lead anywhere below the directory before that. */
  searchFrom(path: string, index: number, base = this.base): void {
    this.search(directoryBefore(path, index), base);
  }

  absorb(reach: Reach | undefined): void {
    if (!reach || reach.retells) this.retells = true;
    if (!reach || this.full) return;
    if (reach.cwd !== undefined) this.add(reach.cwd, false);
    for (const path of reach.touched ?? NONE) this.add(path, false);
    for (const path of reach.searched ?? NONE) this.add(path, true);
  }

  /** For a call that gives more of another call's output. */
  continue(call: Call | undefined): void {
    this.absorb(call);
    for (const tree of call?.listed ?? NONE) this.list(tree);
    const ranIn = call?.workdir ?? call?.cwd;
    for (const [layout, bases] of Object.entries({ text: ranIn ? [ranIn] : NONE, ...call?.bases })) {
      for (const base of bases) this.prints(layout as OutputLayout, base);
    }
  }

  toCall(): Call {
    const call: Call = this.toReach();
    if (this.listedTrees) call.listed = this.listed;
    const { bases } = this;
    if (!bases) return call;
    // Most commands run where the call does, and print no list.
    if (bases.text?.length === 1 && bases.text[0] === this.base) {
      for (const layout in bases)
        if (layout !== 'text') (call.bases ??= {})[layout as OutputLayout] = bases[layout as OutputLayout];
    } else call.bases = bases;
    return call;
  }

  toReach(): Reach {
    const reach: Reach = {};
    if (this.cwd !== undefined) reach.cwd = this.cwd;
    if (this.workdir !== undefined) reach.workdir = this.workdir;
    if (this.touchedPaths) reach.touched = this.touched;
    if (this.searchedPaths) reach.searched = this.searched;
    if (this.retells) reach.retells = true;
    return reach;
  }

  private name(path: string, base: string | undefined, searched: boolean): void {
    for (const spelling of this.spellings(path, base)) this.add(spelling, searched);
  }

  private spellings(path: string, base: string | undefined): readonly string[] {
    const rooted = this.full ? undefined : rootedPath(path.slice(0, MAX_PATH_CHARS), base);
    if (rooted === undefined) return NONE;
    // The transcript may come from another machine.
    const otherHome = rooted.startsWith('~') && this.cwd !== undefined && impliedHome(this.cwd);
    const own = expandHome(rooted, this.home);
    if (!otherHome) return [own];
    // A client's folder is then only the other machine's. If that home is on this machine, the resolver can tell.
    return CLIENT_FOLDER.test(rooted)
      ? [expandHome(rooted, otherHome)]
      : [own, expandHome(rooted, otherHome)];
  }

  private add(path: string, searched: boolean): void {
    if (this.full) return;
    this.keep(path, searched);
    this.chars += Math.max(path.length, LEAST_CHARS_PER_PATH);
    if (this.full) this.searchEverything(path);
  }

  private keep(path: string, searched: boolean): void {
    if (searched) (this.searchedPaths ??= new Set()).add(path);
    if (path !== this.cwd) (this.touchedPaths ??= new Set()).add(path);
  }
}
