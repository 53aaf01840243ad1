import { parsePath, type Path, UNC_ROOT } from '@weir/agents/parse-path';

export { isAbsolutePath, parsePath, type Path, UNC_ROOT } from '@weir/agents/parse-path';

const NOT_ASCII = /[\u0080-\uffff]/;
/** Longer than any file system allows. Normalising a longer name can take quadratic time. */
const LONGEST_NAME = 1024;

/** Whether `path` is `folder` or lies beneath it, by the text alone. False unless both are absolute. */
export function isWithin(folder: string, path: string): boolean {
  const [outer, inner] = [parsePath(folder), parsePath(path)];
  if (!outer || !inner) return false;
  const keys = (one: Path): string[] => [rootKey(one), ...comparedNames(withoutDots(one))];
  const innerKeys = keys(inner);
  return keys(outer).every((key, at) => key === innerKeys[at]);
}

function comparedNames(path: Path): string[] {
  return isWindows(path) ? path.names.map((name) => name.toLowerCase()) : path.names;
}

export function isWindows({ root }: Path): boolean {
  return root.endsWith('\\');
}

export function formatPath(path: Path): string {
  return isWindows(path) ? path.root + path.names.join('\\') : `/${path.names.join('/')}`;
}

/** How many names `..` cannot remove: a UNC path's server and share. */
export function rootDepth({ root }: Path): number {
  return root === UNC_ROOT ? 2 : 0;
}

/** Resolves `..` by the text alone. Returns the same object if there is none. */
export function withoutDots(path: Path): Path {
  if (!path.names.includes('..')) return path;
  const names: string[] = [];
  for (const name of path.names) {
    if (name !== '..') names.push(name);
    else if (names.length > rootDepth(path)) names.pop();
  }
  return { root: path.root, names };
}

export function composed(name: string): string {
  return name.length <= LONGEST_NAME && NOT_ASCII.test(name) ? name.normalize('NFC') : name;
}

/** Equal for names that differ only in letter case or Unicode form. */
export function folded(name: string): string {
  if (!NOT_ASCII.test(name)) return name.toLowerCase();
  // By way of upper case, so that both forms of sigma meet.
  return composed(composed(name).toLowerCase().toUpperCase().toLowerCase());
}

/** UNC shares the POSIX root, as `//server/share` can be either. */
export function rootKey({ root }: Path): string {
  return root[1] === ':' ? root : '/';
}

export function foldedKeys(path: Path): string[] {
  return [rootKey(path)].concat(path.names.map(folded));
}

/** The form in which a rule's directory is stored. Undefined unless it is an absolute path. */
export function ruleDirectory(directory: string): string | undefined {
  const parsed = parsePath(directory);
  if (!parsed || directory.includes('\0')) return undefined;
  return canonical(withoutDots(parsed));
}

/** Equal for spellings that differ only in separators, Unicode form or, on Windows, letter case. */
export function canonical(path: Path): string {
  return formatPath({ root: path.root, names: comparedNames(path).map(composed) });
}
