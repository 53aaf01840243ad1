import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '@weir/shared/contracts/paths';
import { codeOf, Problem } from '@weir/shared/contracts/problems';
import type { Settings } from '@weir/shared/platform/settings';
import { HOME_WORKSPACE, type Workspace } from '@weir/shared/contracts/workspace';

export interface DirTarget {
  path: string;
  /** The directory that a tenant's sink may not leave, by any link. */
  confinedTo?: string;
}

/** The machine's owner may write anywhere. A tenant writes only in its own part of the export root. */
export function dirTarget(target: string, workspace: Workspace, { mode, exportRoot }: Settings): DirTarget {
  if (mode === 'embedded' && workspace.name === HOME_WORKSPACE) {
    if (!isAbsolute(target))
      throw new Problem(400, 'invalid-target', 'A directory target must be an absolute path.');
    return { path: resolve(target) };
  }
  if (exportRoot === undefined) {
    throw new Problem(
      403,
      'no-export-root',
      'Directory sinks need WEIR_EXPORT_ROOT to be set on the server.',
    );
  }
  const confinedTo = resolve(exportRoot, workspace.name);
  const path = resolve(confinedTo, target);
  if (!isWithin(confinedTo, path)) throw outside(confinedTo);
  return { path, confinedTo };
}

export async function checkConfined(path: string, { confinedTo }: DirTarget): Promise<void> {
  if (confinedTo !== undefined && !isWithin(await followLinks(confinedTo), await followLinks(path)))
    throw outside(confinedTo);
}

/** As far as the path exists. */
async function followLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    return join(await followLinks(dirname(path)), basename(path));
  }
}

function outside(directory: string): Problem {
  return new Problem(
    403,
    'outside-export-root',
    `This workspace's directory sinks must be under ${directory}.`,
  );
}
