import { ROUTES, serviceForPath, type ServiceName } from '@weir/shared/contracts/routes';
import { workloadName, type Resource, WEIR } from '../../apps/cli/src/kubernetes/workloads';

type PathType = 'Exact' | 'Prefix' | 'ImplementationSpecific';

/** What capture serves outside `/v1`. No rule takes all paths, so `/metrics` and `/internal` stay inside. */
const PAGES = ['/', '/healthz', '/readyz'];
const FOLDERS = ['/assets', '/v1'];

/** No rule is a pattern, so every controller can serve it. */
export function ingress(): Resource {
  const resources = new Set(Object.values(ROUTES).map(({ path }) => path.split('/', 3).join('/')));
  const paths = [
    ...PAGES.map((path) => rule(path, 'Exact', 'capture')),
    // Several releases of ingress-nginx refuse the whole Ingress for a dot in a path of another type.
    rule('/openapi.json', 'ImplementationSpecific', 'capture'),
    ...FOLDERS.map((path) => rule(path, 'Prefix', 'capture')),
    ...[...resources].sort().flatMap((path) => {
      const service = serviceForPath(path);
      return service && service !== 'capture' ? [rule(path, 'Prefix', service)] : [];
    }),
  ];
  const nginx = Object.entries({
    // A URL holds directories and search terms.
    'enable-access-log': 'false',
    'proxy-body-size': '128m',
    'proxy-request-buffering': 'off',
    'proxy-buffering': 'off',
    'proxy-read-timeout': '3600',
    'proxy-send-timeout': '3600',
  }).map(([name, value]) => [`nginx.ingress.kubernetes.io/${name}`, value] as const);
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name: 'weir', labels: WEIR, annotations: Object.fromEntries(nginx) },
    // For controllers that take the first match, rather than the longest.
    spec: { rules: [{ host: 'weir.invalid', http: { paths: paths.reverse() } }] },
  };
}

function rule(path: string, pathType: PathType, service: ServiceName): object {
  return { path, pathType, backend: { service: { name: workloadName(service), port: { name: 'http' } } } };
}
