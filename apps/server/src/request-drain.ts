import type { Readiness } from '@weir/shared/platform/http';
import type { FastifyInstance } from 'fastify';

/** Lets the requests under way finish before the services behind them stop. */
export class RequestDrain {
  private underWay = 0;
  private onDrained: (() => void) | undefined;

  constructor(fastify: FastifyInstance, readiness: Readiness) {
    fastify.addHook('onRequest', (_request, reply, next) => {
      if (this.onDrained) {
        const problem = {
          title: 'Service Unavailable',
          status: 503,
          code: 'server-closing',
          detail: 'The server is stopping.',
        };
        return void reply
          .status(503)
          .header('connection', 'close')
          .type('application/problem+json')
          .send(problem);
      }
      // A client that keeps its connection must make a new one, which leads to another replica.
      if (readiness.isDraining) void reply.header('connection', 'close');
      this.underWay++;
      reply.raw.once('close', () => {
        if (--this.underWay === 0) this.onDrained?.();
      });
      next();
    });
  }

  close(): Promise<void> {
    return new Promise((resolve) => {
      this.onDrained = resolve;
      if (this.underWay === 0) resolve();
    });
  }
}
