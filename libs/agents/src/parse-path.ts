/** An absolute path of any host, without empty or `.` names. */
export interface Path {
  /** `/`, a drive (`c:\`), UNC (`\\`), or `//`, which may be meant as POSIX or as UNC. */
  root: string;
  names: string[];
}

export const UNC_ROOT = '\\\\';

/** Starts a touched path of which only the end is known. */
export const ANYWHERE = '**/';

const WINDOWS_PREFIX = /^[\\/]{2}[?.][\\/](?:(unc[\\/])|(?=[a-z]:))/i;
const DRIVE = /^[a-z]:[\\/]/i;

/** Undefined if the path is not absolute. Keeps `..`, whose meaning depends on links. */
export function parsePath(text: string): Path | undefined {
  if (text[0] === '/' && text[1] !== '/') return split('/', text.slice(1), '/');
  const prefix = WINDOWS_PREFIX.exec(text);
  if (prefix) {
    const rest = text.slice(prefix[0].length);
    return prefix[1] ? split(UNC_ROOT, rest, /[\\/]/) : parsePath(`${rest}\\`);
  }
  if (DRIVE.test(text)) return split(`${text.slice(0, 2).toLowerCase()}\\`, text.slice(3), /[\\/]/);
  if (/^[\\/]{2}/.test(text) && text.includes('\\')) return split(UNC_ROOT, text, /[\\/]/);
  return text.startsWith('//') ? split('//', text, '/') : undefined;
}

/** True for POSIX, drive and UNC paths, whatever this machine runs. */
export function isAbsolutePath(text: string): boolean {
  return text[0] === '/' || parsePath(text) !== undefined;
}

function split(root: string, text: string, separator: string | RegExp): Path {
  return { root, names: text.split(separator).filter((name) => name !== '' && name !== '.') };
}
