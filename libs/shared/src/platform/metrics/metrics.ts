import { withTimeout } from '../tasks';
import { report } from '../logging';
import type { COUNTED, Labels, Sample } from './families';
import type { Instruments } from './instruments';

/** However often and by whomever it is scraped, the store is read no more often than this. */
const FRESH_MS = 2000;
/** Within Prometheus's default timeout, so that a database that hangs does not hide the other metrics. */
const PATIENCE_MS = 5000;

/** A process's metrics. Nothing is counted before `load`, so a short command need not load the library. */
export class Metrics {
  private readonly sources: (() => Promise<Sample[]>)[] = [];
  private loading: Promise<Instruments> | undefined;
  private instruments: Instruments | undefined;
  private reading: Promise<Sample[]> | undefined;

  constructor(private readonly component: string) {}

  load(): Promise<Instruments> {
    return (this.loading ??= import('./instruments').then(
      ({ Instruments }) => (this.instruments = new Instruments(this.component)),
    ));
  }

  count(name: keyof typeof COUNTED, labels: Labels, amount = 1): void {
    this.instruments?.count(name, labels, amount);
  }

  observeRequest(route: string, status: number, seconds: number): void {
    this.instruments?.requests.observe({ route, status }, seconds);
  }

  readAtScrape(source: () => Promise<Sample[]>): void {
    this.sources.push(source);
  }

  /** In Prometheus's text format. Figures that cannot be read are left out rather than served stale. */
  async scrape(dependencies: Promise<Record<string, boolean>>): Promise<string> {
    const [instruments, samples, up] = await Promise.all([
      this.load(),
      withTimeout(PATIENCE_MS, this.read()).catch((error: unknown) => {
        report('task-failed', { task: 'metrics', error });
        return undefined;
      }),
      dependencies,
    ]);
    return instruments.render(samples, up);
  }

  private read(): Promise<Sample[]> {
    return (this.reading ??= Promise.all(this.sources.map((source) => source()))
      .then((parts) => parts.flat())
      .finally(() => setTimeout(() => (this.reading = undefined), FRESH_MS).unref()));
  }
}
