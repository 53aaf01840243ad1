import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { serviceForPath, type ServiceName, SERVICES } from '@weir/shared/contracts/routes';
import { openFrontDoor } from './front-door';
import { freePort, LOOPBACK, Program } from './programs';
import { ServiceProcess } from './service-process';

export interface ServicesOptions {
  brokers: string[];
  databaseUrl: string;
  /** Gets a log for each service, and the export root. */
  dir: string;
  /** Keeps these services' topics apart from others on the same brokers. */
  kafkaPrefix?: string;
  /** Further variables for the services. */
  env?: Record<string, string>;
  /** Asked at each start of a process, so that a test can upgrade. */
  program?: () => string;
}

export interface LocalServices {
  /** What a client needs. */
  env: Record<
    'WEIR_URL' | 'WEIR_TOKEN' | 'WEIR_KAFKA_BROKERS' | 'WEIR_DATABASE_URL' | 'WEIR_EXPORT_ROOT',
    string
  >;
  /** What `weir serve` needs, keys included. */
  serviceEnv: Record<string, string>;
  ports: Record<ServiceName, number>;
  pid(service: ServiceName): number | undefined;
  /** Resolves with how its present process ended. */
  ending(service: ServiceName): Promise<string>;
  /** Resolves once the process is gone, or at once for SIGSTOP and SIGCONT. Nothing restarts it. */
  kill(service: ServiceName, signal?: NodeJS.Signals): Promise<void>;
  /** Starts the service on its port unless it runs, and resolves once it is ready. */
  start(service: ServiceName): Promise<void>;
  /** The one behind the front door. */
  process(service: ServiceName): ServiceProcess;
  /** Starts a further process, which gets no requests from the front door. `stop` ends it too. */
  addReplica(service: ServiceName): Promise<ServiceProcess>;
  stop(): Promise<void>;
}

/** Migrates, then runs each service of the working directory's build as a process, behind one address. */
export async function startServices(options: ServicesOptions): Promise<LocalServices> {
  const shared = {
    WEIR_KAFKA_BROKERS: options.brokers.join(','),
    WEIR_DATABASE_URL: options.databaseUrl,
    WEIR_EXPORT_ROOT: resolve(options.dir, 'exports'),
  };
  const ports = {} as Record<ServiceName, number>;
  for (const service of SERVICES) ports[service] = await freePort();
  const serviceEnv = {
    ...shared,
    WEIR_KAFKA_PREFIX: options.kafkaPrefix ?? 'weir',
    WEIR_OPERATOR_TOKEN: randomBytes(32).toString('hex'),
    WEIR_DATA_KEY: randomBytes(32).toString('base64'),
    WEIR_VAULT_KEY: randomBytes(32).toString('base64'),
    WEIR_VAULT_URL: `http://${LOOPBACK}:${ports.vault}`,
    ...options.env,
  };
  const weir = (logName: string, ...args: string[]): Program =>
    new Program(
      `weir ${args.join(' ')}`,
      [process.execPath, options.program?.() ?? resolve('dist', 'weir.js'), ...args],
      join(options.dir, `${logName}.log`),
      // Each process gets only the master key that it needs.
      {
        env: {
          ...inheritedEnv(),
          ...serviceEnv,
          [args[1] === 'vault' ? 'WEIR_DATA_KEY' : 'WEIR_VAULT_KEY']: undefined,
        },
      },
    );

  await mkdir(shared.WEIR_EXPORT_ROOT, { recursive: true });
  await weir('migrate', 'migrate').succeeds();

  const processOn = (port: number, service: ServiceName, name: string = service): ServiceProcess =>
    new ServiceProcess(name, port, () => weir(name, 'serve', service, '--port', String(port)));
  const processes = SERVICES.map((service) => processOn(ports[service], service));
  const first = (service: ServiceName): ServiceProcess => processes[SERVICES.indexOf(service)]!;
  const door = await openFrontDoor(
    (pathname) => {
      const name = serviceForPath(pathname);
      return name && { name, port: ports[name] };
    },
    SERVICES.map((name) => ({ name, port: ports[name] })),
  );

  async function addReplica(service: ServiceName): Promise<ServiceProcess> {
    const port = await freePort();
    const replica = processOn(port, service, `${service}-${port}`);
    processes.push(replica);
    await replica.start();
    return replica;
  }

  async function stop(): Promise<void> {
    await Promise.all([door.close(), ...processes.map((each) => each.kill('SIGTERM'))]);
  }

  try {
    await Promise.all(processes.map((each) => each.start()));
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    env: { WEIR_URL: door.url, WEIR_TOKEN: serviceEnv.WEIR_OPERATOR_TOKEN, ...shared },
    serviceEnv,
    ports,
    pid: (service) => first(service).pid,
    ending: (service) => first(service).ending(),
    kill: (service, signal) => first(service).kill(signal),
    start: (service) => first(service).start(),
    process: first,
    addReplica,
    stop,
  };
}

/** The caller's own Weir settings belong to some other Weir, apart from where it may send. */
function inheritedEnv(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith('WEIR_') || name === 'WEIR_EGRESS_ALLOW'),
  );
}
