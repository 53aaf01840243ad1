import { withTimeout } from '../tasks';
import { report } from '../logging';

export type Dependency = 'database' | 'kafka';
/** Rejects while its dependency cannot be used. */
export type Probe = () => Promise<unknown>;

/** A hang counts as a failure, sooner than an orchestrator would give up on the answer. */
export const PROBE_PATIENCE_MS = 3000;
/** The route needs no token, so results are cached to keep frequent requests off the dependencies. */
const FRESH_MS = 500;

export class Readiness {
  isDraining = false;
  private readonly checks = new Map<Dependency, Promise<boolean>>();
  private readonly down = new Set<Dependency>();

  constructor(private readonly probes: Partial<Record<Dependency, Probe>>) {}

  async dependencies(except?: string): Promise<Record<string, boolean>> {
    const names = (Object.keys(this.probes) as Dependency[]).filter((name) => name !== except);
    return Object.fromEntries(
      await Promise.all(names.map(async (name) => [name, await this.isUp(name)] as const)),
    );
  }

  private isUp(name: Dependency): Promise<boolean> {
    if (!this.checks.has(name)) {
      const forget = (): unknown => setTimeout(() => this.checks.delete(name), FRESH_MS).unref();
      this.checks.set(name, this.probe(name).finally(forget));
    }
    return this.checks.get(name)!;
  }

  private async probe(name: Dependency): Promise<boolean> {
    try {
      await withTimeout(PROBE_PATIENCE_MS, this.probes[name]!());
      if (this.down.delete(name) && this.down.size === 0) report('ready');
      return true;
    } catch (error) {
      if (!this.down.has(name)) report('not-ready', { code: `${name}-unavailable`, error });
      this.down.add(name);
      return false;
    }
  }
}
