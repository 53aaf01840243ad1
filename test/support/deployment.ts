import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../libs/shared/src/platform/row-log/log.fixture';
import { createDatabase } from '../../tools/cluster';
import { type LocalServices, startServices } from '../../tools/cluster/start-services';
import { Api, Command } from './client';
import { scratchDirectory } from './directory';
import { Laptop } from './laptop';
import { deleteTopics } from './topics';

/** One workspace, reached as its admin. */
export interface Tenant {
  name: string;
  api: Api;
  weir: Command;
  /** A directory that its sinks may write to. */
  target(name: string): string;
}

/** A running Weir, in either mode, so that one suite can serve both. */
export abstract class Deployment {
  abstract readonly mode: 'embedded' | 'cluster';

  constructor(
    readonly operator: Api,
    readonly dir: string,
    readonly exportRoot: string,
  ) {}

  /** A new workspace, so that tests can share the processes and nothing else. */
  async tenant(name = `w${randomBytes(5).toString('hex')}`): Promise<Tenant> {
    const { token } = await this.operator.call('POST', '/v1/workspaces', { name });
    const { url } = this.operator;
    const weir = new Command({ HOME: this.dir, WEIR_URL: url, WEIR_TOKEN: token }, this.dir);
    return { name, api: new Api(url, token), weir, target: (sink) => join(this.exportRoot, name, sink) };
  }

  /** Waits until capture and the exporter get answers from policy, which takes a while after a crash. */
  async answering() {
    const { api, target } = await eventually(() => this.tenant());
    await eventually(() => api.postRows([{}]));
    await api.call('POST', '/v1/sinks', { name: 'probe', target: target('probe'), paused: true });
    await eventually(() => api.call('GET', '/v1/sinks/probe/preview'));
  }

  abstract stop(): Promise<void>;
}

export class Embedded extends Deployment {
  readonly mode = 'embedded';

  private constructor(
    readonly laptop: Laptop,
    private server: Awaited<ReturnType<Laptop['serve']>>,
  ) {
    super(server.api, laptop.home, laptop.env.WEIR_EXPORT_ROOT);
  }

  static async start(env: Record<string, string> = {}) {
    const home = scratchDirectory();
    const laptop = new Laptop({ WEIR_EXPORT_ROOT: join(home, 'exports'), ...env }, home);
    return new Embedded(laptop, await laptop.serve());
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL') {
    await this.server.stop(signal);
  }

  async restart() {
    this.server = await this.laptop.serve(Number(new URL(this.operator.url).port));
  }

  stop() {
    return this.laptop.dispose();
  }
}

export class Cluster extends Deployment {
  readonly mode = 'cluster';

  private constructor(
    readonly services: LocalServices,
    readonly kafkaPrefix: string,
    dir: string,
  ) {
    super(new Api(services.env.WEIR_URL, services.env.WEIR_TOKEN), dir, services.env.WEIR_EXPORT_ROOT);
  }

  /** On the test run's Kafka and PostgreSQL, unless it is given brokers of its own. */
  static async start({
    brokers = process.env.WEIR_TEST_KAFKA_BROKERS!.split(','),
    env = {},
    program = undefined as (() => string) | undefined,
  } = {}) {
    const dir = scratchDirectory();
    const kafkaPrefix = `weir${randomBytes(4).toString('hex')}`;
    const databaseUrl = await createDatabase(process.env.WEIR_TEST_DATABASE_URL!);
    return new Cluster(
      await startServices({ brokers, databaseUrl, dir, kafkaPrefix, env, program }),
      kafkaPrefix,
      dir,
    );
  }

  async stop() {
    await this.services.stop();
    rmSync(this.dir, { recursive: true, force: true });
    const brokers = this.services.env.WEIR_KAFKA_BROKERS;
    if (brokers === process.env.WEIR_TEST_KAFKA_BROKERS)
      await deleteTopics(brokers.split(','), this.kafkaPrefix);
  }
}
