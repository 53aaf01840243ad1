import { basename, dirname, join, resolve } from 'node:path';
import { formatPath, parsePath } from '@weir/shared/contracts/paths';
import { nameOnThisMachine } from '../paths/aliases';
import { readStart } from './files';

/** The main checkout, if the directory is the top of a linked worktree. Throws if `.git` cannot be read. */
export function mainCheckoutOf(directory: string): string | undefined {
  const gitDirectory = pointedAt(directory, readStart(join(directory, '.git'))?.toString());
  const common = gitDirectory && commonDirectory(gitDirectory);
  if (!common) return undefined;

  const config = textIfReadable(join(common, 'config')) ?? '';
  if (/^[ \t]*bare[ \t]*=[ \t]*true/im.test(config)) return undefined;
  // A submodule's repository is kept apart from its checkout, and names it.
  const checkout = /^[ \t]*worktree[ \t]*=(.+)/im.exec(config)?.[1];
  if (checkout) return resolve(common, checkout.trim().replace(/^"|"$/g, ''));
  return basename(common) === '.git' ? dirname(common) : undefined;
}

/** Undefined unless the directory is the top of a checkout or submodule whose configuration can be read. */
export function repositoryConfigOf(directory: string): string | undefined {
  const own = join(directory, '.git');
  return textIfReadable(join(pointedAt(directory, textIfReadable(own)) ?? own, 'config'));
}

function pointedAt(directory: string, gitFile: string | undefined): string | undefined {
  const pointer = firstLine(gitFile);
  if (!pointer?.startsWith('gitdir:')) return undefined;
  const text = pointer.slice('gitdir:'.length).trim();
  // Under WSL, the other system's git may have written it.
  const path = parsePath(text);
  const isForeign = path !== undefined && (path.root === '/') === (process.platform === 'win32');
  return resolve(directory, isForeign ? formatPath(nameOnThisMachine(path)) : text);
}

function commonDirectory(gitDirectory: string): string | undefined {
  const named = firstLine(textIfReadable(join(gitDirectory, 'commondir')));
  if (named) return resolve(gitDirectory, named);
  // The repository is gone or unreadable, but the path's shape still shows where it was.
  const parent = dirname(gitDirectory);
  const isWorktree = basename(parent) === 'worktrees' && basename(dirname(parent)) === '.git';
  return isWorktree ? dirname(parent) : undefined;
}

function textIfReadable(file: string): string | undefined {
  try {
    return readStart(file)?.toString();
  } catch {
    return undefined;
  }
}

function firstLine(text: string | undefined): string | undefined {
  return text?.split(/[\r\n\0]/, 1)[0];
}
