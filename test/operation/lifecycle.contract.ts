import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { withAdmin } from '../promises/cluster-probes';
import { Api, type Cluster, Command, eventually } from '../support';
import { valueIn } from './metrics.contract';
import { lineOf } from './quotas.contract';
import { openWire } from './wire';

export function describeLifecycle(cluster: () => Cluster) {
  const cleanUps: (() => unknown)[] = [];
  afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

  const probe = async (url: string, path = '/readyz') => {
    const { status, body } = await new Api(url, '').request('GET', path);
    return body.code ?? status;
  };
  const becomes = (url: string, state: string | number) =>
    eventually(async () => expect(await probe(url)).toBe(state));

  async function replica(service: string, env = {}) {
    const command = new Command({ ...cluster().services.serviceEnv, ...env }, cluster().dir);
    const process = command.start('serve', service, '--port', '0', '--json');
    cleanUps.push(() => process.stop());
    const { url } = await eventually(() => JSON.parse(process.output.stdout));
    await becomes(url, 200);
    return { ...process, url };
  }

  it('loses no request while capture and policy are replaced, and holds a quota across replicas', async () => {
    const [{ api }, limited] = [await cluster().tenant(), await cluster().tenant()];
    const [old, oldPolicy] = await Promise.all([
      replica('capture', { WEIR_DRAIN_SECONDS: '3' }),
      replica('policy'),
    ]);
    await cluster().operator.call('PUT', `/v1/workspaces/${limited.name}/quotas`, { rate: 1000 });
    await eventually(() => new Api(old.url, api.token).call('POST', '/v1/rows', ''));
    await new Api(old.url, limited.api.token).call('POST', '/v1/rows', lineOf(1_000_000));
    expect((await limited.api.request('POST', '/v1/rows', lineOf(10))).status).toBe(429);

    let url = old.url;
    let isSending = true;
    const statuses: (string | number)[] = [];
    const senders = Array.from({ length: 4 }, async () => {
      while (isSending) {
        const { status, body } = await new Api(url, api.token).request('POST', '/v1/rows', lineOf(10));
        statuses.push(body.detail ?? status);
      }
    });
    const sendsMore = (count = statuses.length) =>
      eventually(() => expect(statuses.length).toBeGreaterThan(count + 8));
    await sendsMore();
    expect(await oldPolicy.stop()).toMatchObject({ status: 0 });
    await sendsMore();
    const stopped = old.stop();
    await becomes(old.url, 'server-closing');
    url = api.url;
    expect(await stopped).toMatchObject({ status: 0 });
    await sendsMore();
    isSending = false;
    await Promise.all(senders);

    expect(new Set(statuses)).toEqual(new Set([200]));
    expect((await api.call('GET', '/v1/status')).rows).toBe(statuses.length);
  });

  it('finishes the delivery under way and leaves its group, and the shared pool then reports its lag', async () => {
    const { api, name } = await cluster().tenant();
    const held: ServerResponse[] = [];
    const hook = createServer(async (request, reply) => {
      if ((await request.toArray()).join('').includes('held')) held.push(reply);
      else reply.end();
    });
    await once(hook.listen(0, '127.0.0.1'), 'listening');
    cleanUps.push(() => hook.close().closeAllConnections());
    const own = await replica('exporter', { WEIR_EXPORTER_WORKSPACES: name, WEIR_DRAIN_SECONDS: '1' });
    const target = `http://127.0.0.1:${(hook.address() as AddressInfo).port}/`;
    const sink = await api.call('POST', '/v1/sinks', { name: 'hook', target, flushSeconds: 1 });
    await api.postRows([{ data: { text: 'held' } }]);
    await eventually(() => expect(held).toHaveLength(1));

    const stopped = own.stop();
    await eventually(() => expect(probe(own.url, '/healthz')).resolves.toBe('server-closing'));
    held[0].end();
    expect(await stopped).toMatchObject({ status: 0, stderr: expect.not.stringContaining('stop-cut-short') });
    const group = `${cluster().kafkaPrefix}.${name}.hook`;
    expect((await withAdmin(cluster(), (admin) => admin.describeGroups([group]))).groups[0].members).toEqual(
      [],
    );

    await api.postRows([{}, {}]);
    await eventually(async () => {
      const text = await (
        await fetch(`http://127.0.0.1:${cluster().services.ports.exporter}/metrics`)
      ).text();
      expect(
        ['shipped_rows_total', 'lag_rows'].map((one) => valueIn(text, `weir_sink_${one}`, sink.id)),
      ).toEqual([1, 2]);
    });
  });

  it('is alive but not ready while Kafka or PostgreSQL refuses or hangs, and recovers by itself', async () => {
    const { WEIR_DATABASE_URL, WEIR_KAFKA_BROKERS } = cluster().services.serviceEnv;
    const { host } = new URL(WEIR_DATABASE_URL);
    const wires = { database: await openWire(host), kafka: await openWire(WEIR_KAFKA_BROKERS) };
    const { url, stop, output } = await replica('vault', {
      WEIR_DATABASE_URL: WEIR_DATABASE_URL.replace(host, wires.database.address),
      WEIR_KAFKA_BROKERS: wires.kafka.address,
    });
    cleanUps.push(wires.database.close, wires.kafka.close);

    for (const [name, wire] of Object.entries(wires)) {
      for (const fault of ['cut', 'hung'] as const) {
        wire.set(fault);
        await becomes(url, `${name}-unavailable`);
        expect([await probe(url, '/healthz'), await probe(url, `/readyz?exclude=${name}`)]).toEqual([
          200, 200,
        ]);
        expect(valueIn(await (await fetch(`${url}/metrics`)).text(), 'weir_dependency_up', name)).toBe(0);
        // kafkajs hides a short cut behind its own retries.
        if (name === 'kafka') await eventually(() => expect(output.stderr).toMatch(/"kafka-failed"/));
        wire.set('open');
        await becomes(url, 200);
      }
    }
    const { status, stderr } = await stop();
    expect(status).toBe(0);
    expect(stderr).not.toContain('127.0.0.1');
  });
}
