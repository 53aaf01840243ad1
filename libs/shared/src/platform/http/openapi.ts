import { z } from 'zod';
import { type RouteSchemas, SCHEMAS } from '../../contracts/api';
import {
  describeAccess,
  IDEMPOTENCY_HEADER,
  type Route,
  type RouteName,
  ROUTES,
  takesIdempotencyKey,
  WORKSPACE_HEADER,
} from '../../contracts/routes';

const JSON_LINES = 'application/x-ndjson';
const ANY_METHOD = ['get', 'post', 'put', 'patch', 'delete'];
const problem = z.looseObject({ title: z.string(), status: z.int(), code: z.string(), detail: z.string() });

function content(type: string, schema: z.ZodType, io: 'input' | 'output'): object {
  return { [type]: { schema: z.toJSONSchema(schema, { io }) } };
}

function header(name: string, required: boolean): object {
  return { name, in: 'header', required, schema: { type: 'string' } };
}

function operation(name: string, route: Route, schemas: RouteSchemas): object {
  const { input, line, headers = [], reply } = schemas;
  const fields = Object.entries<z.ZodType>(input.shape);
  const inPath = (field: string): boolean => route.path.includes(`{${field}}`);
  const hasBody = route.method === 'POST' || route.method === 'PUT';
  const body = schemas.body ?? z.strictObject(Object.fromEntries(fields.filter(([field]) => !inPath(field))));
  const parameters = fields
    .filter(([field]) => inPath(field) || !hasBody)
    .map(([field, schema]) => ({
      name: field,
      in: inPath(field) ? 'path' : 'query',
      required: inPath(field) || !schema.safeParse(undefined).success,
      schema: z.toJSONSchema(schema, { io: 'input' }),
    }));
  return {
    operationId: name,
    summary: route.summary,
    description: `Needs ${describeAccess(route.access)}.`,
    tags: [route.service],
    parameters: [
      ...parameters,
      ...headers.map((name) => header(name, true)),
      ...(takesIdempotencyKey(route) ? [header(IDEMPOTENCY_HEADER, false)] : []),
      header(WORKSPACE_HEADER, false),
    ],
    requestBody: hasBody
      ? { content: line ? content(JSON_LINES, line, 'input') : content('application/json', body, 'input') }
      : undefined,
    responses: {
      200: {
        description: 'Done',
        content: content(route.lines === 'reply' ? JSON_LINES : 'application/json', reply, 'output'),
      },
      default: { description: 'A problem', content: content('application/problem+json', problem, 'output') },
    },
  };
}

export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [name, route] of Object.entries(ROUTES)) {
    const isAny = route.method === 'ANY';
    for (const method of isAny ? ANY_METHOD : [route.method.toLowerCase()]) {
      const id = isAny ? `${name}_${method}` : name;
      (paths[route.path] ??= {})[method] = operation(id, route, SCHEMAS[name as RouteName]);
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Weir', version: '1' },
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  };
}
