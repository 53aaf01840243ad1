import {
  All,
  createParamDecorator,
  Delete,
  type ExecutionContext,
  Get,
  HttpCode,
  Post,
  Put,
  SetMetadata,
  applyDecorators,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type RouteName, ROUTES } from '../../contracts/routes';
import type { Caller } from '../workspaces';

export const ROUTE_NAME = 'weir:route';
const METHODS = { GET: Get, POST: Post, PUT: Put, DELETE: Delete };

export type AdmittedRequest = FastifyRequest & {
  routeName: RouteName;
  /** The code of the problem that the request was answered with. */
  refusal?: string;
  token: string;
  caller: Caller;
  input: unknown;
  /** The JSON body's original bytes. */
  json?: Buffer;
};

/** Binds a controller method to its entry in the route table, which gives its path, permission and schema. */
export function Serves(name: RouteName): MethodDecorator {
  const { method, path } = ROUTES[name];
  const pattern = path.replace(/\{(\w+)\}/g, ':$1');
  const stem = pattern.slice(0, pattern.lastIndexOf('/'));
  return applyDecorators(
    method === 'ANY' ? All([stem, `${stem}/*`]) : METHODS[method](pattern),
    HttpCode(200),
    SetMetadata(ROUTE_NAME, name),
  );
}

const admitted = (context: ExecutionContext): AdmittedRequest => context.switchToHttp().getRequest();

export const Who = createParamDecorator((_: unknown, context) => admitted(context).caller);
export const Input = createParamDecorator((_: unknown, context) => admitted(context).input);
