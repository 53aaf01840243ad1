import { posix, win32 } from 'node:path';
import { isAbsolutePath } from '../../parse-path';

const WINDOWS_ROOT = /^(?:[a-z]:[\\/]|\\\\[^\\/])/i;
const HOME_PREFIX =
  /^(?:~|\$HOME|\$\{HOME\}|\$\{?(?:env:)?USERPROFILE\}?|\$env:HOME|%USERPROFILE%|%HOMEPATH%)(?=[\\/]|$)/i;
const OTHER_HOME = /^~[a-z_][\w.-]*\//i;
const URL_SCHEME = /^[a-z][a-z\d+.-]{1,30}:\/\//i;
const UNTIDY = /\/\.?(?:\/|$)/;
const USER_HOME = /^(?:(?:\/var)?\/home\/[^/]+|\/Users\/[^/]+|\/root(?=\/|$)|[a-z]:[\\/]Users[\\/][^\\/]+)/i;

export function isWindowsPath(path: string): boolean {
  return !path.startsWith('/') && WINDOWS_ROOT.test(path);
}

export function isUrl(text: string): boolean {
  return URL_SCHEME.test(text);
}

/**
 * Undefined for a URL, and for a relative path with no cwd. `..` stays: any segment before it may be
 * a symbolic link, and only the policy resolver can tell.
 */
export function absolutePath(path: string, cwd: string | undefined, home: string): string | undefined {
  const rooted = rootedPath(path, cwd !== undefined && isAbsolutePath(cwd) ? cwd : undefined);
  return rooted === undefined ? undefined : expandHome(rooted, home);
}

/** Like `absolutePath`, but leaves a leading `~`, in `base` too, since more than one home may be meant. */
export function rootedPath(path: string, base: string | undefined): string | undefined {
  if (path === '') return undefined;
  if (path.startsWith('/')) {
    const onWindows = base !== undefined && isWindowsPath(base);
    return (onWindows ? fromPosixShell(path) : undefined) ?? join('/', path);
  }
  if (path.startsWith('\\\\?\\')) return tidyWindows(path.slice(4).replace(/^UNC\\/i, '\\\\'));
  if (WINDOWS_ROOT.test(path)) return tidyWindows(path);
  const home = HOME_PREFIX.exec(path)?.[0];
  if (home) return join('~', path.slice(home.length).replaceAll('\\', '/'));
  if (OTHER_HOME.test(path)) return join('~/..', path.slice(1));
  if (isUrl(path)) return fromFileUrl(path);
  if (base === undefined) return undefined;
  return join(path.startsWith('\\') && isWindowsPath(base) ? rootOf(base) : base, path);
}

export function expandHome(rooted: string, home: string): string {
  return rooted.startsWith('~') ? join(home, rooted.slice(1)) : rooted;
}

/** The home that a directory lies in, going by the usual layouts. */
export function impliedHome(directory: string): string | undefined {
  return USER_HOME.exec(directory)?.[0];
}

/** `/`, a drive or a network share. */
export function rootOf(path: string): string {
  return /^(?:[a-z]:[\\/]|\\\\[^\\/]+[\\/][^\\/]+)/i.exec(path)?.[0] ?? '/';
}

/** What comes before the segment that holds `path[index]`; `.` if that is the first of a relative path. */
export function directoryBefore(path: string, index: number): string {
  return path.slice(0, Math.max(path.lastIndexOf('/', index), path.lastIndexOf('\\', index)) + 1) || '.';
}

/** Resolves `..` by text alone, without regard to links. */
export function withoutParents(path: string): string {
  if (!path.includes('..')) return path;
  return (isWindowsPath(path) ? win32 : posix).normalize(path);
}

export function isAtOrUnder(path: string, directory: string): boolean {
  if (!path.startsWith(directory)) return false;
  return path.length === directory.length || /[\\/]/.test(path[directory.length]! + directory.at(-1));
}

export function isAtOrAbove(path: string, directory: string): boolean {
  return isAtOrUnder(directory, withoutParents(path));
}

function join(base: string, path: string): string {
  const onWindows = isWindowsPath(base);
  const separator = onWindows && base.includes('\\') ? '\\' : '/';
  let rest = path;
  if (onWindows) rest = segments(path, /[\\/]/).join(separator);
  else if (path === '.' || path.startsWith('./') || UNTIDY.test(path)) rest = segments(path, '/').join('/');
  else if (path.startsWith('/')) rest = path.slice(1);
  if (rest === '') return base;
  return base.endsWith(separator) ? base + rest : base + separator + rest;
}

function segments(path: string, separator: string | RegExp): string[] {
  return path.split(separator).filter((segment) => segment !== '' && segment !== '.');
}

function tidyWindows(path: string): string | undefined {
  const root = WINDOWS_ROOT.exec(path)?.[0];
  if (root === undefined) return undefined;
  return root.startsWith('\\') ? `\\\\${segments(path, /[\\/]/).join('\\')}` : join(root, path.slice(3));
}

/** Git Bash, Cygwin and WSL spell drives and shares their own way. */
function fromPosixShell(path: string): string | undefined {
  if (path.startsWith('//')) return tidyWindows(path.replaceAll('/', '\\'));
  const drive = /^(?:\/mnt|\/cygdrive)?\/([a-z]):?(?=\/|$)/i.exec(path);
  return drive ? join(`${drive[1]}:\\`, path.slice(drive[0].length)) : undefined;
}

function fromFileUrl(url: string): string | undefined {
  const prefix = /^file:\/\/(?:localhost)?/i.exec(url)?.[0];
  if (prefix === undefined) return undefined;
  const path = percentDecoded(url.slice(prefix.length));
  if (!path.startsWith('/')) return tidyWindows(path) ?? tidyWindows(`\\\\${path}`);
  return tidyWindows(path.slice(1)) ?? join('/', path);
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
