import { asProblem } from '@weir/shared/contracts/problems';
import type CircuitBreaker from 'opossum';
import { RetryLater } from '../sinks/destination';

const FIRST_WAIT_MS = 500;
/** Each retry reads and encodes its batch again, so a larger batch waits longer, leaving the CPU to other sinks. */
const WAIT_MS_PER_BYTE = 500 / 2 ** 20;
const LONGEST_WAIT_MS = 60_000;
const LONGEST_WAIT_FOR_WEIR_MS = 10_000;
/** A wrong date or number must not silence a sink for days. */
export const LONGEST_RETRY_AFTER_MS = 15 * 60_000;

/** Faults on Weir's own side. They are retried sooner, since a try costs the destination nothing. */
const WEIRS_OWN = [
  'no-verdict',
  'upgrading',
  'import-unfinished',
  'superseded',
  'target-away',
  'policy-unavailable',
  'vault-unavailable',
  'database-unavailable',
  'kafka-unavailable',
];

/**
 * How long to wait after a failure, given the number of `earlier` failures in a row and the batch's size in `bytes`.
 * `chance` is a random number from 0 to 1.
 */
export function waitAfter(failure: unknown, earlier: number, chance: number, bytes = 0): number {
  const longest = WEIRS_OWN.includes(asProblem(failure).code) ? LONGEST_WAIT_FOR_WEIR_MS : LONGEST_WAIT_MS;
  const full = Math.max(FIRST_WAIT_MS * 2 ** earlier, bytes * WAIT_MS_PER_BYTE);
  const backoff = Math.min(full, longest) * (0.5 + chance / 2);
  const asked = failure instanceof RetryLater && failure.afterMs > 0 ? failure.afterMs : 0;
  return Math.max(backoff, Math.min(asked * (1 + chance / 10), LONGEST_RETRY_AFTER_MS));
}

type Circuit = CircuitBreaker<[attempt: () => Promise<void>], void>;

/** Opens at a sink's first failure, and lets one try through after each wait. */
export class SinkBreaker {
  /** Set while the breaker is open. */
  nextTryAt: Date | undefined;
  /** The size of the rows in the current try. */
  batchBytes = 0;
  private failures = 0;
  private readonly options: CircuitBreaker.Options = {
    // The destination has its own time limit, and a delivery that timed out here would still be running.
    timeout: false,
    errorThresholdPercentage: 0,
    rollingPercentilesEnabled: false,
    enableSnapshots: false,
  };
  private circuit: Circuit | undefined;

  constructor(private readonly onHalfOpen: () => void) {}

  get isOpen(): boolean {
    return this.circuit?.opened ?? false;
  }

  /** False if `attempt` rejects, and without calling it while the breaker is open. */
  async fire(attempt: () => Promise<void>): Promise<boolean> {
    this.batchBytes = 0;
    try {
      await (await this.load()).fire(attempt);
    } catch {
      return false;
    }
    this.close();
    return true;
  }

  /** Starts a new wait, after a failure that did not pass through the breaker. */
  async trip(failure: Error): Promise<void> {
    (await this.load()).close();
    await this.fire(() => Promise.reject(failure));
  }

  close(): void {
    this.failures = 0;
    this.nextTryAt = undefined;
    this.circuit?.close();
  }

  /** Frees its timers. The next try starts them again. */
  shutdown(): void {
    this.circuit?.shutdown();
    this.circuit = undefined;
  }

  private async load(): Promise<Circuit> {
    const { default: Opossum } = await import('opossum');
    if (this.circuit) return this.circuit;
    const circuit = (this.circuit = new Opossum((attempt: () => Promise<void>) => attempt(), this.options));
    circuit.on('failure', (failure) => {
      // opossum keeps the options that it was given, and reads this one each time it opens.
      this.options.resetTimeout = waitAfter(failure, this.failures++, Math.random(), this.batchBytes);
      this.nextTryAt = new Date(Date.now() + this.options.resetTimeout);
      circuit.open();
    });
    circuit.on('halfOpen', () => {
      this.nextTryAt = undefined;
      this.onHalfOpen();
    });
    return circuit;
  }
}
