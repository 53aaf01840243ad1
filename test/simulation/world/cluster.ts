import type { Provider } from '@nestjs/common';
import { Database } from '@weir/shared/platform/database';
import { Metrics } from '@weir/shared/platform/metrics';
import { Notices } from '@weir/shared/platform/notices';
import { asProblem } from '@weir/shared/contracts/problems';
import { NO_LIMITS } from '@weir/shared/tenancy/quotas';
import { TableLog } from '@weir/shared/store/tables';
import { DataKey } from '@weir/shared/platform/sealing';
import type { Settings } from '@weir/shared/platform/settings';
import { HttpSenders } from '@weir/shared/platform/vault';
import { Answers, ServiceSeal, unanswered } from '@weir/shared/platform/questions';
import { MODULES, type Runtime, runtimeModule } from '../../../apps/server/src/application';
import { QUESTION_TIMEOUT_MS } from '@weir/shared/platform/settings';
import { Injector, providersOf } from '../engine/injector';
import { Process } from '../engine/scheduler';
import { type DatabaseServer, SimulatedDatabase } from './database';
import { SimulatedLog, SimulatedNotices } from './log';
import type { World } from './world';

const SERVICES = ['policy', 'capture', 'exporter'] as const;
export type Service = (typeof SERVICES)[number];

const OPERATOR_TOKEN = 'operator';

/** One process, with those of its services that have started. */
interface Node {
  process: Process;
  services: Partial<Record<Service, Injector>>;
}

/** Weir's real services, either in one process or in several of each, and started again when they die. */
export class Cluster {
  readonly log: SimulatedLog;
  private readonly notices: SimulatedNotices;
  private readonly nodes = new Set<Node>();
  private readonly key: Buffer;
  private readonly seal = new ServiceSeal(OPERATOR_TOKEN);
  private readonly partitions: number;
  private readonly layout: Service[][];
  private started = 0;

  constructor(
    private readonly world: World,
    private readonly database: DatabaseServer,
    private readonly senders: HttpSenders,
    private readonly exportRoot: string,
  ) {
    const { random } = world;
    this.log = new SimulatedLog(world);
    this.notices = new SimulatedNotices(world);
    this.key = random.bytes(32);
    const replicas = (service: Service, share: number): Service[][] =>
      random.chance(share) ? [[service], [service]] : [[service]];
    this.layout = random.chance(0.15)
      ? [[...SERVICES]]
      : [...replicas('policy', 0.3), ...replicas('capture', 0.4), ...replicas('exporter', 0.8)];
    this.partitions = this.layout.length === 1 ? 1 : random.between(1, 2);
    world.note(`processes: ${this.layout.map(nameOf).join(', ')}; partitions: ${this.partitions}`);
  }

  get processes(): Process[] {
    return Array.from(this.nodes, ({ process }) => process);
  }

  start(): void {
    for (const services of this.layout) void this.keepRunning(services);
  }

  /** Runs `work` in some replica of the service, once one is up. Undefined if that dies first. */
  async call<Result>(
    service: Service,
    work: (injector: Injector) => Promise<Result>,
  ): Promise<PromiseSettledResult<Result> | undefined> {
    for (;;) {
      const node = this.replicaOf(service);
      if (node) return this.world.scheduler.visit(node.process, () => work(node.services[service]!));
      await this.world.scheduler.sleep(200);
    }
  }

  private replicaOf(service: Service): Node | undefined {
    return this.world.random.pick([...this.nodes].filter(({ services }) => services[service]));
  }

  private async keepRunning(services: Service[]): Promise<void> {
    const { scheduler, random } = this.world;
    for (;;) {
      const node: Node = { process: new Process(`${nameOf(services)}-${++this.started}`), services: {} };
      const death = new Promise((resolve) =>
        node.process.onDeath.add(() => scheduler.after(0, () => resolve(0), scheduler.outside)),
      );
      node.process.onDeath.add(() => this.nodes.delete(node));
      const outcome = await scheduler.visit(node.process, () => this.boot(node, services));
      if (outcome?.status === 'rejected') {
        if (asProblem(outcome.reason).status !== 503) throw outcome.reason;
        node.process.kill();
      }
      await death;
      await scheduler.sleep(random.between(50, 1500));
    }
  }

  private async boot(node: Node, services: Service[]): Promise<void> {
    const databaseOf = (service: Service): Database => new SimulatedDatabase(this.database, service);
    const isAlone = services.length === SERVICES.length;
    const elsewhere = SERVICES.filter((service) => !services.includes(service));
    const transports = Object.fromEntries(
      elsewhere.map((service) => [
        service,
        {
          ask: (name: string, sealed: string) =>
            this.ask(service, (there) =>
              there.get(Answers).sealedHandlers(service, this.seal)[name]!(sealed),
            ),
        },
      ]),
    );
    const runtime = {
      // A lone process inherits the claims of the last, as an embedded Weir does.
      settings: this.settings(isAlone ? 'embedded' : node.process.name),
      dataKey: new DataKey(this.key),
      log: isAlone ? new TableLog(databaseOf('exporter')) : this.log,
      notices: isAlone ? new Notices() : this.notices,
      answers: new Answers(),
      remote: { transports, seal: this.seal },
      cleanup: { purge: async () => undefined, removeTopics: async () => undefined },
    } satisfies Partial<Runtime>;

    const injectors: Node['services'] = {};
    const shared: Provider[] = [
      ...runtimeModule(runtime as Partial<Runtime> as Runtime, new Metrics(node.process.name)).providers!,
      { provide: HttpSenders, useValue: this.senders },
    ];
    const parent = new Injector(shared);
    for (const service of services) {
      const own = [...providersOf(MODULES[service]), { provide: Database, useValue: databaseOf(service) }];
      injectors[service] = new Injector(own, parent);
    }
    for (const hook of ['onModuleInit', 'onApplicationBootstrap'] as const)
      for (const injector of Object.values(injectors)) await injector.call(hook);
    node.services = injectors;
    this.nodes.add(node);
    this.world.note('has started');
  }

  private settings(instanceId: string): Settings {
    return {
      mode: 'cluster',
      machine: undefined,
      operatorToken: OPERATOR_TOKEN,
      operatorName: 'operator',
      exportRoot: this.exportRoot,
      partitions: this.partitions,
      quotas: NO_LIMITS,
      deliversInBackground: true,
      instanceId,
      logPrefix: 'weir',
    };
  }

  /** A question over the broker. It may be answered never, or twice, or after the asker has given up. */
  private ask(service: Service, question: (there: Injector) => Promise<string>): Promise<string> {
    const { world } = this;
    const { scheduler, random } = world;
    const asker = scheduler.current;
    return new Promise((resolve, reject) => {
      const fail = (why: string): void => reject(unanswered(service, why));
      // A connection that breaks says so at once.
      const lose = (): unknown =>
        random.chance(0.7) && scheduler.after(world.latencyMs(), () => fail('lost'), asker);
      const carry = async (): Promise<void> => {
        const outcome = await this.call(service, question);
        if (!outcome || world.strikes('answer lost')) return void lose();
        const reply = (): void =>
          outcome.status === 'fulfilled' ? resolve(outcome.value) : fail(asProblem(outcome.reason).message);
        scheduler.after(world.latencyMs(), reply, asker);
      };
      scheduler.after(QUESTION_TIMEOUT_MS, () => fail('no reply came'));
      if (world.strikes('question lost')) return void lose();
      scheduler.after(world.latencyMs(), () => void carry(), scheduler.outside);
      if (world.strikes('question repeated late'))
        scheduler.after(random.between(100, 8000), () => void carry(), scheduler.outside);
    });
  }
}

function nameOf(services: Service[]): string {
  return services.length === 1 ? services[0]! : 'weir';
}
