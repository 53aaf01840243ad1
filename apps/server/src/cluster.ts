import { hostname } from 'node:os';
import { Readiness } from '@weir/shared/platform/http';
import type { Answering } from '@weir/shared/platform/kafka';
import { logAsJson, report } from '@weir/shared/platform/logging';
import { Problem } from '@weir/shared/contracts/problems';
import { type ServiceName, SERVICES } from '@weir/shared/contracts/routes';
import { Answers, ServiceSeal } from '@weir/shared/platform/questions';
import { remoteVaultCalls } from '@weir/shared/platform/vault';
import { Application, componentOf, type RunningServer } from './application';
import { Closers } from './closers';
import { clusterConfig } from './cluster-config';
import { DatabaseProbe } from './database-probe';
import { openClusterDatabase, requireMigrated } from './databases';
import { stopInTime } from './stopping';
import { checkStore } from './upkeep';

export interface ClusterOptions {
  services: readonly ServiceName[];
  port: number;
  host: string;
}

/** Some of the services, on PostgreSQL and Kafka. */
export function startCluster({ services, port, host }: ClusterOptions): Promise<RunningServer> {
  return Closers.around(async (closers) => {
    const {
      KafkaLog,
      KafkaNotices,
      KafkaQuestions,
      KafkaCleanup,
      KafkaRowTopics,
      kafkaSettingsFrom,
      serveQuestions,
    } = await import('@weir/shared/platform/kafka');
    const config = clusterConfig(services, host, () => kafkaSettingsFrom(process.env));
    const { settings, keys } = config;
    const kafka = { ...config.kafka, replica: port === 0 ? settings.instanceId : `${hostname()}-${port}` };
    logAsJson(componentOf(services, settings), config.logLevel);
    const egress = closers.add(config.egress);

    const connection = await openClusterDatabase(closers);
    await requireMigrated(connection);
    await checkStore({ connection, services, dataKey: keys.dataKey }, closers);
    const log = closers.add(new KafkaLog(kafka));
    const notices = closers.add(new KafkaNotices(kafka));
    const topics = closers.add(new KafkaRowTopics(kafka));
    const seal = new ServiceSeal(settings.operatorToken, settings.spareOperatorToken);
    const elsewhere = SERVICES.filter((service) => !services.includes(service));
    const transports = Object.fromEntries(
      elsewhere.map((service) => [service, closers.add(new KafkaQuestions(kafka, service))]),
    );
    const answers = new Answers();
    const database = closers.add(new DatabaseProbe(config.databaseUrl));
    const answerers: Answering[] = [];
    const readiness = new Readiness({
      database: () => database.ask(),
      kafka: async () => {
        if (answerers.some(({ connected }) => !connected) || (await topics.outage()))
          throw new Problem(503, 'kafka-unavailable', 'Kafka does not answer.');
      },
    });
    const application = closers.add(
      await Application.create(services, {
        settings,
        connection,
        ...keys,
        egress,
        log,
        notices,
        topics,
        answers,
        readiness,
        cleanup: new KafkaCleanup(kafka),
        remote: { transports, seal },
        remoteVault: transports.vault && remoteVaultCalls(config.vaultUrl, seal),
        exporterUrl: config.exporterUrl,
      }),
    );
    for (const service of services) {
      // Questions are about any workspace, so they are the shared pool's.
      if (service === 'exporter' && settings.exporterWorkspaces) continue;
      answerers.push(
        closers.add(await serveQuestions(kafka, service, answers.sealedHandlers(service, seal))),
      );
    }
    const url = await application.listen(port, host);
    report('started');
    const close = (): Promise<void> =>
      stopInTime({
        noticeMs: config.drainSeconds * 1000,
        giveNotice: () => (readiness.isDraining = true),
        abortDeliveries: () => egress.close(),
        close: (graceMs) => closers.close(graceMs),
      });
    return { url, close };
  });
}
