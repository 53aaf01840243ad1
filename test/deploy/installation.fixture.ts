import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '@weir/shared/contracts/routes';
import { openFrontDoor } from '../../tools/cluster/front-door';
import { startApiServer } from '../../tools/k8s/api-server';
import { Api, Command, scratchDirectory } from '../support';
import { Kubernetes, type Objects, PROGRAMS } from './kubernetes.fixture';
import { Pods } from './pods.fixture';
import {
  K8S,
  KAFKA_PASSWORD,
  kafkaExample,
  kafkaUser,
  postgresExample,
  startSecureKafka,
  startSecurePostgres,
} from './stores.fixture';

export const TENANTS = ['123', 'the-longest-name-that-a-workspace-may-be'];
export const SHARED = SERVICES.map((service) => `weir-${service}`).sort();

const dir = scratchDirectory();
const overlay = join(dir, 'k8s/example');
const stops = [];
const tokens = {};
let k8s: Kubernetes, objects: Objects, pods: Pods, operator: Api, weir: Command, built: string, tooEarly;

const kept = <Server extends { stop() }>(server: Server) => (stops.unshift(() => server.stop()), server);
export const createSecrets = () => k8s.run(join(K8S, 'create-secrets'), ['weir']);

/** Follows docs/guides/cluster.md, as far as two workspaces with exporters of their own. */
export async function setUp() {
  await install();
  await startBase();
  await addTenants();
  return { dir, k8s, objects, pods, operator, weir, tokens, built, tooEarly };
}

export async function tearDown() {
  for (const stop of stops) await stop();
  rmSync(dir, { recursive: true, force: true });
}

/** Also does what Strimzi and CloudNativePG would: starts the servers, and publishes their Secrets. */
async function install() {
  const kafka = kept(await startSecureKafka(dir));
  const server = kept(await startApiServer(PROGRAMS, dir));
  k8s = new Kubernetes(server.kubeconfig, dir);
  cpSync(K8S, join(dir, 'k8s'), { recursive: true });
  await k8s.apply(await k8s.build(overlay));
  await k8s.kubectl(['create', 'serviceaccount', 'default']);
  await createSecrets();
  const secrets = await k8s.readBack();
  const postgres = kept(await startSecurePostgres(dir, (name) => secrets.secret(name, 'password')));

  const [kafkaName, postgresName] = [kafkaExample.metadata.name, postgresExample.metadata.name];
  const publish = (name, source) => k8s.kubectl(['create', 'secret', 'generic', name, source]);
  await publish(kafkaUser.metadata.name, `--from-literal=password=${KAFKA_PASSWORD}`);
  await publish(`${kafkaName}-cluster-ca-cert`, `--from-file=ca.crt=${kafka.authority}`);
  await publish(`${postgresName}-ca`, `--from-file=ca.crt=${postgres.authority}`);
  const addresses = {
    [`${kafkaName}-kafka-bootstrap:${kafkaExample.spec.kafka.listeners[0].port}`]: kafka.address,
    [`${postgresName}-rw:5432`]: postgres.address,
  };
  pods = kept(new Pods(await k8s.readBack(), dir, addresses));
}

async function startBase() {
  await pods.reservePorts();
  tooEarly = await pods
    .launch('weir-vault')
    .succeeds()
    .catch((error) => error);
  await pods.launch('weir-migrate').succeeds();
  await Promise.all(SHARED.map((name) => pods.start(name)));
  const door = await openFrontDoor((path) => {
    const name = pods.objects.serviceFor(path);
    return name ? { name, port: pods.portOf(name) } : undefined;
  });
  stops.unshift(door.close);
  operator = new Api(door.url, pods.objects.secret('weir-operator-token', 'token'));
  weir = new Command({ HOME: dir, WEIR_URL: door.url, WEIR_TOKEN: operator.token }, dir);
}

async function addTenants() {
  for (const name of TENANTS) {
    tokens[name] = (await operator.call('POST', '/v1/workspaces', { name })).token;
    writeFileSync(join(overlay, `${name}.yaml`), (await weir.run('workspace', 'manifest', name)).stdout);
    edit(overlay, '  - ../base\n', `  - ../base\n  - ${name}.yaml\n`);
  }
  await k8s.apply((built = await k8s.build(overlay)));
  objects = pods.objects = await k8s.readBack();
  await pods.reservePorts();
}

function edit(folder, from, to) {
  const file = join(folder, 'kustomization.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
}
