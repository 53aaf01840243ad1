import type { FastifyInstance } from 'fastify';
import { serviceForPath } from '@weir/shared/contracts/routes';
import { forward } from './forward';

const PASSED_ON = 'weir-passed-on';

/** An Ingress routes by prefix, so `/v1/runs/{id}/exports` arrives at capture with the rest of `/v1/runs`. */
export function passOnToExporter(fastify: FastifyInstance, exporter: URL): void {
  fastify.addHook('onRequest', ({ raw, url }, reply, next) => {
    const [path = ''] = url.split('?', 1);
    // Only once, in case the address leads back here.
    if (serviceForPath(path) !== 'exporter' || raw.headers[PASSED_ON]) return next();
    raw.headers[PASSED_ON] = 'true';
    forward(raw, reply.hijack().raw, 'exporter', exporter);
  });
}
