import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Certificate } from './certificate';
import { kafkaClassPath } from './kafka-jars';
import { freePort, LOOPBACK, Program } from './programs';

export interface LocalKafka {
  brokers: string[];
  /** Those that ask for TLS and SCRAM-SHA-512, and heed ACLs. Empty unless `SecureListener` was given. */
  secureBrokers: string[];
  readonly pid: number | undefined;
  signal(signal: 'SIGSTOP' | 'SIGCONT'): void;
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** Stops the broker if it runs, and starts it on the same ports. `wipe` makes it a new, empty cluster. */
  restart(options?: { wipe?: boolean }): Promise<void>;
}

export interface SecureListener {
  certificate: Certificate;
  username: string;
  password: string;
}

type Properties = Record<string, string | number | boolean>;

const JVM_OPTIONS = [
  ...['-Xms256m', '-Xmx1g', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'],
  // Otherwise it logs pages for each topic and group. The second keeps the line that says it has started.
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
];
const STARTED = 'Kafka Server started';

/** One Apache Kafka node in KRaft mode on loopback, with fresh data and its log under `dir`. */
export async function startKafka(dir: string, secure?: SecureListener): Promise<LocalKafka> {
  const data = resolve(dir, 'kafka-data');
  const config = resolve(dir, 'kafka.properties');
  const logFile = join(dir, 'kafka.log');
  const port = await freePort();
  const classPath = await kafkaClassPath();
  await mkdir(dir, { recursive: true });
  const securePort = await freePort();
  const plain = brokerProperties(data, port, await freePort());
  const properties = secure ? await withSecureListener(plain, securePort, secure) : plain;
  await writeFile(
    config,
    Object.entries(properties).map(([name, value]) => `${name}=${value}\n`),
  );
  const users = secure
    ? ['--add-scram', `SCRAM-SHA-512=[name=${secure.username},password=${secure.password}]`]
    : [];

  const java = (name: string, ...args: string[]): Program =>
    new Program(name, ['java', ...JVM_OPTIONS, '-cp', classPath, ...args], logFile);
  let broker: Program | undefined;

  async function restart({ wipe = false } = {}): Promise<void> {
    await broker?.stop();
    await rm(logFile, { force: true });
    if (wipe) {
      await rm(data, { recursive: true, force: true });
      const clusterId = `--cluster-id=${randomBytes(16).toString('base64url')}`;
      await java(
        "Kafka's storage tool",
        'kafka.tools.StorageTool',
        'format',
        clusterId,
        '-c',
        config,
        ...users,
      ).succeeds();
    }
    broker = java('Kafka', 'kafka.Kafka', config);
    await broker.becomesReady(async () => (await readFile(logFile, 'utf8')).includes(STARTED));
  }

  await restart({ wipe: true });
  return {
    brokers: [`${LOOPBACK}:${port}`],
    secureBrokers: secure ? [`${LOOPBACK}:${securePort}`] : [],
    get pid() {
      return broker?.pid;
    },
    signal: (signal) => broker?.signal(signal),
    stop: async (signal) => broker?.stop(signal),
    restart,
  };
}

function brokerProperties(data: string, port: number, controllerPort: number): Properties {
  return {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'controller.quorum.voters': `1@${LOOPBACK}:${controllerPort}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${LOOPBACK}:${port},CONTROLLER://${LOOPBACK}:${controllerPort}`,
    'advertised.listeners': `PLAINTEXT://${LOOPBACK}:${port}`,
    'log.dirs': asPropertyValue(data),
    'auto.create.topics.enable': false,
    'group.initial.rebalance.delay.ms': 0,
    'offsets.topic.num.partitions': 1,
    'offsets.topic.replication.factor': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'share.coordinator.state.topic.replication.factor': 1,
    'share.coordinator.state.topic.min.isr': 1,
    // With one node there is nobody to hand partitions to, or to wait for after a crash.
    'controlled.shutdown.enable': false,
    'broker.heartbeat.interval.ms': 500,
    'broker.session.timeout.ms': 6000,
    // Otherwise an idle controller writes and flushes an empty record twice a second.
    'metadata.max.idle.interval.ms': 0,
    'log.cleaner.dedupe.buffer.size': 8 * 1024 * 1024,
  };
}

async function withSecureListener(
  plain: Properties,
  port: number,
  { certificate }: SecureListener,
): Promise<Properties> {
  const listener = `SASL_SSL://${LOOPBACK}:${port}`;
  return {
    ...plain,
    listeners: `${plain.listeners},${listener}`,
    'advertised.listeners': `${plain['advertised.listeners']},${listener}`,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.key': asPropertyValue(await readFile(certificate.keyFile, 'utf8')),
    'ssl.keystore.certificate.chain': asPropertyValue(await readFile(certificate.file, 'utf8')),
    'sasl.enabled.mechanisms': 'SCRAM-SHA-512',
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config':
      'org.apache.kafka.common.security.scram.ScramLoginModule required;',
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    // The plain listener, through which ACLs are granted.
    'super.users': 'User:ANONYMOUS',
  };
}

/** Java reads a properties file as Latin-1, with backslash escapes. */
function asPropertyValue(text: string): string {
  return text.replace(/[^ -~]|\\/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
