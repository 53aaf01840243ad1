import { stringify } from 'yaml';
import { deployment, labelsOf, NAMESPACE, workloadName, PORT, type Resource } from './workloads';

const SEGMENTS_PER_REPLICA = 50;
const IDLE_SECONDS = 300;

export interface Tenant {
  id: string;
  name: string;
  partitions: number;
}

export interface TenantOptions {
  namespace?: string;
  image?: string;
}

/** A workspace's own exporters, and what scales them. */
export function tenantResources(
  { id, name, partitions }: Tenant,
  { namespace = NAMESPACE, image }: TenantOptions,
): Resource[] {
  const metadata = {
    // With a workspace's 40 characters, and the 9 that KEDA puts before it, this comes to the limit of 63.
    name: `${workloadName('exporter')}-${name}`,
    namespace,
    labels: { ...labelsOf('exporter'), 'weir/pool': 'dedicated', 'weir/workspace': name },
  };
  const lag = {
    // The shared pool counts it in the store, so it is there with no replica, and for a sink that Kafka has not met.
    url: `http://${workloadName('exporter')}.${namespace}.svc:${PORT}/metrics/lag/${id}`,
    valueLocation: 'lag',
    targetValue: String(SEGMENTS_PER_REPLICA),
    activationTargetValue: '0',
  };
  return [
    deployment('exporter', { metadata, image, env: [{ name: 'WEIR_EXPORTER_WORKSPACES', value: name }] }),
    {
      apiVersion: 'keda.sh/v1alpha1',
      kind: 'ScaledObject',
      metadata,
      spec: {
        scaleTargetRef: { name: metadata.name },
        minReplicaCount: 0,
        maxReplicaCount: partitions,
        pollingInterval: 10,
        // The first pod must run once, to take the workspace from the shared pool.
        initialCooldownPeriod: IDLE_SECONDS,
        cooldownPeriod: IDLE_SECONDS,
        fallback: { failureThreshold: 3, replicas: 1 },
        triggers: [{ type: 'metrics-api', metricType: 'AverageValue', metadata: lag }],
      },
    },
  ];
}

/** Every string is quoted, as YAML's readers disagree on what `no`, `1e3` or `0o7` is. */
export function quotedYaml(resources: Resource[]): string {
  const style = {
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    aliasDuplicateObjects: false,
    lineWidth: 0,
  } as const;
  return resources.map((resource) => stringify(resource, style)).join('---\n');
}
