import { setTimeout as sleep } from 'node:timers/promises';
import { type DynamicModule, type Provider } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { CaptureModule, ReaderWorker } from '@weir/capture';
import { ExporterModule } from '@weir/exporter';
import { PolicyModule } from '@weir/policy';
import { Connection, Database } from '@weir/shared/platform/database';
import { Egress } from '@weir/shared/platform/egress';
import { ErasureCleanup } from '@weir/shared/platform/erasure-cleanup';
import { AdmissionGuard, observeRequests, ProblemFilter } from '@weir/shared/tenancy/admission';
import { OpenRoutesController, Readiness } from '@weir/shared/platform/http';
import { IdempotencyInterceptor } from '@weir/shared/tenancy/idempotency';
import { RowLog } from '@weir/shared/platform/row-log';
import { frameworkLogger } from '@weir/shared/platform/logging';
import { Metrics } from '@weir/shared/platform/metrics';
import { Notices } from '@weir/shared/platform/notices';
import { codeOf, messageOf, Problem } from '@weir/shared/contracts/problems';
import { QuotaLimiter } from '@weir/shared/tenancy/quotas';
import { type ServiceName, SERVICES } from '@weir/shared/contracts/routes';
import { ImportLatch } from '@weir/shared/store/imports';
import { IndexCache } from '@weir/shared/store/catalog';
import { Safeguards } from '@weir/shared/contracts/safeguards';
import { DataKey } from '@weir/shared/platform/sealing';
import { Settings } from '@weir/shared/platform/settings';
import { RowTopics } from '@weir/shared/platform/topics';
import { HttpSenders, VaultCalls, VaultSenders } from '@weir/shared/platform/vault';
import { MasterKeys, VaultModule } from '@weir/vault';
import { Answers, Questions, type RemoteServices } from '@weir/shared/platform/questions';
import { confineReplies, serveConsole } from './console';
import type { Keys } from './master-keys';
import { passOnToExporter } from './pass-on';
import { RequestDrain } from './request-drain';

export const MODULES = {
  capture: CaptureModule,
  policy: PolicyModule,
  exporter: ExporterModule,
  vault: VaultModule,
};

export interface RunningServer {
  url: string;
  /** Refuses new requests, waits for those under way (at most `graceMs`), and closes everything. */
  close(graceMs?: number): Promise<void>;
}

/** All that differs between the two modes. */
export interface Runtime extends Keys {
  settings: Settings;
  connection: Connection;
  egress: Egress;
  log: RowLog;
  notices: Notices;
  answers: Answers;
  cleanup: ErasureCleanup;
  readiness: Readiness;
  readerWorker?: ReaderWorker;
  /** Only in embedded mode. */
  safeguards?: Safeguards;
  /** Only in a cluster. */
  topics?: RowTopics;
  /** The services that run in other processes. */
  remote?: RemoteServices;
  /** Where the vault does. */
  remoteVault?: VaultCalls;
  /** Where the exporter does, and the address in front cannot tell its paths from capture's. */
  exporterUrl?: URL;
}

export class Application {
  private constructor(
    private readonly app: NestFastifyApplication,
    private readonly requests: RequestDrain,
  ) {}

  static async create(services: readonly ServiceName[], runtime: Runtime): Promise<Application> {
    const adapter = new FastifyAdapter({
      forceCloseConnections: true,
      routerOptions: { maxParamLength: 1024 },
      // zod checks every request. Without these Fastify would load its own compilers at each start.
      schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
    });
    const fastify = adapter.getInstance();
    // Bodies are read after the token has been checked, whatever type they claim.
    fastify.removeAllContentTypeParsers();
    fastify.addContentTypeParser('*', (_request, _body, done) => done(null));
    const metrics = new Metrics(componentOf(services, runtime.settings));
    if (runtime.settings.deliversInBackground) await metrics.load();
    observeRequests(fastify, metrics);
    confineReplies(fastify);
    const requests = new RequestDrain(fastify, runtime.readiness);
    if (runtime.exporterUrl && !services.includes('exporter')) passOnToExporter(fastify, runtime.exporterUrl);
    if (services.includes('capture')) serveConsole(fastify);

    const root: DynamicModule = {
      module: class RootModule {},
      imports: [runtimeModule(runtime, metrics), ...services.map((service) => MODULES[service])],
      controllers: [OpenRoutesController],
      providers: [
        { provide: APP_GUARD, useClass: AdmissionGuard },
        ...(runtime.dataKey ? [{ provide: APP_INTERCEPTOR, useClass: IdempotencyInterceptor }] : []),
        { provide: APP_FILTER, useClass: ProblemFilter },
      ],
    };
    const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
      logger: frameworkLogger,
      bodyParser: false,
      abortOnError: false,
    });
    return new Application(await app.init(), requests);
  }

  async listen(port: number, host: string): Promise<string> {
    try {
      await this.app.getHttpAdapter().getInstance().listen({ port, host });
    } catch (error) {
      const why = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
      throw new Problem(
        500,
        'cannot-listen',
        `Weir cannot listen on ${host} port ${port}: ${why}. Choose another with --port.`,
      );
    }
    const address = this.app.getHttpAdapter().getInstance().addresses()[0]!;
    const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[address.address] ?? address.address;
    return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${address.port}`;
  }

  async close(graceMs: number | undefined): Promise<void> {
    const drained = this.requests.close();
    await (graceMs === undefined
      ? drained
      : Promise.race([drained, sleep(graceMs, undefined, { ref: false })]));
    await this.app.close();
  }
}

function noSchemas(): never {
  throw new Error('A route has a JSON schema. Give it a zod schema in the route table.');
}

/** What a process calls itself in its log and metrics. A tenant's exporter must not pass for the shared pool. */
export function componentOf(services: readonly ServiceName[], { exporterWorkspaces }: Settings): string {
  if (exporterWorkspaces) return services.join('+').replace('exporter', 'dedicated-exporter');
  return services.length === SERVICES.length ? 'all' : services.join('+');
}

export function runtimeModule(runtime: Runtime, metrics: Metrics): DynamicModule {
  const { settings, connection, dataKey, vaultKeys, egress, log, topics, answers, remoteVault } = runtime;
  const providers: Provider[] = [
    { provide: Settings, useValue: settings },
    { provide: Connection, useValue: connection },
    { provide: Egress, useValue: egress },
    { provide: HttpSenders, useClass: VaultSenders },
    { provide: RowLog, useValue: log },
    { provide: Notices, useValue: runtime.notices },
    { provide: Answers, useValue: answers },
    { provide: Questions, useValue: new Questions(answers, runtime.remote) },
    { provide: ErasureCleanup, useValue: runtime.cleanup },
    {
      provide: QuotaLimiter,
      useValue: new QuotaLimiter(new Database(connection, 'capture'), settings.quotas, metrics),
    },
    { provide: Metrics, useValue: metrics },
    { provide: Readiness, useValue: runtime.readiness },
    { provide: ImportLatch, useValue: new ImportLatch() },
    { provide: IndexCache, useValue: new IndexCache(settings.staysWarm) },
    ...(dataKey ? [{ provide: DataKey, useValue: dataKey }] : []),
    ...(vaultKeys ? [{ provide: MasterKeys, useValue: vaultKeys }] : []),
    ...(runtime.readerWorker ? [{ provide: ReaderWorker, useValue: runtime.readerWorker }] : []),
    ...(runtime.safeguards ? [{ provide: Safeguards, useValue: runtime.safeguards }] : []),
    ...(topics ? [{ provide: RowTopics, useValue: topics }] : []),
    ...(remoteVault ? [{ provide: VaultCalls, useValue: remoteVault }] : []),
  ];
  return { module: class RuntimeModule {}, global: true, providers, exports: providers };
}
