import { realpathSync } from 'node:fs';
import { canonical, formatPath, parsePath, type Path, rootDepth } from '@weir/shared/contracts/paths';

/** Windows also reaches a directory by short names such as `PROGRA~1`, and through a drive letter that `subst` or `net use` has made. */
export class WindowsNames {
  private readonly real = new Map<string, Path | undefined>();

  /** Undefined if the path has no other name of that sort. */
  fullNameOf(path: Path): Path | undefined {
    const { root, names } = path;
    const lastShort = names.findLastIndex((name) => name.includes('~'));
    // A deleted path cannot be looked up, so use its nearest existing parent.
    for (let depth = Math.max(lastShort + 1, rootDepth(path)); depth >= rootDepth(path); depth--) {
      const real = this.realPathOf(formatPath({ root, names: names.slice(0, depth) }));
      if (!real) continue;
      const full = { root: real.root, names: [...real.names, ...names.slice(depth)] };
      return canonical(full) === canonical(path) ? undefined : full;
    }
    return undefined;
  }

  private realPathOf(text: string): Path | undefined {
    if (!this.real.has(text)) {
      try {
        this.real.set(text, parsePath(realpathSync.native(text)));
      } catch {
        this.real.set(text, undefined);
      }
    }
    return this.real.get(text);
  }
}
