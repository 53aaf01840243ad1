import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, normalize, resolve, sep } from 'node:path';
import { orNothing, wrongUsage } from '../failures';

const WINDOWS_PATH = /^([a-z]:([\\/]|$)|\\\\|\/\/[^/])/i;
const URL_LIKE = /^([a-z][a-z\d+.-]+:\/\/|kafka:)/i;

export function realPath(path: string): string | undefined {
  return orNothing(() => realpathSync.native(path));
}

/** As the shell spells it, since rules and transcripts hold that spelling. Undefined if it cannot be told. */
export function currentDirectory(): string | undefined {
  const { PWD } = process.env;
  const logical = PWD && isAbsolute(PWD) ? resolve(PWD) : undefined;
  const physical = realPath('.');
  return logical && realPath(logical) === physical ? logical : physical;
}

export function resolveTyped(typed: string): string {
  if (typed === '') throw wrongUsage('A path cannot be empty. For the current directory, write ".".');
  const path = expandHome(typed);
  if (process.platform !== 'win32' && WINDOWS_PATH.test(path)) return path;
  if (isAbsolute(path)) return resolve(path);

  const [logical, physical] = [currentDirectory(), realPath('.')];
  if (!logical || !physical) throw wrongUsage('The current directory is gone. Give an absolute path.');
  // From inside a symbolic link, `..` may lead elsewhere than its spelling suggests.
  const climb = /^(\.\.([\\/]|$))*/.exec(normalize(path))?.[0] ?? '';
  const leadsToSamePlace = realPath(resolve(logical, climb)) === resolve(physical, climb);
  return resolve(leadsToSamePlace ? logical : physical, path);
}

/** Another Weir resolves a relative target itself, under its export root. */
export function sinkTarget(typed: string, isRemote: boolean): string {
  if (URL_LIKE.test(typed)) return typed;
  return isRemote ? expandHome(typed) : resolveTyped(typed);
}

export function leavesTheMachine(target: string): boolean {
  return URL_LIKE.test(target);
}

export function isSameTarget(one: string, other: string): boolean {
  const place = (target: string): string =>
    URL_LIKE.test(target) ? addressOf(target) : (realPath(target) ?? resolve(target));
  return place(one) === place(other);
}

/** The same whatever the case of its scheme and host, and with or without a default port or a last slash. */
function addressOf(target: string): string {
  const [, scheme = '', rest = ''] = /^([^:]+:)(.*)$/s.exec(target) ?? [];
  const [, weir = '', web] = /^(weir\+)?(https?:)$/.exec(scheme.toLowerCase()) ?? [];
  if (!web || !URL.canParse(web + rest)) return scheme.toLowerCase() + rest.replace(/\/+$/, '');
  const { origin, pathname, search } = new URL(web + rest);
  return weir + origin + pathname.replace(/\/+$/, '') + search;
}

function expandHome(path: string): string {
  return path === '~' || path.startsWith('~/') || path.startsWith(`~${sep}`)
    ? homedir() + path.slice(1)
    : path;
}
