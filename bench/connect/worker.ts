import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { classPathOf } from '../../tools/cluster/kafka-jars';
import { freePort, LOOPBACK, Program } from '../../tools/cluster/programs';
import { root } from '../../tools/run/paths';
import { PRIVATE_DIRECTORY } from '../corpus';
import { newName } from '../sink-bench';

/** The latest whose file connector is on Maven Central. It does not load in a later worker. */
const VERSION = '4.3.1';
const ARTIFACTS = ['runtime', 'file', 'json', 'transforms'].map(
  (part) => `org.apache.kafka:connect-${part}:${VERSION}`,
);
const JVM_OPTIONS = ['-Xms2g', '-Xmx2g', '-XX:+UseParallelGC'];
/** As many as a workspace has. Each is a topic, so that it can be given to a connector. */
const PARTITIONS = 4;
const STRINGS = 'org.apache.kafka.connect.storage.StringConverter';

const PREDICATES = {
  /** The producer has marked the private rows. */
  header: { type: 'org.apache.kafka.connect.transforms.predicates.HasHeaderKey', name: 'private' },
  value: { type: 'CwdUnder', directory: PRIVATE_DIRECTORY },
};

export interface SetUp {
  codec: 'none' | 'lz4' | 'snappy' | 'zstd';
  /** Each is a connector, because the tasks of one share a file, in which their long rows would interleave. */
  tasks: 1 | 2 | 4;
  filter: keyof typeof PREDICATES;
}

/** Connectors that together write all allowed rows into `directory`, once. */
export interface FileSink {
  directory: string;
  connectors: string[];
}

/** A standalone Kafka Connect worker. */
export class ConnectWorker {
  private constructor(
    readonly program: Program,
    private readonly url: string,
    private readonly dir: string,
    private readonly backlog: (...args: string[]) => Promise<void>,
  ) {}

  /** With empty topics for each codec. */
  static async start(dir: string, brokers: string, codecs: SetUp['codec'][]): Promise<ConnectWorker> {
    const classes = join(dir, 'classes');
    mkdirSync(classes, { recursive: true });
    const classPath = [await classPathOf(`connect-${VERSION}`, ARTIFACTS), classes].join(delimiter);
    const run = (name: string, ...args: string[]): Promise<void> =>
      new Program(name, [name, '-cp', classPath, ...args], join(dir, 'tools.log')).succeeds();
    const sources = ['Backlog', 'CwdUnder'].map((name) => join(root, 'bench', 'connect', `${name}.java`));
    await run('javac', '-proc:none', '-d', classes, ...sources);
    const backlog = (...args: string[]): Promise<void> =>
      run('java', 'Backlog', brokers, codecs.join(), String(PARTITIONS), ...args);
    await backlog();

    const url = `http://${LOOPBACK}:${await freePort()}`;
    const properties = Object.entries(workerProperties(brokers, url)).map((entry) => entry.join('='));
    writeFileSync(join(dir, 'worker.properties'), properties.join('\n'));
    const main = ['org.apache.kafka.connect.cli.ConnectStandalone', 'worker.properties'];
    const program = new Program(
      'Kafka Connect',
      ['java', ...JVM_OPTIONS, '-cp', classPath, ...main],
      join(dir, 'worker.log'),
      { cwd: dir },
    );
    await program.becomesReady(async () => (await fetch(`${url}/health`)).ok);
    return new ConnectWorker(program, url, dir, backlog);
  }

  /** A sink for each set-up, which has joined its group and is paused, and then the rows of `files` behind them all. */
  async prepare(setUps: SetUp[], files: string[]): Promise<FileSink[]> {
    const sinks: FileSink[] = [];
    for (const setUp of setUps) sinks.push(await this.addSink(setUp));
    const log = (): string => readFileSync(join(this.dir, 'worker.log'), 'utf8');
    await this.program.becomesReady(
      async () => log().split('Resetting offset for partition').length > sinks.length * PARTITIONS,
    );
    for (const name of sinks.flatMap(({ connectors }) => connectors)) {
      await this.call('PUT', `/${name}/pause`);
      await this.program.becomesReady(
        async () => !(await this.call('GET', `/${name}/status`)).includes('RUNNING'),
      );
    }
    await this.backlog(PRIVATE_DIRECTORY, ...files);
    return sinks;
  }

  async resume({ connectors }: FileSink): Promise<void> {
    await Promise.all(connectors.map((name) => this.call('PUT', `/${name}/resume`)));
  }

  async remove({ connectors }: FileSink): Promise<void> {
    for (const name of connectors) await this.call('DELETE', `/${name}`);
  }

  private async addSink({ codec, tasks, filter }: SetUp): Promise<FileSink> {
    const directory = join(this.dir, newName());
    mkdirSync(directory);
    const topics = Array.from({ length: PARTITIONS }, (_, at) => `${codec}-${at}`);
    const connectors = Array.from({ length: tasks }, newName);
    for (const [task, name] of connectors.entries()) {
      await this.call('PUT', `/${name}/config`, {
        'connector.class': 'org.apache.kafka.connect.file.FileStreamSinkConnector',
        topics: topics.filter((_, at) => at % tasks === task).join(),
        file: join(directory, `${name}.jsonl`),
        transforms: 'drop',
        'transforms.drop.type': 'org.apache.kafka.connect.transforms.Filter',
        'transforms.drop.predicate': 'private',
        predicates: 'private',
        ...under('predicates.private', PREDICATES[filter]),
      });
    }
    return { directory, connectors };
  }

  private async call(method: string, path: string, body?: object): Promise<string> {
    const headers = { 'content-type': 'application/json' };
    const reply = await fetch(`${this.url}/connectors${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`Connect answered ${method} ${path} with ${await reply.text()}`);
    return reply.text();
  }
}

function workerProperties(brokers: string, url: string): Record<string, string> {
  return {
    'bootstrap.servers': brokers,
    listeners: url,
    'plugin.discovery': 'service_load',
    'offset.storage.file.filename': 'offsets',
    // The sink prints each value as text, so bytes or parsed JSON would not come out as the row.
    'key.converter': STRINGS,
    'value.converter': STRINGS,
    'header.converter': 'org.apache.kafka.connect.converters.ByteArrayConverter',
    'topic.tracking.enable': 'false',
    // Polls and fetches of 4 to 100 times as much were no faster.
    ...under('consumer', {
      'max.poll.records': 200,
      'max.partition.fetch.bytes': 1024 * 1024,
      'receive.buffer.bytes': -1,
      'check.crcs': false,
    }),
  };
}

function under(prefix: string, settings: object): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`${prefix}.${name}`, String(value)]),
  );
}
