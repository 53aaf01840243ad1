import { join } from 'node:path';
import type { ServiceName } from '@weir/shared/contracts/routes';
import { freePort, LOOPBACK, Program } from '../../tools/cluster/programs';
import { asSuperuser, withAdmin } from '../promises/cluster-probes';
import { type Cluster, eventually, WEIR } from '../support';

/** Processes beside a cluster's own, and the cluster as an autoscaler sees it. */
export class Replicas {
  private readonly started: Program[] = [];

  constructor(private readonly cluster: Cluster) {}

  async start(service: ServiceName, more: Record<string, string> = {}) {
    const port = await freePort();
    const url = `http://${LOOPBACK}:${port}`;
    const program = new Program(
      service,
      [process.execPath, WEIR, 'serve', service, '--port', String(port)],
      join(this.cluster.dir, `${service}-${port}.log`),
      { env: { PATH: process.env.PATH, ...this.cluster.services.serviceEnv, ...more } },
    );
    this.started.push(program);
    await program.becomesReady(async () => (await fetch(`${url}/readyz`)).ok);
    return { url, stop: (signal?: NodeJS.Signals) => program.stop(signal) };
  }

  exporterOf(...workspaces: string[]) {
    return this.start('exporter', { WEIR_EXPORTER_WORKSPACES: workspaces.join() });
  }

  assign(workspace: string, exporter: 'shared' | 'dedicated') {
    return this.cluster.operator.call('PUT', `/v1/workspaces/${workspace}/exporter`, { exporter });
  }

  idOf(workspace: string): Promise<string> {
    const sql = 'SELECT id FROM tenancy.workspaces WHERE name = $1';
    return asSuperuser(this.cluster, async (client) => (await client.query(sql, [workspace])).rows[0].id);
  }

  askLag(id: string, url = `http://${LOOPBACK}:${this.cluster.services.ports.exporter}`) {
    return fetch(`${url}/metrics/lag/${id}`);
  }

  async lagOf(workspace: string): Promise<number> {
    return ((await (await this.askLag(await this.idOf(workspace))).json()) as { lag: number }).lag;
  }

  /** `group` is without the prefix. */
  async membersOf(group: string) {
    const { groups } = await withAdmin(this.cluster, (admin) =>
      admin.describeGroups([`${this.cluster.kafkaPrefix}.${group}`]),
    );
    return groups[0].members.length;
  }

  untilMembers(group: string, count: number) {
    return eventually(async () => expect(await this.membersOf(group)).toBe(count));
  }

  async stop() {
    await Promise.all(this.started.splice(0).map((program) => program.stop('SIGKILL')));
  }
}
