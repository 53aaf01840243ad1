import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createDatabase, missingClusterTools, startKafka, startPostgres } from '../tools/cluster';
import { LOOPBACK } from '../tools/cluster/programs';
import { type LocalServices, startServices } from '../tools/cluster/start-services';
import { root } from '../tools/run/paths';
import { type Options, report, type Scenario } from './scenario';
import { type Bench, type Call, clientOf, listen, newName, withCleanUps } from './sink-bench';

const PATIENCE_MS = 60_000;

export interface ClusterBench extends Pick<Bench, 'scratch' | 'atEnd'> {
  services: LocalServices;
  operator: Call;
}

export interface Tenant {
  name: string;
  token: string;
  call: Call;
}

/** For a scenario that sends more than a workspace's default rate. */
export const NO_RATE_LIMIT = { WEIR_QUOTA_RATE: '10GB' };

/** With default settings but for `settings`. Undefined, and says so, where it cannot run. */
export async function startCluster(
  { scratch, atEnd }: Pick<Bench, 'scratch' | 'atEnd'>,
  settings: Record<string, string> = {},
): Promise<ClusterBench | undefined> {
  const missing = missingClusterTools().join(', ');
  if (missing) return void report('cluster', `LEFT OUT: install ${missing}`);
  process.chdir(root);
  const dir = join(scratch, 'cluster');
  const kept = <Part extends { stop(): unknown }>(part: Part): Part => (atEnd(() => part.stop()), part);
  const databaseUrl = await createDatabase(kept(await startPostgres(dir)).url);
  const { brokers } = kept(await startKafka(dir));
  const env = { WEIR_EGRESS_ALLOW: `${LOOPBACK}/32`, ...settings };
  const services = kept(await startServices({ brokers, databaseUrl, dir, env }));
  return { scratch, atEnd, services, operator: clientOf(services.env.WEIR_URL, services.env.WEIR_TOKEN) };
}

/** Runs `measure` on a cluster of its own. */
export function onOneCluster(
  measure: (bench: ClusterBench, options: Options) => Promise<void>,
  settings?: Record<string, string>,
): Scenario {
  return (scratch, options) =>
    withCleanUps(async (atEnd) => {
      const bench = await startCluster({ scratch, atEnd }, settings);
      if (bench) await measure(bench, options);
    });
}

export async function newTenant({ services, operator }: ClusterBench): Promise<Tenant> {
  const name = newName();
  const { token } = await operator<{ token: string }>('POST', '/v1/workspaces', { name });
  return { name, token, call: clientOf(services.env.WEIR_URL, token) };
}

/** Past the front door, which is this process and would be part of what is measured. */
export function captureUrl({ services }: ClusterBench): string {
  return `http://${LOOPBACK}:${services.ports.capture}`;
}

/** A new tenant with a webhook. The function sends one row, and gives the milliseconds until the webhook has it. */
export async function timedTenant(bench: ClusterBench): Promise<() => Promise<number>> {
  let onBody: ((body: string) => void) | undefined;
  const target = await listen(bench, (request, reply) => {
    void text(request).then((body) => (reply.end(), onBody?.(body)));
  });
  const { call, token } = await newTenant(bench);
  await call('POST', '/v1/sinks', { name: 'hook', target, flushSeconds: 1 });
  const capture = clientOf(captureUrl(bench), token);

  return async () => {
    const [mark, started] = [newName(), performance.now()];
    const arrived = new Promise<number>((resolve, reject) => {
      onBody = (body) => body.includes(mark) && resolve(performance.now() - started);
      setTimeout(() => reject(new Error('A row did not reach its sink.')), PATIENCE_MS).unref();
    });
    const row = { source: 'bench', session: mark, cwd: '/work', data: { mark } };
    return (await Promise.all([arrived, capture('POST', '/v1/rows', row)]))[0];
  };
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

export function milliseconds(value: number): string {
  return `${Math.round(value)} ms`;
}
