import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROUTES } from '@weir/shared/contracts/routes';
import { quotedYaml, tenantResources } from '../../apps/cli/src/kubernetes/tenant';
import { Api, eventually } from '../support';
import { createSecrets, setUp, SHARED, tearDown, TENANTS } from './installation.fixture';
import { mayConnect, type Party } from './network.fixture';
import { kafkaExample, kafkaNodes, resourcesIn } from './stores.fixture';

const OWN_EXPORTERS = TENANTS.map((name) => `weir-exporter-${name}`);
const EXPORTERS = ['weir-exporter', ...OWN_EXPORTERS];
/** It starts three servers and six processes, and this only ends a hang. */
const SET_UP_MS = 400_000;

let dir, k8s, objects, pods, operator, weir, tokens, built, tooEarly;

const templateOf = (name) => structuredClone(objects.find('Deployment', name).spec.template);
const builtJob = () => built.split(/^---\n/m).find((text) => text.includes('kind: Job'))!;
const workloadsWhere = (holds) =>
  objects.workloads
    .filter(({ spec }) => holds(spec.template))
    .map(({ metadata }) => metadata.name)
    .sort();

beforeAll(async () => {
  ({ dir, k8s, objects, pods, operator, weir, tokens, built, tooEarly } = await setUp());
}, SET_UP_MS);

afterAll(tearDown);

describe('the API server', () => {
  it('admits every pod at the restricted level', async () => {
    expect(workloadsWhere(() => true)).toEqual([...SHARED, ...OWN_EXPORTERS, 'weir-migrate'].sort());
    expect(await k8s.admitPods(objects.workloads.map(({ spec }) => spec.template))).toHaveLength(7);
  });

  it("admits pods with the Strimzi example's security contexts", async () => {
    const templates = [
      kafkaNodes.spec.template.kafkaContainer,
      kafkaExample.spec.entityOperator.template.userOperatorContainer,
    ].map((container) => ({ spec: { containers: [{ name: 'any', image: 'any', ...container }] } }));
    expect(await k8s.admitPods(templates)).toHaveLength(2);
  });

  it('would refuse a pod that keeps its capabilities', async () => {
    const template = templateOf('weir-vault');
    delete template.spec.containers[0].securityContext.capabilities;
    await expect(k8s.admitPods([template])).rejects.toThrow(/forbidden: violates PodSecurity "restricted/);
  });

  it('would refuse a misspelt field', async () => {
    const misspelt = builtJob().replace('readOnlyRootFilesystem', 'readOnlyRootFileSystem');
    await expect(
      k8s.apply(misspelt.replace('name: weir-migrate', 'name: other'), '--dry-run=server'),
    ).rejects.toThrow(/unknown field.*readOnlyRootFileSystem/);
  });

  it("takes workspaces' names as text, with and without Kustomize", async () => {
    const names = ['no', 'y', 'null', '1e3', '0x1f', '0o7', '0b-1', '007', '2027-1-2'];
    const yaml = quotedYaml(names.flatMap((name) => tenantResources({ id: 'id', name, partitions: 1 }, {})));
    const folder = join(dir, 'names');
    mkdirSync(folder);
    writeFileSync(join(folder, 'tenants.yaml'), yaml);
    writeFileSync(join(folder, 'kustomization.yaml'), 'resources: [tenants.yaml]');
    for (const text of [yaml, await k8s.build(folder)]) {
      const { items } = JSON.parse(await k8s.apply(text, '--dry-run=server', '--output=json'));
      const served = items.map(({ spec }) => spec.template.spec.containers[0].env.at(-1).value);
      expect(served.sort()).toEqual(names.toSorted());
    }
  });

  it('takes a new version once the old Job is deleted', async () => {
    const upgraded = builtJob().replace(/(image: .*):.*/, '$1:next');
    await expect(k8s.apply(upgraded, '--dry-run=server')).rejects.toThrow(
      /Job "weir-migrate" is invalid.*immutable/s,
    );
    await k8s.kubectl(['delete', 'job', 'weir-migrate', '--ignore-not-found']);
    expect(await k8s.apply(upgraded)).toContain('job.batch/weir-migrate created');
  });
});

describe('what the pods are given', () => {
  const holding = (secret) => workloadsWhere((template) => JSON.stringify(template).includes(`"${secret}"`));

  it('is the vault key for the vault alone, and the data key for the other services', () => {
    expect(holding('weir-vault-key')).toEqual(['weir-vault']);
    expect(holding('weir-data-key')).toEqual(['weir-capture', ...EXPORTERS, 'weir-policy']);
    expect(holding('weir-database-migrate')).toEqual(['weir-migrate']);
  });

  it("is the overlay's image, a read-only root and no token for Kubernetes", () => {
    for (const { spec } of objects.workloads) {
      expect(spec.template.spec).toMatchObject({
        automountServiceAccountToken: false,
        containers: [
          {
            image: expect.stringContaining('example.com/'),
            securityContext: { readOnlyRootFilesystem: true },
          },
        ],
      });
    }
  });

  it('is never replaced by a second run of create-secrets', async () => {
    await createSecrets();
    expect((await k8s.readBack()).all('Secret')).toEqual(objects.all('Secret'));
  });

  it("is a scrape by the monitoring component, a tenant's exporters included", async () => {
    const resources = resourcesIn(await k8s.build(join(dir, 'k8s/monitoring')));
    const { selector, podMetricsEndpoints } = resources.find(({ kind }) => kind === 'PodMonitor').spec;
    expect(objects.selectedBy(selector).sort()).toEqual([...SHARED, ...OWN_EXPORTERS].sort());
    expect(templateOf('weir-exporter-123').spec.containers[0].ports).toMatchObject([
      { name: podMetricsEndpoints[0].port },
    ]);
  });

  it('is one owner each: no Deployment or disruption budget selects the pods of another', () => {
    for (const { metadata, spec } of objects.all('Deployment', 'PodDisruptionBudget'))
      expect(objects.selectedBy(spec.selector)).toEqual([metadata.name]);
  });
});

describe('the network policies', () => {
  const ALL = [...SHARED, ...OWN_EXPORTERS, 'weir-migrate'].sort();
  const may = (from, to, port) => mayConnect(objects.all('NetworkPolicy'), from, to, port);
  const dns = {
    namespace: { 'kubernetes.io/metadata.name': 'kube-system' },
    labels: { 'k8s-app': 'kube-dns' },
  };

  it.each<[string, Party, number, string[]]>([
    ['the internet', { ip: '203.0.113.7' }, 443, [...EXPORTERS, 'weir-vault']],
    ['the internet, on a port of the stores', { ip: '203.0.113.7' }, 5432, [...EXPORTERS, 'weir-vault']],
    ['a private address', { ip: '10.1.2.3' }, 443, []],
    ['a link-local address', { ip: '169.254.1.1' }, 80, []],
    ['DNS', dns, 53, ALL],
    ['Kafka', { labels: { 'strimzi.io/cluster': 'weir-kafka' } }, 9093, ALL],
    ['PostgreSQL', { labels: { 'cnpg.io/cluster': 'weir-postgres' } }, 5432, ALL],
  ])('say who reaches %s', (_, to, port, names) => {
    expect(workloadsWhere(({ metadata }) => may(metadata, to, port))).toEqual(names);
  });

  it.each([
    ['weir-vault', EXPORTERS],
    ['weir-exporter', ['weir-capture']],
    ['weir-policy', []],
  ])('say which pods reach %s', (name, names) => {
    const { labels } = templateOf(name).metadata;
    expect(workloadsWhere(({ metadata }) => may(metadata, { labels }, 7411))).toEqual(names);
  });

  it.each([
    [{ 'weir/ingress': 'true' }, SHARED],
    [{ 'weir/metrics': 'true' }, ALL],
    [{}, []],
  ])('say what a namespace labelled %j reaches', (namespace, names) => {
    expect(workloadsWhere(({ metadata }) => may({ namespace, labels: {} }, metadata, 7411))).toEqual(names);
  });
});

describe('the services, started from the manifests', () => {
  it('do not start before the migration has ended', () => {
    expect(tooEarly.message).toContain('weir migrate');
  });

  it('answer every route of the table through the Ingress', async () => {
    const stranger = new Api(operator.url, 'no-such-token');
    for (const { method, path } of Object.values(ROUTES)) {
      const { status } = await stranger.request(method.replace('ANY', 'PUT'), path.replace(/\{\w+\}/g, 'x'));
      expect([method, path, status]).toEqual([method, path, 401]);
    }
    expect((await stranger.request('POST', '/v1/runs/x/unheard-of')).status).toBe(404);
  });

  it('have the console and the open paths at capture, and metrics and internal paths nowhere', () => {
    for (const path of ['/', '/assets/app.js', '/openapi.json', '/healthz', '/readyz'])
      expect(objects.serviceFor(path)).toBe('weir-capture');
    for (const path of ['/metrics', '/metrics/lag/x', '/internal/vault/call'])
      expect(objects.serviceFor(path)).toBeUndefined();
  });

  it.each([
    ['weir-capture', 'GET', '/metrics', '/v1'],
    ['weir-capture', 'GET', '/metrics', '/assets'],
    ['weir-capture', 'GET', '/metrics', '/v1/runs/x/exports'],
    ['weir-vault', 'POST', '/internal/vault/call', '/v1/vault'],
  ])('give %s no other spelling of %s %s by way of %s', async (name, method, hidden, open) => {
    const up = (path, step) => step.repeat(path.split('/').length - 1);
    const spellings = ['/..', '/%2e%2e', '%2f..'].flatMap((step) => [
      open + up(open, step) + hidden,
      ...['', ';', '%3f', '%23'].map((end) => hidden + end + up(hidden, step) + open),
    ]);
    expect((await pods.ask(name, method, hidden)).status).not.toBe(404);
    for (const path of spellings)
      expect([path, (await pods.ask(name, method, path)).status]).toEqual([path, 404]);
  });

  it("wake each tenant's exporter from zero by its lag, and deliver its row", async () => {
    const startOwnExporters = () => Promise.all(OWN_EXPORTERS.map((name) => pods.start(name)));
    const scalers = resourcesIn(built).filter(({ kind }) => kind === 'ScaledObject');
    const lags = () =>
      Promise.all(
        scalers.map(
          async ({
            spec: {
              triggers: [{ metadata }],
            },
          }) => {
            const reply = await fetch(pods.onLoopback(metadata.url));
            return (await reply.json())[metadata.valueLocation];
          },
        ),
      );
    expect(scalers.map(({ spec }) => [spec.scaleTargetRef.name, spec.maxReplicaCount])).toEqual(
      OWN_EXPORTERS.map((name) => [name, 4]),
    );
    await startOwnExporters();
    await eventually(async () => {
      const all = await operator.call('GET', '/v1/workspaces');
      expect(all.filter(({ exporter }) => exporter === 'dedicated')).toHaveLength(2);
    });
    const { body } = await pods.ask(OWN_EXPORTERS[0], 'GET', '/metrics');
    expect(body).toContain('weir_metrics_complete{component="dedicated-exporter"}');
    await pods.stop(OWN_EXPORTERS, 'SIGTERM');

    const target = (name) => join(pods.claim('weir-exports'), name, 'archive');
    for (const name of TENANTS) {
      const api = new Api(operator.url, tokens[name]);
      await api.postRows([{ data: { from: name } }]);
      await api.call('POST', '/v1/sinks', { name: 'archive', target: target(name) });
    }
    await eventually(async () => expect(await lags()).toEqual([1, 1]));
    await startOwnExporters();
    await eventually(async () => expect(await lags()).toEqual([0, 0]));

    for (const name of TENANTS) {
      const files = readdirSync(join(target(name), 'rows'), { recursive: true, withFileTypes: true });
      const rows = files
        .filter((file) => file.isFile())
        .map((file) => JSON.parse(readFileSync(join(file.parentPath, file.name), 'utf8')));
      expect(rows).toMatchObject([{ data: { from: name } }]);
    }
  });
});

describe('weir workspace manifest', () => {
  it('places the exporters where it is told to', async () => {
    const { items } = await weir.json(
      'workspace',
      'manifest',
      '123',
      '--namespace',
      'agents',
      '--image',
      'a.example/weir:1',
    );
    expect(items.map(({ metadata }) => metadata.namespace)).toEqual(['agents', 'agents']);
    expect(items[0].spec.template.spec.containers[0].image).toBe('a.example/weir:1');
    expect(new URL(items[1].spec.triggers[0].metadata.url).host).toBe('weir-exporter.agents.svc:7411');
  });

  it.each([
    [['nobody'], 1, 'There is no workspace "nobody"'],
    [['123', '--namespace', 'a/b'], 2, 'A namespace is'],
    [['123', '--image', ''], 2, 'Name an image'],
  ])('prints no manifest for %j', async (args, status, message) => {
    const outcome = await weir.run('workspace', 'manifest', ...args);
    expect(outcome).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) });
  });
});
