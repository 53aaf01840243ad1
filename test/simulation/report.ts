import type { Outcome } from './simulate';
import { FAULTS, RACES } from './world/world';

/** What some seeds came to, with one planted bug or none. */
export class Report {
  readonly seeds: ({ seed: number } & Pick<Outcome, 'digest' | 'violations'>)[] = [];
  /** The seeds with a violation. With a bug, only its own kind counts. */
  readonly failed: number[] = [];
  readonly rows = { owed: 0, withheld: 0, exposed: 0, arrived: 0 };
  readonly hits = Object.fromEntries(
    [...Object.keys(FAULTS), ...RACES].map((name) => [name, { times: 0, seeds: 0 }]),
  );
  private readonly cpuAtStart = process.cpuUsage();

  constructor(readonly bug?: { name: string; shows: string }) {}

  /** A run with a bug succeeds by catching it. */
  get isGood(): boolean {
    return this.bug ? this.failed.length > 0 : this.failed.length === 0;
  }

  add(seed: number, { digest, violations, rows, hits }: Outcome): void {
    this.seeds.push({ seed, digest, violations });
    if (violations.some(({ kind }) => !this.bug || kind === this.bug.shows)) this.failed.push(seed);
    for (const name of ['owed', 'withheld', 'exposed', 'arrived'] as const) this.rows[name] += rows[name];
    for (const [name, times] of hits) {
      this.hits[name]!.times += times;
      this.hits[name]!.seeds++;
    }
  }

  print(): void {
    const { bug, seeds, failed, rows } = this;
    if (bug) {
      const noticed = seeds.filter(({ violations }) => violations.length > 0).length;
      console.log(
        `${bug.name}: ${noticed} of ${seeds.length} seeds fail, ${failed.length} with ${bug.shows}.`,
      );
      return;
    }
    const { user, system } = process.cpuUsage(this.cpuAtStart);
    const cpuMs = Math.round((user + system) / 1000 / seeds.length);
    console.table(this.hits);
    console.log(
      `Rows: ${rows.owed} had to arrive, ${rows.arrived} arrived, ${rows.withheld} were kept back, ${rows.exposed} of them for an exposure.`,
    );
    console.log(`${seeds.length} seeds, ${cpuMs} ms of CPU each. ${failed.length} failed.`);
    if (failed.length > 0)
      console.log(
        `Failed: ${failed.join(' ')}. See one with: npm run simulate -- --from ${failed[0]} --seeds 1`,
      );
  }
}
