import { existsSync, readFileSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@weir/shared/contracts/problems';
import { SERVICES } from '@weir/shared/contracts/routes';
import { missingClusterTools } from './installed-tools';
import { startKafka } from './kafka';
import { createDatabase, startPostgres } from './postgres';
import { startServices } from './start-services';

const DIR = '.cluster';

/** Last started, first stopped. */
const stops: (() => Promise<void>)[] = [];
let stopping = false;
const interrupted = new Promise<void>((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      stopping = true;
      resolve();
    });
  }
});

async function started<T extends { stop(): Promise<void> }>(
  name: string,
  start: () => Promise<T>,
): Promise<T> {
  if (stopping) throw new Error('Interrupted.');
  console.error(`Starting ${name}…`);
  const part = await start();
  stops.unshift(() => part.stop());
  return part;
}

async function runCluster(): Promise<void> {
  const missing = missingClusterTools();
  if (missing.length > 0)
    throw new Error(`A local cluster needs ${missing.join(', ')}. Install, and run again.`);
  refuseIfRunning();
  await rm(DIR, { recursive: true, force: true });

  const postgres = await started('PostgreSQL', () => startPostgres(DIR));
  await writeVariables('pids', { cluster: process.pid, postgres: postgres.pid });
  const databaseUrl = await createDatabase(postgres.url);
  const kafka = await started('Kafka', () => startKafka(DIR));
  const services = await started('the services', () =>
    startServices({ brokers: kafka.brokers, databaseUrl, dir: DIR }),
  );

  const pids = Object.fromEntries(SERVICES.map((name) => [name, services.pid(name)]));
  const ports = Object.fromEntries(
    SERVICES.map((name) => [`${name.toUpperCase()}_PORT`, services.ports[name]]),
  );
  await writeVariables('pids', { cluster: process.pid, postgres: postgres.pid, kafka: kafka.pid, ...pids });
  await writeVariables('services.env', { ...services.serviceEnv, ...ports });
  await writeVariables('env', services.env);
  console.error(
    `Weir is ready at ${services.env.WEIR_URL}, with logs in ${DIR}/. Ctrl-C stops it.\n` +
      `To use it from another shell: set -a; . ${DIR}/env; set +a`,
  );
  for (const name of SERVICES) {
    void services.ending(name).then((ending) => {
      if (!stopping)
        console.error(`The ${name} service ${ending}, and is not restarted. See ${DIR}/${name}.log.`);
    });
  }
  await interrupted;
}

/** Whole or not at all, because scripts wait for these files. */
async function writeVariables(
  name: string,
  variables: Record<string, string | number | undefined>,
): Promise<void> {
  const file = join(DIR, name);
  const lines = Object.entries(variables).map(([variable, value]) => `${variable}=${value}\n`);
  await writeFile(`${file}.partial`, lines.join(''), { mode: 0o600 });
  await rename(`${file}.partial`, file);
  stops.unshift(() => rm(file, { force: true }));
}

function refuseIfRunning(): void {
  const file = join(DIR, 'pids');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  const running = lines.filter((line) => isRunning(Number(line.split('=')[1])));
  if (running.length === 0) return;
  throw new Error(
    `A cluster seems to be running here (${running.join(', ')}). ` +
      `Stop it, or delete ${file} if those are other processes.`,
  );
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function main(): Promise<void> {
  try {
    await runCluster();
  } catch (error) {
    console.error(stopping ? 'Interrupted.' : messageOf(error));
    process.exitCode = 1;
  }
  for (const stop of stops) await stop();
}

void main();
