import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { type Admin, Kafka, logLevel } from 'kafkajs';
import pg from 'pg';
import { type ServiceName, SERVICES } from '@weir/shared/contracts/routes';
import '../../libs/shared/src/platform/kafka/connection/idle-fix';
import { createDatabase, type LocalKafka, type LocalPostgres } from '../../tools/cluster';
import type { ServiceProcess } from '../../tools/cluster/service-process';
import { type LocalServices, startServices } from '../../tools/cluster/start-services';
import type { Patience } from './patience';
import type { Receiver } from './receiver';

export const PARTITIONS = 2;
export const WORKSPACES = ['acme', 'birch'];
export const SINKS = ['dir', 'webhook'] as const;
export type SinkName = (typeof SINKS)[number];

/** A run that stops no server needs only their addresses. */
export interface Servers {
  kafka: Pick<LocalKafka, 'brokers'> & Partial<LocalKafka>;
  postgres: Pick<LocalPostgres, 'url'> & Partial<LocalPostgres>;
}

/** The four services with a second exporter, and their servers as an operator sees them. */
export class Stage {
  /** Those that may end without it being a finding. */
  private readonly doomed = new Set<ServiceProcess>();
  private readonly database: pg.Pool;
  readonly processes: Record<ServiceName, ServiceProcess[]>;

  private constructor(
    readonly servers: Servers,
    readonly services: LocalServices,
    readonly receiver: Receiver,
    readonly patience: Patience,
  ) {
    const url = new URL(servers.postgres.url);
    url.pathname = new URL(services.env.WEIR_DATABASE_URL).pathname;
    this.database = new pg.Pool({ connectionString: url.href, max: 1 }).on('error', () => undefined);
    const entries = SERVICES.map((service) => [service, [services.process(service)]]);
    this.processes = Object.fromEntries(entries) as Stage['processes'];
    for (const service of SERVICES) this.watch(services.process(service));
  }

  static async start(servers: Servers, receiver: Receiver, dir: string, patience: Patience): Promise<Stage> {
    const services = await startServices({
      brokers: servers.kafka.brokers,
      databaseUrl: await createDatabase(servers.postgres.url),
      dir,
      kafkaPrefix: `chaos${randomBytes(4).toString('hex')}`,
      env: { WEIR_EGRESS_ALLOW: receiver.host, WEIR_PARTITIONS: String(PARTITIONS) },
    });
    return new Stage(servers, services, receiver, patience);
  }

  async addExporter(): Promise<void> {
    const second = await this.services.addReplica('exporter');
    this.processes.exporter.push(second);
    this.watch(second);
  }

  async stop(): Promise<void> {
    const all = Object.values(this.processes).flat();
    await Promise.all(all.map((each) => this.end(each, 'SIGKILL')));
    await Promise.all([this.services.stop(), this.database.end()]);
  }

  end(process: ServiceProcess, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.doomed.add(process);
    return process.kill(signal);
  }

  /** Returns at once. A service does not start while the database is down, so this tries again as a supervisor would. */
  revive(process: ServiceProcess): void {
    const started = this.patience.persist(`${process.name} to start`, () => process.start(), 500);
    started.then(
      () => this.watch(process),
      (error: unknown) => this.patience.end(error),
    );
  }

  /** A topic's or a group's full name. */
  named(name: string): string {
    return `${this.services.serviceEnv.WEIR_KAFKA_PREFIX}.${name}`;
  }

  targetOf(workspace: string): string {
    return join(this.services.env.WEIR_EXPORT_ROOT, workspace, 'archive');
  }

  async withAdmin<T>(work: (admin: Admin) => Promise<T>): Promise<T> {
    const { brokers } = this.servers.kafka;
    const admin = new Kafka({ brokers, logLevel: logLevel.NOTHING, retry: { retries: 0 } }).admin();
    try {
      await admin.connect();
      return await work(admin);
    } finally {
      await admin.disconnect();
    }
  }

  /** As the superuser, in the services' database. */
  async query<Row extends object>(sql: string): Promise<Row[]> {
    return (await this.database.query<Row>(sql)).rows;
  }

  async untilReady(): Promise<void> {
    for (const process of Object.values(this.processes).flat())
      await this.patience.until(
        `${process.name} to be ready`,
        () => !this.doomed.has(process) && process.isReady(),
      );
  }

  private watch(process: ServiceProcess): void {
    this.doomed.delete(process);
    void process.ending().then((ending) => {
      if (!this.doomed.has(process)) this.patience.end(new Error(`${process.name} ${ending} by itself.`));
    });
  }
}
