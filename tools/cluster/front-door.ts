import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { forward, refuse } from '../../apps/server/src/forward';
import { LOOPBACK } from './programs';

export interface FrontDoor {
  url: string;
  close(): Promise<void>;
}

export interface Upstream {
  name: string;
  port: number;
}

const PROBE_TIMEOUT_MS = 5000;

/** The cluster's one address: a streaming reverse proxy that does locally what an Ingress does. */
export async function openFrontDoor(
  route: (pathname: string) => Upstream | undefined,
  all: Upstream[] = [],
): Promise<FrontDoor> {
  const server = createServer((incoming, outgoing) => {
    const [pathname = ''] = (incoming.url ?? '').split('?', 1);
    if (pathname === '/healthz' || pathname === '/readyz') return void reportOn(all, pathname, outgoing);
    const upstream = route(pathname);
    if (upstream) forward(incoming, outgoing, upstream.name, new URL(`http://${LOOPBACK}:${upstream.port}`));
    else refuse(outgoing, 404, 'route-not-found', 'No service has this path. /openapi.json lists the paths.');
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** Well only if every service is. */
async function reportOn(all: Upstream[], path: string, outgoing: ServerResponse): Promise<void> {
  const states = await Promise.all(
    all.map(async ({ name, port }) => [name, await stateOf(port, path)] as const),
  );
  const services = Object.fromEntries(states);
  const unwell = states.filter(([, state]) => state !== 'ok').map(([name, state]) => `${name}: ${state}`);
  const problem = {
    title: 'Service Unavailable',
    status: 503,
    code: 'service-unavailable',
    detail: unwell.join(', '),
  };
  const [status, type, body] =
    unwell.length === 0 ? [200, 'json', { status: 'ok' }] : [503, 'problem+json', problem];
  outgoing
    .writeHead(status, { 'content-type': `application/${type}` })
    .end(JSON.stringify({ ...body, services }));
}

async function stateOf(port: number, path: string): Promise<string> {
  try {
    const reply = await fetch(`http://${LOOPBACK}:${port}${path}`, {
      signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
    });
    return ((await reply.json()) as { code?: string }).code ?? 'ok';
  } catch {
    return 'not-answering';
  }
}
