import { folded, type Path, UNC_ROOT } from '@weir/shared/contracts/paths';

const WSL_SERVERS = ['wsl$', 'wsl.localhost'];
const DATA_VOLUME = ['system', 'volumes', 'data'];
const MACOS_PRIVATE = ['tmp', 'var', 'etc'];
const DRIVE_LETTER = /^[a-z]$/i;

/** A path without its WSL or macOS prefix, such as `/mnt/c` or `/private`. */
export interface Shortened {
  path: Path;
  /** How many names of the longer path lead to the aliased directory. */
  prefixNames: number;
}

export function shortened(path: Path): Shortened | undefined {
  const { root, names } = path;
  if (isDrive(path) || names.length < 2) return undefined;
  if (distributionOf(path) !== undefined)
    return { path: { root: '/', names: names.slice(2) }, prefixNames: 2 };
  if (root === UNC_ROOT) return undefined;
  const [first, second] = [names[0]!.toLowerCase(), names[1]!.toLowerCase()];
  if (first === 'mnt' && DRIVE_LETTER.test(second))
    return { path: { root: `${second}:\\`, names: names.slice(2) }, prefixNames: 2 };
  if (first === 'private' && MACOS_PRIVATE.includes(second))
    return { path: { root: '/', names: names.slice(1) }, prefixNames: 2 };
  if (first === DATA_VOLUME[0] && DATA_VOLUME.every((name, at) => names[at]?.toLowerCase() === name))
    return { path: { root: '/', names: names.slice(3) }, prefixNames: 3 };
  return undefined;
}

/** The one name that all of a path's aliases share. Returns `path` itself if that is already the shortest. */
export function shortestName(path: Path): Path {
  for (let next; (next = shortened(path));) path = next.path;
  return path;
}

/** A directory's longer aliases, through which a search from above can reach it. Takes and gives folded keys. */
export function longerKeys([root, ...names]: string[]): string[][] {
  if (root !== '/') return [['/', 'mnt', root![0]!, ...names]];
  const real = MACOS_PRIVATE.includes(names[0]!) ? [['private', ...names]] : [];
  return [...real, [...DATA_VOLUME, ...(real[0] ?? names)]].map((keys) => ['/', ...keys]);
}

/** The path by which this machine would reach the directory. */
export function nameOnThisMachine(path: Path): Path {
  const shortest = shortestName(path);
  if (process.platform === 'win32' || !isDrive(shortest)) return shortest;
  return { root: '/', names: ['mnt', shortest.root[0]!, ...shortest.names] };
}

/** The WSL distribution that a path names, folded. A rule on `//wsl$/…` is stored with one slash. */
export function distributionOf(path: Path): string | undefined {
  const [server = '', name] = path.names;
  return name && !isDrive(path) && WSL_SERVERS.includes(server.toLowerCase()) ? folded(name) : undefined;
}

export function isDrive({ root }: Path): boolean {
  return root[1] === ':';
}
