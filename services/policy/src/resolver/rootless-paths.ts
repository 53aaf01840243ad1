import { folded, withoutDots } from '@weir/shared/paths';
import { ANYWHERE } from '@weir/shared/privacy';
import { type Reason, strictest } from './causes';
import { couldReach } from './globs';
import type { PrivateDirectories } from './private-directories';

/** A home in one of the usual layouts, as folded keys joined by `/`. */
const USUAL_HOME = /^(?:\/\/(?:(?:var\/)?home|users)\/[^/]+|\/\/root(?=\/|$)|[a-z]:\\\/users\/[^/]+)/;

/** The strictest private directory that a path may be in, when it is not known where the path starts. */
export function reachedFromAnywhere(
  text: string,
  isSearched: boolean,
  directories: PrivateDirectories,
): Reason | undefined {
  const isInHome = /^~(?:[\\/]|$)/.test(text);
  const given = text.slice(isInHome ? 1 : text.startsWith(ANYWHERE) ? ANYWHERE.length : 0).split(/[\\/]/);
  const steps = given.filter((name) => name !== '' && name !== '.').map(folded);
  const { names } = withoutDots({ root: '/', names: steps });

  return strictest(
    directories.all().map(({ keys, reason }): Reason | undefined => {
      const home = isInHome ? USUAL_HOME.exec(keys.join('/'))?.[0] : undefined;
      if (home !== undefined) {
        const depth = home.replace(/^\/\//, '/').split('/').length;
        const path = withoutDots({ root: '/', names: [...keys.slice(1, depth), ...steps] });
        return couldReach(path.names, keys.slice(1), isSearched) ? reason : undefined;
      }
      if (keys.some((_, at) => at > 0 && couldReach(names, keys.slice(at), false))) return reason;
      // The home itself may be in it. That is too little to drop or erase a row for.
      return isInHome ? { ...reason, class: 'local-only' } : undefined;
    }),
  );
}
