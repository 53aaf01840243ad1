import type { Class } from './space.fixture';

/** From the loosest to the strictest. The model counts a class by its place here. */
export const CLASSES: Class[] = ['full', 'local-only', 'ignore'];
export const [FULL, LOCAL_ONLY, IGNORE] = [0, 1, 2];

export type RuleKind = 'directory' | 'source' | 'session';

/** The class of each thing that a row can be about. */
export interface Verdicts {
  cwd(path: string): number;
  touched(path: string): number;
  searched(path: string): number;
  named(kind: 'source' | 'session', name: string): number;
}

export const covers = (above: string, path: string) => `${path}/`.startsWith(`${above}/`);
const isTemporary = (path: string) => /^(\/private)?\/(tmp|var\/tmp|var\/folders)\//.test(path);

function nearest(classes: Map<string, number>, path: string) {
  const above = [...classes.keys()].filter((directory) => covers(directory, path));
  return classes.get(above.sort((one, other) => other.length - one.length)[0]);
}

/** Rules, markers and links in the plainest terms. It shares no code with Weir, and never looks at a disk. */
export class Places implements Verdicts {
  fallback = FULL;
  readonly markers = new Map<string, number>();
  readonly rules: Record<RuleKind, Map<string, number>> = {
    directory: new Map(),
    source: new Map(),
    session: new Map(),
  };

  constructor(readonly links = new Map<string, string>()) {}

  cwd(path: string) {
    return this.ofPath(path, this.fallback);
  }

  touched(path: string) {
    return this.ofPath(path, isTemporary(path) ? FULL : this.fallback);
  }

  searched(path: string) {
    const beneath = [...this.markers, ...this.rules.directory].filter(([one]) =>
      covers(this.real(path), one),
    );
    return Math.max(this.touched(path), ...beneath.map(([, name]) => name));
  }

  named(kind: 'source' | 'session', name: string) {
    return this.rules[kind].get(name) ?? FULL;
  }

  /** For a sink with `--only`, to which all else is private. */
  within(only: string): Verdicts {
    const outside = (path: string) => (covers(only, this.real(path)) ? FULL : LOCAL_ONLY);
    const reached = (path: string) => (isTemporary(path) ? FULL : outside(path));
    return {
      cwd: (path) => Math.max(this.cwd(path), outside(path)),
      touched: (path) => Math.max(this.touched(path), reached(path)),
      searched: (path) => Math.max(this.searched(path), reached(path)),
      named: (kind, name) => this.named(kind, name),
    };
  }

  /** What an erasure covers: all that this rule would, with the holes that `full` rules make in it. */
  erasing(kind: RuleKind, target: string): Verdicts {
    const alone = new Places(this.links);
    for (const [hole, name] of this.rules.directory) if (name === FULL) alone.rules.directory.set(hole, FULL);
    alone.rules[kind].set(target, IGNORE);
    return alone;
  }

  private ofPath(path: string, fallback: number) {
    const real = this.real(path);
    return Math.max(
      nearest(this.markers, real) ?? FULL,
      nearest(this.rules.directory, real) ?? fallback,
      // A marker in a link's target is the nearest by either name.
      this.markers.get(real) ?? nearest(this.markers, path) ?? FULL,
      nearest(this.rules.directory, path) ?? FULL,
    );
  }

  private real(path: string) {
    return this.links.get(path) ?? path;
  }
}
