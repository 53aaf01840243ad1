import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { describeIssues, SCHEMAS } from '../../contracts/api';
import { Batcher } from '../../platform/tasks';
import { Connection, Database } from '../../platform/database';
import { Problem } from '../../contracts/problems';
import { QuotaLimiter } from '../quotas';
import { describeAccess, type RouteName, ROUTES, WORKSPACE_HEADER } from '../../contracts/routes';
import { Settings } from '../../platform/settings';
import { authenticate, type Caller, checkExporterAnswersFor, mayAccess } from '../workspaces';
import { tokenOf } from './bearer-token';
import { meter } from './metering';
import { MAX_JSON_BYTES, parseJsonObject, readJsonBytes, requestBody } from '../../platform/http';
import { type AdmittedRequest, ROUTE_NAME } from './serves';

/** Checks a request's token, then its permission and its quotas, and only then reads and validates its input. */
@Injectable()
export class AdmissionGuard implements CanActivate {
  /** Concurrent requests with one token share a look-up. It starts after they arrive, so revocation is immediate. */
  private readonly lookUps = new Batcher<() => Promise<Caller>, Caller>(async (waiting) => {
    const caller = await waiting[0]!();
    return waiting.map(() => caller);
  }, Infinity);

  constructor(
    private readonly reflector: Reflector,
    private readonly connection: Connection,
    private readonly settings: Settings,
    private readonly limiter: QuotaLimiter,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<AdmittedRequest>();
    const name = this.reflector.get<RouteName | undefined>(ROUTE_NAME, context.getHandler());
    if (!name) return !request.routeOptions.url?.startsWith('/v1/');

    const route = ROUTES[name];
    request.routeName = name;
    request.token = tokenOf(request.headers, route);
    const workspaceName = request.headers[WORKSPACE_HEADER]?.toString();
    const database = new Database(this.connection, route.service);
    request.caller = await this.lookUps.submit(
      JSON.stringify([request.token, workspaceName]),
      () => authenticate(database, this.settings, request.token, workspaceName),
      1,
    );
    if (!mayAccess(request.caller, route.access)) {
      throw new Problem(
        403,
        'forbidden',
        `This needs ${describeAccess(route.access)}. Use a token that has it.`,
      );
    }
    if (route.service === 'exporter') checkExporterAnswersFor(this.settings, request.caller.workspace);

    await meter(this.limiter, name, request.caller.workspace, request.raw);

    const hasJsonBody = (route.method === 'POST' || route.method === 'PUT') && !route.readsOwnBody;
    const query = route.method === 'ANY' ? {} : (request.query as object);
    if (hasJsonBody) request.json = await readJsonBytes(requestBody(request.raw, MAX_JSON_BYTES));
    const given = request.json ? parseJsonObject(request.json) : query;
    const input = SCHEMAS[name].input.safeParse({ ...given, ...(request.params as object) });
    if (!input.success) throw new Problem(400, 'invalid-request', describeIssues(input.error));
    request.input = input.data;
    return true;
  }
}
