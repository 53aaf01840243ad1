import { folded, parsePath, type Path, withoutDots } from '@weir/shared/contracts/paths';
import { ANYWHERE } from '@weir/shared/contracts/privacy';
import { atMostLocalOnly, latestStrictest, type Reason } from '../causes';
import { couldReach } from '../paths/globs';
import type { PrivateDirectories } from '../rules/private-directories';

const IN_HOME = /^~(?:[\\/]|$)/;
/** A home in one of the usual layouts, as folded keys joined by `/`. */
const USUAL_HOME = /^(?:\/\/(?:(?:var\/)?home|users)\/[^/]+|\/\/root(?=\/|$)|[a-z]:\\\/users\/[^/]+)/;

/** The home directory, in a usual layout, that these folded keys lie in, as keys joined by `/`. */
export function usualHomeOf(keys: string[]): string | undefined {
  return USUAL_HOME.exec(keys.join('/'))?.[0];
}

/** A `~/` path as it would be in a usual home. */
export function inSomeHome(text: string): Path | undefined {
  const path = IN_HOME.test(text) ? parsePath(`/root${text.slice(1).replaceAll('\\', '/')}`) : undefined;
  return path && withoutDots(path);
}

/** The strictest private directory that a path may be in, when it is not known where the path starts. */
export function reachedFromAnywhere(
  text: string,
  isSearched: boolean,
  directories: PrivateDirectories,
): Reason | undefined {
  const isInHome = IN_HOME.test(text);
  const given = text.slice(isInHome ? 1 : text.startsWith(ANYWHERE) ? ANYWHERE.length : 0).split(/[\\/]/);
  const steps = given.filter((name) => name !== '' && name !== '.').map(folded);
  const { names } = withoutDots({ root: '/', names: steps });

  return latestStrictest(
    directories.all().map(({ keys, reason }): Reason | undefined => {
      const home = isInHome ? usualHomeOf(keys) : undefined;
      if (home !== undefined) {
        const depth = home.replace(/^\/\//, '/').split('/').length;
        const path = withoutDots({ root: '/', names: [...keys.slice(1, depth), ...steps] });
        return couldReach(path.names, keys.slice(1), isSearched) ? reason : undefined;
      }
      if (keys.some((_, at) => at > 0 && couldReach(names, keys.slice(at), false))) return reason;
      // The unknown home may itself be inside the private directory.
      return isInHome ? atMostLocalOnly(reason) : undefined;
    }),
  );
}
