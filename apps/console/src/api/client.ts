import type { ReplyOf, RequestOf } from '@weir/shared/contracts/api';
import { codeOf, Problem } from '@weir/shared/contracts/problems';
import { encodeRequest, type RouteName, ROUTES, WORKSPACE_HEADER } from '@weir/shared/contracts/routes';
import { type Credentials, getCredentials } from './credentials';

export interface CallOptions {
  signal?: AbortSignal;
  /** In place of those that the tab is signed in with. */
  as?: Credentials;
}

/** Resolves with a successful reply whose body is still to be read, and throws a `Problem` otherwise. */
export async function fetchApi<Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  { signal, as }: CallOptions = {},
): Promise<Response> {
  const { token = '', workspace } = as ?? getCredentials() ?? {};
  const { path, body } = encodeRequest(ROUTES[name], input);
  const headers = {
    authorization: `Bearer ${token}`,
    ...(workspace !== undefined && { [WORKSPACE_HEADER]: workspace }),
    ...(body !== undefined && { 'content-type': 'application/json' }),
  };
  // Relative, so that a proxy may serve Weir under a path.
  const reply = await fetch(`.${path}`, { method: ROUTES[name].method, headers, body, signal }).catch(
    (error: unknown) => {
      if (signal?.aborted) throw error;
      throw new Problem(
        503,
        'unreachable',
        'Weir cannot be reached. If it has stopped, run "weir open" again.',
      );
    },
  );
  if (!reply.ok) throw await problemOf(reply);
  return reply;
}

export async function call<Name extends RouteName>(
  name: Name,
  input: RequestOf<Name>,
  options?: CallOptions,
): Promise<ReplyOf<Name>> {
  return (await (await fetchApi(name, input, options)).json()) as ReplyOf<Name>;
}

async function problemOf(reply: Response): Promise<Problem> {
  const document: unknown = await reply.json().catch(() => undefined);
  const code = codeOf(document);
  if (!code) {
    const message = `The reply (HTTP ${reply.status}) is not Weir's. Check that the service is running.`;
    return new Problem(reply.status, 'unexpected-reply', message);
  }
  const { detail, ...details } = document as Record<string, unknown>;
  return new Problem(reply.status, code, typeof detail === 'string' ? detail : code, details);
}
