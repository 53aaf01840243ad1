import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { report } from '../../platform/logging';
import { asProblem, Problem } from '../../contracts/problems';
import { logFieldsOf } from './observe-requests';
import type { AdmittedRequest } from './serves';

/** The one place where an error becomes an HTTP reply. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const { status, code, message, details } =
      error instanceof HttpException ? fromFramework(error) : asProblem(error);
    const request = host.switchToHttp().getRequest<AdmittedRequest>();
    request.refusal = code;
    if (code === 'internal')
      report(
        'request-failed',
        { ...logFieldsOf(request), error },
        error instanceof Error ? error.stack : message,
      );
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    if (status === 401) void reply.header('www-authenticate', 'Bearer');
    if ('retryAfter' in details) void reply.header('retry-after', details.retryAfter);
    void reply
      .status(status)
      .type('application/problem+json')
      .send({ title: STATUS_CODES[status], status, code, detail: message, ...details });
  }
}

function fromFramework(error: HttpException): Problem {
  const status = error.getStatus();
  return status === 404
    ? new Problem(404, 'route-not-found', 'There is no such route. They are listed at /openapi.json.')
    : new Problem(status, 'invalid-request', error.message);
}
