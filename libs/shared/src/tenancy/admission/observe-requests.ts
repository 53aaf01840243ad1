import type { FastifyInstance } from 'fastify';
import { report } from '../../platform/logging';
import type { Metrics } from '../../platform/metrics';
import { ROUTES } from '../../contracts/routes';
import type { AdmittedRequest } from './serves';

/** Probes come every few seconds, and would swamp the log and the latency figures. */
const PROBES = /^\/(healthz|readyz|metrics)\b/;
/** The status that nginx logs for a client that left before its answer. */
const ABANDONED = 499;

/** Logs and metrics get only the route's pattern, because a URL holds names, paths and search terms. */
export function logFieldsOf({ routeName, caller }: Partial<AdmittedRequest>): {
  route: string;
  workspace?: string;
} {
  const route = routeName && ROUTES[routeName];
  return { route: route ? `${route.method} ${route.path}` : 'other', workspace: caller?.workspace.id };
}

export function observeRequests(fastify: FastifyInstance, metrics: Metrics): void {
  fastify.addHook('onRequest', (request, reply, next) => {
    if (PROBES.test(request.routeOptions.url ?? '')) return next();
    const startedAt = performance.now();
    reply.raw.once('close', () => {
      const ms = performance.now() - startedAt;
      const status = reply.raw.headersSent ? reply.raw.statusCode : ABANDONED;
      const facts = logFieldsOf(request);
      metrics.observeRequest(facts.route, status, ms / 1000);
      report('request', { ...facts, status, code: (request as AdmittedRequest).refusal, ms: Math.round(ms) });
    });
    next();
  });
}
