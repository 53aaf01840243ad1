import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { codeOf, messageOf, Problem } from '@weir/shared/contracts/problems';
import { encodeRequest, type Route, WORKSPACE_HEADER } from '@weir/shared/contracts/routes';
import { Refusal } from '../failures';

export interface ApiEndpoint {
  url: string;
  token: string;
  /** Ends the request, and the reading of its reply. */
  signal?: AbortSignal;
}

/** The server went away, or was never there. */
export class Disconnected extends Problem {
  constructor(
    url: string,
    cause: unknown,
    readonly mayHaveRun: boolean,
  ) {
    const event = mayHaveRun ? `The connection to ${url} was lost` : `Weir cannot be reached at ${url}`;
    super(503, 'unreachable', `${event} (${messageOf(cause)}). Check that it is running, and try again.`);
  }
}

type Input = Record<string, unknown>;

/** Resolves with a successful reply whose body is still to be read. Work may take hours, so nothing times out. */
export async function request(
  { url, token, signal }: ApiEndpoint,
  route: Route,
  input: Input,
  workspace: string | undefined,
): Promise<IncomingMessage> {
  const base = new URL(url);
  const http = base.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const { path, body } = encodeRequest(route, input);
  const headers = {
    authorization: `Bearer ${token}`,
    ...(workspace !== undefined && { [WORKSPACE_HEADER]: encodeURIComponent(workspace) }),
    ...(body !== undefined && { 'content-type': 'application/json' }),
  };
  const options = { method: route.method, path: base.pathname.replace(/\/$/, '') + path, headers };

  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    let hasConnected = false;
    http
      // A connection of its own: an idle one would keep a server from closing.
      .request(base, { ...options, agent: false, signal }, resolve)
      .on('socket', (socket) => socket.once('connect', () => (hasConnected = true)))
      .on('error', (error) => reject(new Disconnected(url, error, hasConnected)))
      .end(body);
  });
  const status = reply.statusCode ?? 0;
  if (status >= 200 && status < 300) return reply;
  const refusal = toRefusal(url, status, await readJsonReply(url, reply).catch(() => undefined));
  throw refusal.code === 'server-closing' ? new Disconnected(url, 'it is closing', false) : refusal;
}

export async function readJsonReply(url: string, reply: IncomingMessage): Promise<unknown> {
  const body = await text(readBody(url, reply));
  try {
    return JSON.parse(body);
  } catch {
    throw notWeir(url, reply.statusCode ?? 0);
  }
}

export async function* readBody(url: string, reply: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* reply as AsyncIterable<Buffer>;
  } catch (error) {
    throw new Disconnected(url, error, true);
  }
}

function toRefusal(url: string, httpStatus: number, document: unknown): Problem {
  const code = codeOf(document);
  if (!code) return notWeir(url, httpStatus);
  const { detail, ...details } = document as Input;
  return new Refusal(httpStatus, code, typeof detail === 'string' ? detail : code, details);
}

function notWeir(url: string, status: number): Problem {
  const message = `The reply from ${url} (HTTP ${status}) is not Weir's. Check the address, and any proxy before it.`;
  return new Problem(502, 'unexpected-reply', message);
}
