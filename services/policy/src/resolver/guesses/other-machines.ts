import { foldedKeys, formatPath, isWindows, parsePath, type Path } from '@weir/shared/contracts/paths';
import { shortestName } from '../paths/aliases';
import { statsAt } from '../disk/files';
import type { PrivateDirectories } from '../rules/private-directories';
import { usualHomeOf } from './rootless-paths';
import type { LocalMachine } from '../rules/rules';

/**
 * Whether a path is in another machine's home, where none of the private directories can be. Clients' folders there
 * hold no copy of anything private. Always false in a cluster, which cannot tell machines apart.
 */
export function isInUnrelatedHome(
  given: Path,
  directories: PrivateDirectories,
  machine: LocalMachine | undefined,
): boolean {
  const path = shortestName(given);
  const home = usualHomeOf(foldedKeys(path));
  // A Windows home may be on this machine too, under WSL.
  if (!machine || home === undefined || isWindows(path)) return false;
  if (statsAt(formatPath({ root: path.root, names: path.names.slice(0, home.split('/').length - 2) })))
    return false;
  const own = foldedKeys(parsePath(machine.userHome) ?? path);
  return directories.all().every(({ keys }) => {
    const other = keys[0] === '/' ? usualHomeOf(keys) : undefined;
    return other === undefined ? own.every((key, at) => key === keys[at]) : other !== home;
  });
}
