import { join } from 'node:path';
import type { FolderContents } from '@weir/agents/client-folder';
import { CLIENTS } from '@weir/agents/clients';
import { folded, foldedKeys, type Path, rootKey } from '@weir/shared/contracts/paths';
import { shortestName } from '../paths/aliases';
import { isGlob, matchesName } from '../paths/globs';
import { FolderLayout, type PlaceRole, PLACE_ROLES } from './layout';
import type { LocalMachine } from '../rules/rules';
import type { Speller } from '../disk/spellings';
import { isSystemPath } from './system-paths';
import { TOOLCHAINS } from './toolchains';

const CLIENT_FOLDERS = CLIENTS.flatMap(({ folder, hostFolders }) => [folder, ...hostFolders]);
const POSIX_HOMES = ['home/*', 'var/home/*', 'usr/home/*', 'Users/*', 'root', 'var/root'];
/** For searches from above. Every other path is looked up by its shortest name. */
const ALIASED_HOMES = ['mnt/?/Users/*', 'System/Volumes/Data/Users/*'];
const WEIR_HOMES = ['.local/share/weir', 'Library/Application Support/weir', 'AppData/Local/weir'];

const STORE = Object.assign(new FolderLayout(), { role: 'store' });
const WORKTREES = Object.assign(new FolderLayout(), { role: 'stores' });
WORKTREES.give('stores', ['*']);
WORKTREES.give('worktree', ['*/*']);

const FOLDERS = new Map<FolderContents, FolderLayout>(
  CLIENT_FOLDERS.map((folder) => [folder, folderLayout(folder)]),
);
const HOME = homeLayout();
const USUAL = usualLayout();

/** The result of following a path through the layouts. */
interface Walk {
  /** The role of the deepest place on the path that has one, and that place's depth. */
  role?: PlaceRole;
  roleDepth: number;
  /** How many of the path's names the layouts know. */
  depth: number;
  /** The layouts that match the whole path. */
  layouts: FolderLayout[];
}

/**
 * Clients' folders, Weir's own data and toolchains: where this machine has them, and by their usual names in any
 * usual home, since rows also come from other machines.
 */
export class KnownPlaces {
  private readonly local = new FolderLayout();
  /** Caches the last walk, because callers ask several questions about one path in a row. */
  private last?: { path: Path; walk: Walk };

  constructor(
    machine: LocalMachine | undefined,
    private readonly speller: Speller,
  ) {
    if (!machine) return;
    this.mount(machine.userHome, HOME);
    this.mount(machine.weirHome, STORE);
    for (const root of machine.transcriptRoots)
      for (const folder of foldersAt(root)) this.addRoot(root, folder);
  }

  /** Whether any session may touch the path, whatever its work. The default and a sink's scope then do not apply. */
  isCommon(path: Path, isSearched: boolean): boolean {
    if (isSystemPath(shortestName(path))) return true;
    const { role } = this.walk(path);
    return (role === 'common' || role === 'stores') && !this.holdsCopies(path, isSearched);
  }

  /** Whether the path may hold a copy of a session. True of a glob or a search that could reach one. */
  holdsCopies(path: Path, isSearched: boolean): boolean {
    const firstGlob = path.names.findIndex(isGlob);
    const start = firstGlob < 0 ? path : { root: path.root, names: path.names.slice(0, firstGlob) };
    const { role, roleDepth, layouts } = this.walk(start);
    if (role === 'store' || (role === 'stores' && roleDepth < path.names.length)) return true;
    return reachesStore(layouts, path.names.slice(start.names.length), isSearched);
  }

  /** Set if the path is in a worktree that a client made. */
  worktreeHolding(path: Path): { namesAfter: number } | undefined {
    const { role, roleDepth } = this.walk(path);
    return role === 'worktree' ? { namesAfter: path.names.length - roleDepth } : undefined;
  }

  /** How many of a path's leading names affect its role. */
  depthAlong(path: Path): number {
    return this.walk(path).depth;
  }

  /** The folded names in a directory that have a layout of their own. Undefined if a pattern may match any name. */
  namesIn(path: Path): string[] | undefined {
    const { layouts } = this.walk(path);
    if (layouts.some(({ patterned }) => patterned.size > 0)) return undefined;
    return layouts.flatMap(({ named }) => [...named.keys()]);
  }

  private walk(path: Path): Walk {
    if (this.last?.path !== path) this.last = { path, walk: this.follow(path) };
    return this.last.walk;
  }

  private follow(given: Path): Walk {
    const path = shortestName(given);
    const depth = given.names.length - path.names.length;
    const root = rootKey(path);
    const walk: Walk = { roleDepth: 0, depth, layouts: [...USUAL.enter(root), ...this.local.enter(root)] };
    for (const name of path.names) {
      const key = folded(name);
      const layouts: FolderLayout[] = [];
      for (const layout of walk.layouts) layouts.push(...layout.enter(key));
      walk.layouts = layouts;
      if (layouts.length === 0) break;
      walk.depth++;
      const role = PLACE_ROLES.find((one) => layouts.some((layout) => layout.role === one));
      if (role) [walk.role, walk.roleDepth] = [role, walk.depth];
    }
    return walk;
  }

  private addRoot(root: string, folder: FolderContents): void {
    this.mount(root, FOLDERS.get(folder)!);
    for (const { path, place } of this.speller.spellNamed(root)) {
      if (place?.depth !== path.names.length) continue;
      // Any of these may be a link to another disk.
      for (const name of new Set(place.namesOfNote() ?? folder.stores)) {
        if (name === folder.worktrees) this.mount(join(root, name), WORKTREES);
        else if (folder.stores.some((store) => matchesName(store, name))) this.mount(join(root, name), STORE);
      }
    }
  }

  private mount(directory: string, layout: FolderLayout): void {
    for (const { path } of this.speller.spellNamed(directory))
      this.local.at(foldedKeys(shortestName(path))).mount(layout);
  }
}

/** A folder with a name of the user's choosing may be any client's. */
function foldersAt(root: string): FolderContents[] {
  const text = root.replaceAll('\\', '/');
  const usual = CLIENT_FOLDERS.find(({ usualPlaces }) => usualPlaces.some((one) => text.endsWith(`/${one}`)));
  return usual ? [usual] : CLIENTS.map(({ folder }) => folder);
}

function reachesStore(layouts: FolderLayout[], pattern: string[], isSearched: boolean): boolean {
  const [next, ...rest] = pattern;
  const goesOn = next !== undefined || isSearched;
  return layouts.some((layout) => {
    if (layout.role === 'store' || (layout.role === 'stores' && goesOn)) return true;
    if (next === undefined) return isSearched && reachesStore(layout.children(), [], true);
    const [start, ...afterStars] = folded(next).split('**');
    return afterStars.length > 0
      ? reachesStore(layout.enterAny(`${start}*`), [], true)
      : reachesStore(layout.enterAny(start!), rest, isSearched);
  });
}

function folderLayout({ openFiles, stores, workspaces, worktrees }: FolderContents): FolderLayout {
  const layout = new FolderLayout();
  layout.role = 'stores';
  layout.give('common', openFiles);
  layout.give('store', stores);
  layout.give('workspace', workspaces);
  if (worktrees) layout.atPattern(worktrees).mount(WORKTREES);
  return layout;
}

function homeLayout(): FolderLayout {
  const home = new FolderLayout();
  home.give('common', TOOLCHAINS);
  home.give('store', [...WEIR_HOMES, ...CLIENTS.flatMap(({ homeStores }) => homeStores)]);
  for (const [{ usualPlaces }, layout] of FOLDERS)
    for (const place of usualPlaces) home.atPattern(place).mount(layout);
  return home;
}

function usualLayout(): FolderLayout {
  const usual = new FolderLayout();
  for (const home of [...POSIX_HOMES, ...ALIASED_HOMES]) usual.at(['/']).atPattern(home).mount(HOME);
  usual.atPattern('?:\\/Users/*').mount(HOME);
  return usual;
}
