import type { Class, Erasure, Row, RuleChange, Span } from './history';
import { groupBy, Spans } from './spans';

const BY_STRICTNESS: Class[] = ['full', 'local-only', 'ignore'];

type Certainty = 'surely' | 'maybe' | 'not';

/** The loosest and the strictest class that a row can have had. */
export interface Bounds {
  loosest: Class;
  strictest: Class;
}

/** What the rules can have been at any time, to someone who saw only when changes began and returned. */
export class Rules {
  private readonly times = new Map<string, [Class | null, Spans][]>();

  constructor(changes: RuleChange[]) {
    for (const [rule, ofRule] of groupBy(changes, ({ kind, target }) => `${kind} ${target}`)) {
      const returned = new Spans(ofRule.filter(({ outcome }) => outcome === 'returned'));
      // A class can count from when it is asked for until a change that is surely later has returned.
      const times = [{ class: null, begun: -Infinity, ended: -Infinity }, ...ofRule].map((change) => ({
        ...change,
        ended: returned.firstEndAfter(change.ended),
      }));
      const byClass = groupBy(times, (time) => time.class);
      this.times.set(
        rule,
        Array.from(byClass, ([value, spans]) => [value, new Spans(spans)]),
      );
    }
  }

  classOf(row: Row, during: Span): Bounds {
    return boundsOf([
      ...placesOf(row).map((path) => this.ofPath(path, during)),
      ...lineageOf(row).map((session) => this.values(`session ${session}`, during)),
      this.values(`source ${row.source}`, during),
    ]);
  }

  ofPlace(path: Row['cwd'], during: Span): Bounds {
    return boundsOf([this.ofPath(path ?? '/', during)]);
  }

  covers(erasure: Erasure, row: Row): Certainty {
    if (erasure.kind === 'session') return lineageOf(row).includes(erasure.target) ? 'surely' : 'not';
    const answers = placesOf(row).map((path) => this.coversPlace(erasure, path));
    return (['surely', 'maybe'] as const).find((answer) => answers.includes(answer)) ?? 'not';
  }

  /** A directory's erasure leaves a deeper directory that has a `full` rule. */
  coversPlace(erasure: Erasure, path: Row['cwd']): Certainty {
    const way = upwards(path ?? '/');
    if (!way.includes(erasure.target)) return 'not';
    const deeper = way
      .slice(0, way.indexOf(erasure.target))
      .map((directory) => this.values(`directory ${directory}`, erasure));
    if (deeper.every((values) => !values.includes('full'))) return 'surely';
    return deeper.some((values) => values.every((value) => value === 'full')) ? 'not' : 'maybe';
  }

  /** The deepest rule counts. */
  private ofPath(path: string, during: Span): (Class | null)[] {
    const found: Class[] = [];
    for (const directory of upwards(path)) {
      const values = this.values(`directory ${directory}`, during);
      found.push(...values.filter((value) => value !== null));
      if (!values.includes(null)) return found;
    }
    return [...found, null];
  }

  private values(rule: string, during: Span): (Class | null)[] {
    const times = this.times.get(rule);
    return times ? times.filter(([, spans]) => spans.overlap(during)).map(([value]) => value) : [null];
  }
}

/** Each list has the classes that one of a row's parts can have had. */
function boundsOf(parts: (Class | null)[][]): Bounds {
  const ranks = parts.map((values) => values.map((value) => BY_STRICTNESS.indexOf(value ?? 'full')));
  return {
    loosest: BY_STRICTNESS[Math.max(...ranks.map((of) => Math.min(...of)))]!,
    strictest: BY_STRICTNESS[Math.max(...ranks.flat())]!,
  };
}

export function placesOf({ cwd, paths = [] }: Row): string[] {
  return [cwd ?? '/', ...paths];
}

export function lineageOf({ session, origins = [] }: Row): string[] {
  return [session, ...origins];
}

/** The path and each directory above it. */
export function upwards(path: string): string[] {
  return path === '/' ? [path] : [path, ...upwards(path.slice(0, path.lastIndexOf('/')) || '/')];
}
