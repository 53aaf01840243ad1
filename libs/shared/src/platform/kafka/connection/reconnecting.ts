import { report } from '../../logging';
import { messageOf } from '../../../contracts/problems';
import type { KafkaSettings } from '../kafka-settings';
import { KafkaConnection } from './connection';
import { failureEvent } from './failure-event';

const RECONNECT_DELAY_MS = 500;
const WARNING_INTERVAL_MS = 60_000;

interface Attempt<T> {
  connection: KafkaConnection;
  opened: Promise<T>;
}

/** Holds what `open` builds on a connection, and builds it anew on the next one after a failure. */
export class Reconnecting<T> {
  private attempt?: Attempt<T>;
  private readonly disposals = new Set<Promise<void>>();
  private reconnect?: NodeJS.Timeout;
  private keptOpen = false;
  private closed = false;
  private warnedAt = -Infinity;

  constructor(
    private readonly settings: KafkaSettings,
    /** Completes "Kafka failed while ...". */
    private readonly activity: string,
    private readonly open: (connection: KafkaConnection) => Promise<T>,
  ) {}

  /** Connects if need be. */
  async use<R>(work: (opened: T, connection: KafkaConnection) => Promise<R>): Promise<R> {
    if (this.closed) throw new Error('The connection to Kafka is closed.');
    const { connection, opened } = (this.attempt ??= this.connect());
    return work(await opened, connection);
  }

  /** Connects now and after every failure. Resolves once the first attempt has gone either way. */
  async keepOpen(): Promise<void> {
    this.keptOpen = true;
    await Promise.allSettled([this.use(() => Promise.resolve())]);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.reconnect);
    this.attempt?.connection.end(new Error('The connection to Kafka is closed.'));
    await Promise.all(this.disposals);
  }

  private connect(): Attempt<T> {
    const connection = new KafkaConnection(this.settings);
    const opening = this.open(connection);
    const opened = new Promise<T>((resolve, reject) => {
      opening.then(resolve, (error: unknown) => connection.end(error));
      connection.ended.addEventListener('abort', () => {
        reject(connection.ended.reason as Error);
        this.discard(connection, opening);
      });
    });
    return { connection, opened };
  }

  private discard(connection: KafkaConnection, opening: Promise<T>): void {
    this.attempt = undefined;
    if (!this.closed) this.warn(connection.ended.reason);
    const disposal = connection.dispose(opening).then(() => {
      this.disposals.delete(disposal);
      if (!this.keptOpen || this.closed) return;
      this.reconnect = setTimeout(() => void this.keepOpen(), RECONNECT_DELAY_MS);
    });
    this.disposals.add(disposal);
  }

  private warn(error: unknown): void {
    if (performance.now() - this.warnedAt < WARNING_INTERVAL_MS) return;
    this.warnedAt = performance.now();
    report(
      failureEvent(error),
      { error },
      `Kafka failed while ${this.activity}, and will be tried again: ${messageOf(error)}`,
    );
  }
}
