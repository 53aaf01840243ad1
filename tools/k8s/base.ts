import { stringify } from 'yaml';
import { type ServiceName, SERVICES } from '@weir/shared/contracts/routes';
import {
  deployment,
  databaseLogin,
  IMAGE,
  labelsOf,
  podSpec,
  PORT,
  type Resource,
  type ResourceLabels,
  workloadName,
} from '../../apps/cli/src/kubernetes/workloads';
import { ingress } from './ingress';

const NOTICE = '# Written by "npm run docs", from tools/k8s. Change it in an overlay.\n';

/** The files of the base that follow the route table, or share a source with `weir workspace manifest`. */
export function baseFiles(): [path: string, text: string][] {
  const files: [string, Resource[]][] = [
    ...SERVICES.map((service): [string, Resource[]] => [service, serviceResources(service)]),
    ['migrate', [migrationJob()]],
    ['ingress', [ingress()]],
  ];
  const style = { compat: 'yaml-1.1', singleQuote: true, aliasDuplicateObjects: false };
  return files.map(([name, resources]) => [
    `deploy/k8s/base/${name}.yaml`,
    NOTICE + resources.map((resource) => stringify(resource, style)).join('---\n'),
  ]);
}

function serviceResources(service: ServiceName): Resource[] {
  const labels = poolOf(service);
  const metadata = { name: workloadName(service), labels };
  return [
    deployment(service, { metadata, replicas: 2 }),
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ name: 'http', port: PORT, targetPort: 'http' }] },
    },
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      // While Kafka is down no pod is ready, and that must not hold up a node's drain.
      spec: {
        maxUnavailable: 1,
        unhealthyPodEvictionPolicy: 'AlwaysAllow',
        selector: { matchLabels: labels },
      },
    },
  ];
}

/** The pods behind a service's Service, which a workspace's own exporters are not. */
function poolOf(service: ServiceName): ResourceLabels {
  return { ...labelsOf(service), 'weir/pool': 'shared' };
}

function migrationJob(): Resource {
  const labels = labelsOf('migrate');
  const container = { image: IMAGE, args: ['migrate'], env: databaseLogin('migrate') };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: {
      name: workloadName('migrate'),
      labels,
      // A Job's pod cannot be changed, so each version needs a new Job.
      annotations: {
        'argocd.argoproj.io/hook': 'Sync',
        'argocd.argoproj.io/hook-delete-policy': 'BeforeHookCreation',
        'kustomize.toolkit.fluxcd.io/force': 'enabled',
      },
    },
    spec: {
      // Enough to outlast the first start of a database that is created with it.
      backoffLimit: 10,
      ttlSecondsAfterFinished: 3600,
      template: { metadata: { labels }, spec: { restartPolicy: 'Never', ...podSpec('migrate', container) } },
    },
  };
}
