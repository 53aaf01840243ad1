import './idle-fix';
import './metadata-fix';
import { setMaxListeners } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import {
  type Admin,
  type Consumer,
  type ISocketFactoryArgs,
  Kafka,
  type KafkaConfig,
  logLevel,
  Partitioners,
} from 'kafkajs';
import type { KafkaSettings } from '../kafka-settings';
import { nextSeed, watchForSilence } from './seeds';

/** The least that a default broker accepts. A killed member's partitions move on after this long. */
export const SESSION_TIMEOUT_MS = 6000;
export const HEARTBEAT_MS = 500;
export const ALL_REPLICAS = -1;

const STALL_MS = 30_000;
const DISCONNECT_MS = 3000;

// Few retries, because a lasting fault is cured by a new connection.
const RETRY = { retries: 5, initialRetryTime: 50, maxRetryTime: 500 };

export const CONSUMER_OPTIONS = {
  sessionTimeout: SESSION_TIMEOUT_MS,
  rebalanceTimeout: 10_000,
  heartbeatInterval: HEARTBEAT_MS,
  // An idle consumer heartbeats, notices a rebalance and stops only between fetches.
  maxWaitTimeInMs: 1000,
  allowAutoTopicCreation: false,
  retry: { ...RETRY, restartOnFailure: (): Promise<boolean> => Promise.resolve(false) },
};

export const PRODUCER_OPTIONS = {
  allowAutoTopicCreation: false,
  createPartitioner: Partitioners.DefaultPartitioner,
};

/**
 * A kafkajs client that is thrown away whole at its first failure, sockets and all. kafkajs cannot be
 * trusted to recover: one deleted topic fails all its later metadata requests, for example.
 */
export class KafkaConnection {
  readonly config: KafkaConfig;
  readonly kafka: Kafka;
  /** Whether no other running process has this client id. */
  readonly hasOwnId: boolean;
  private readonly ending = new AbortController();
  private readonly sockets = new Set<Socket>();
  private readonly disconnects: (() => Promise<void>)[] = [];
  private severed = false;

  constructor({ brokers, prefix, replica, ssl, sasl }: KafkaSettings) {
    this.config = {
      brokers: () => [nextSeed(brokers)],
      ssl,
      sasl,
      clientId: replica ? `${prefix}-${replica}` : prefix,
      connectionTimeout: 5000,
      requestTimeout: 15_000,
      retry: RETRY,
      // kafkajs logs each retry as an error. A real fault surfaces as this connection's failure.
      logLevel: logLevel.NOTHING,
      socketFactory: (args): Socket => this.openSocket(args),
    };
    this.hasOwnId = replica !== undefined;
    this.kafka = new Kafka(this.config);
    setMaxListeners(0, this.ended);
  }

  /** Aborted, with the reason, once this connection must no longer be used. */
  get ended(): AbortSignal {
    return this.ending.signal;
  }

  end(reason: unknown): void {
    this.ending.abort(reason);
  }

  /** Ends the connection when the consumer crashes, or stops heartbeating. */
  watch(consumer: Consumer): void {
    const stall = setTimeout(() => this.end(new Error('The consumer has stalled.')), STALL_MS).unref();
    consumer.on(consumer.events.HEARTBEAT, () => stall.refresh());
    consumer.on(consumer.events.CRASH, ({ payload }) => this.end(payload.error));
    this.ended.addEventListener('abort', () => clearTimeout(stall));
  }

  async withAdmin<T>(work: (admin: Admin) => Promise<T>): Promise<T> {
    const admin = this.kafka.admin();
    try {
      await admin.connect();
      return await work(admin);
    } finally {
      await admin.disconnect();
    }
  }

  onDispose(disconnect: () => Promise<void>): void {
    this.disconnects.push(disconnect);
  }

  /** Disconnects cleanly once `opening` has settled, if that is quick. Then cuts every socket. */
  async dispose(opening: Promise<unknown>): Promise<void> {
    await new Promise((resolve) => {
      const patience = setTimeout(resolve, DISCONNECT_MS);
      void Promise.allSettled([opening])
        .then(() => Promise.allSettled(this.disconnects.map((disconnect) => disconnect())))
        .then(resolve)
        .then(() => clearTimeout(patience));
    });
    this.sever();
  }

  /** Cuts every socket at once, and opens no other. */
  sever(): void {
    this.severed = true;
    // kafkajs fails a socket's open requests only on an error.
    for (const socket of this.sockets) socket.destroy(new Error('The connection was closed.'));
  }

  private openSocket({ host, port, ssl, onConnect }: ISocketFactoryArgs): Socket {
    if (this.severed) throw new Error('The connection was closed.');
    const socket = ssl
      ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...ssl }, onConnect)
      : connect({ host, port }, onConnect);
    watchForSilence(`${host}:${port}`, socket);
    this.sockets.add(socket);
    socket.once('close', () => this.sockets.delete(socket));
    return socket.setNoDelay(true).setKeepAlive(true, 60_000);
  }
}
