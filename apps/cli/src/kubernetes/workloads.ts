import type { ServiceName } from '@weir/shared/contracts/routes';

export const PORT = 7411;
export const NAMESPACE = 'weir';
/** An overlay's `images` replaces it. */
export const IMAGE = 'weir';

export type ResourceLabels = Record<string, string>;

export interface Resource {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: ResourceLabels; annotations?: ResourceLabels };
  [field: string]: unknown;
}

type Component = ServiceName | 'migrate';

export const WEIR: ResourceLabels = { 'app.kubernetes.io/name': 'weir' };

const NODE_USER = 1000;
/** A service drains within 25, and goes on serving for the first few, so it needs no preStop hook. */
const GRACE_SECONDS = 30;

/** Capture holds a request of up to 128 MiB whole, as it records all of its rows or none. */
const MEMORY: Record<Component, { request: string; limit: string }> = {
  capture: { request: '512Mi', limit: '2Gi' },
  policy: { request: '256Mi', limit: '512Mi' },
  exporter: { request: '512Mi', limit: '2Gi' },
  vault: { request: '256Mi', limit: '1Gi' },
  migrate: { request: '256Mi', limit: '512Mi' },
};

export function workloadName(component: Component): string {
  return `weir-${component}`;
}

export function labelsOf(component: Component): ResourceLabels {
  return { ...WEIR, 'app.kubernetes.io/component': component };
}

export interface DeploymentOptions {
  metadata: Resource['metadata'] & { labels: ResourceLabels };
  /** Left out where an autoscaler decides. */
  replicas?: number;
  image?: string;
  env?: object[];
}

export function deployment(
  service: ServiceName,
  { metadata, replicas, image = IMAGE, env = [] }: DeploymentOptions,
): Resource {
  const { labels } = metadata;
  const probe = (path: string): object => ({ httpGet: { path, port: 'http' }, timeoutSeconds: 5 });
  const container = {
    image,
    args: ['serve', service, '--host', '0.0.0.0', '--port', String(PORT)],
    env: [...databaseLogin(service), ...serviceVariables(service), ...env],
    ports: [{ name: 'http', containerPort: PORT }],
    startupProbe: { ...probe('/healthz'), periodSeconds: 2, failureThreshold: 60 },
    livenessProbe: { ...probe('/healthz'), periodSeconds: 10, failureThreshold: 6 },
    readinessProbe: { ...probe('/readyz'), periodSeconds: 5, failureThreshold: 3 },
  };
  const spread = {
    maxSkew: 1,
    topologyKey: 'kubernetes.io/hostname',
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: { matchLabels: labels },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata,
    spec: {
      replicas,
      selector: { matchLabels: labels },
      // A new pod does not start until the migration has ended, and the old ones serve meanwhile.
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
      template: {
        metadata: { labels },
        spec: {
          terminationGracePeriodSeconds: GRACE_SECONDS,
          topologySpreadConstraints: [spread],
          ...podSpec(service, container),
        },
      },
    },
  };
}

export function podSpec(component: Component, container: object): object {
  const { request, limit } = MEMORY[component];
  // Only the certificate: such a Secret may also hold the authority's key.
  const authority = (name: string, path: string): object => ({
    secret: { name, optional: true, items: [{ key: 'ca.crt', path }] },
  });
  return {
    automountServiceAccountToken: false,
    // Or each Service would add variables that begin with WEIR_.
    enableServiceLinks: false,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: NODE_USER,
      runAsGroup: NODE_USER,
      fsGroup: NODE_USER,
      fsGroupChangePolicy: 'OnRootMismatch',
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [
      {
        name: 'weir',
        command: ['weir'],
        ...container,
        envFrom: [{ configMapRef: { name: 'weir' } }],
        resources: { requests: { cpu: '250m', memory: request }, limits: { memory: limit } },
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ['ALL'] },
        },
        volumeMounts: [
          { name: 'authorities', mountPath: '/etc/weir/ca', readOnly: true },
          { name: 'tmp', mountPath: '/tmp' },
        ],
      },
    ],
    volumes: [
      {
        name: 'authorities',
        projected: {
          sources: [
            authority('weir-kafka-cluster-ca-cert', 'kafka.crt'),
            authority('weir-postgres-ca', 'postgres.crt'),
          ],
        },
      },
      { name: 'tmp', emptyDir: { sizeLimit: '1Gi' } },
    ],
  };
}

/** The driver takes these where WEIR_DATABASE_URL names no login, so no password needs escaping. */
export function databaseLogin(component: Component): object[] {
  const secret = `weir-database-${component}`;
  return [fromSecret('PGUSER', secret, 'username'), fromSecret('PGPASSWORD', secret, 'password')];
}

function serviceVariables(service: ServiceName): object[] {
  const addressOf = (other: ServiceName): string => `http://${workloadName(other)}:${PORT}`;
  const dataKey = fromSecret('WEIR_DATA_KEY', 'weir-data-key', 'key');
  const own = {
    capture: [dataKey, { name: 'WEIR_EXPORTER_URL', value: addressOf('exporter') }],
    policy: [dataKey],
    exporter: [dataKey, { name: 'WEIR_VAULT_URL', value: addressOf('vault') }],
    vault: [fromSecret('WEIR_VAULT_KEY', 'weir-vault-key', 'key')],
  };
  return [
    fromSecret('WEIR_OPERATOR_TOKEN', 'weir-operator-token', 'token'),
    fromSecret('WEIR_SPARE_OPERATOR_TOKEN', 'weir-operator-token', 'spare', true),
    fromSecret('WEIR_KAFKA_SASL_PASSWORD', 'weir-kafka-user', 'password', true),
    ...own[service],
  ];
}

function fromSecret(variable: string, name: string, key: string, optional?: true): object {
  return { name: variable, valueFrom: { secretKeyRef: { name, key, optional } } };
}
