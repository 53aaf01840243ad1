import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { COUNTED, type Labels, type Sample, STORED } from './families';

const LATENCY_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60];
/** The default of 10 ms would wake an idle process a hundred times a second. */
const EVENT_LOOP_SAMPLE_MS = 1000;

export class Instruments {
  private readonly registry = new Registry();
  private readonly registers = [this.registry];
  readonly requests = new Histogram({
    name: 'weir_http_request_duration_seconds',
    help: 'From the headers to the end of the reply',
    labelNames: ['route', 'status'],
    buckets: LATENCY_SECONDS,
    registers: this.registers,
  });
  private readonly dependencies = new Gauge({
    name: 'weir_dependency_up',
    help: '1 while this process reaches it',
    labelNames: ['dependency'],
    registers: this.registers,
  });
  private readonly isComplete = new Gauge({
    name: 'weir_metrics_complete',
    help: '0 when the figures from the store are missing from this scrape',
    registers: this.registers,
  });
  private readonly counted = new Map<string, Counter>();
  private readonly stored = new Map<string, Counter | Gauge>();

  constructor(component: string) {
    const { registry, registers } = this;
    registry.setDefaultLabels({ component });
    collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: EVENT_LOOP_SAMPLE_MS });
    // Gauges that are named like counters, which Prometheus's lint refuses.
    for (const kind of ['handles', 'requests', 'resources'])
      registry.removeSingleMetric(`nodejs_active_${kind}_total`);
    for (const [name, [labelNames, help]] of Object.entries(COUNTED))
      this.counted.set(name, new Counter<string>({ name, help, labelNames, registers }));
    for (const [name, [type, labelNames, help]] of Object.entries(STORED)) {
      const options = { name, help, labelNames, registers };
      this.stored.set(name, type === 'gauge' ? new Gauge(options) : new Counter(options));
    }
  }

  count(name: keyof typeof COUNTED, labels: Labels, amount: number): void {
    this.counted.get(name)!.inc(labels, amount);
  }

  render(samples: Sample[] | undefined, up: Record<string, boolean>): Promise<string> {
    for (const family of this.stored.values()) family.reset();
    for (const [name, labels, value] of samples ?? []) this.stored.get(name)!.inc(labels, value);
    this.isComplete.set(Number(samples !== undefined));
    for (const [dependency, isUp] of Object.entries(up)) this.dependencies.set({ dependency }, Number(isUp));
    return this.registry.metrics();
  }
}
