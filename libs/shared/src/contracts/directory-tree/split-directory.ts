import { canonical, composed, formatPath, isWindows, parsePath, rootDepth } from '../paths';

export interface SplitDirectory {
  /** The root first. The others are joined to it by `separator`. */
  parts: string[];
  separator: '/' | '\\';
}

/** By the text alone: `..` stays, since its meaning depends on links. What is not absolute is one part. */
export function splitDirectory(directory: string): SplitDirectory {
  const path = parsePath(directory);
  if (!path) return { parts: [directory], separator: '/' };
  if (!isWindows(path)) return { parts: ['/', ...path.names], separator: '/' };
  const depth = rootDepth(path);
  const root =
    depth > 0 ? formatPath({ ...path, names: path.names.slice(0, depth) }) : /[a-z]:/i.exec(directory)![0];
  return { parts: [`${root}\\`, ...path.names.slice(depth)], separator: '\\' };
}

export function joinDirectory({ parts: [root, ...names], separator }: SplitDirectory): string {
  return root! + names.join(separator);
}

export function foldedParts({ parts, separator }: SplitDirectory): string[] {
  return parts.map((part) => composed(separator === '/' ? part : part.toLowerCase()));
}

/** Equal for spellings that share a node of the tree. */
export function directoryKey(directory: string): string {
  const path = parsePath(directory);
  return path ? canonical(path) : composed(directory);
}
