import type { HeldCount, HeldRows } from '../../contracts/api';
import { ERASED_CAUSE, type Ruling } from './ruling';

/** Adds up one session's rows that a release would let go. */
export class HeldTally {
  rows = 0;
  readonly causes = new Set<string>();
  private readonly because = new Map<string, HeldRows['because'][number]>();

  add(holds: Ruling[], rows: number): void {
    this.rows += rows;
    const counted = new Set<string>();
    for (const { reason, path = null, feature, cause } of holds) {
      this.causes.add(cause!);
      const isErased = cause === ERASED_CAUSE || undefined;
      const name = JSON.stringify([reason, path, isErased, feature]);
      if (counted.has(name)) continue;
      counted.add(name);
      this.because.set(name, {
        reason: reason!,
        path,
        isErased,
        feature,
        rows: rows + (this.because.get(name)?.rows ?? 0),
      });
    }
  }

  summary(): HeldRows {
    return {
      rows: this.rows,
      because: [...this.because.values()].sort((one, other) => other.rows - one.rows),
    };
  }
}

/** Counts the sessions that have held rows. The result contains no names. */
export class HeldSessions {
  private readonly features = new Map<string, Set<string>>();

  add(session: string, holds: Ruling[]): void {
    const features = this.features.get(session) ?? new Set();
    this.features.set(session, features);
    for (const { feature } of holds) if (feature) features.add(feature);
  }

  count(): HeldCount {
    const features: HeldCount['features'] = {};
    for (const ofSession of this.features.values())
      for (const feature of ofSession) features[feature] = (features[feature] ?? 0) + 1;
    return { sessions: this.features.size, features };
  }
}
