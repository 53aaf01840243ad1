import { type IncomingMessage, request, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';

/** Streams a request to another of Weir's services, and its reply back. */
export function forward(incoming: IncomingMessage, outgoing: ServerResponse, name: string, to: URL): void {
  const { method, url: path } = incoming;
  // A connection for each request: a pooled one may lead to a process that has since been killed.
  // Keep-alive all the same, or a service that refuses a large body early would reset it, reply and all.
  const headers = { ...withoutHopHeaders(incoming), ...framingOf(incoming), connection: 'keep-alive' };
  const forwarded = request(to, { method, path, headers, agent: false }, (reply) => {
    outgoing.writeHead(reply.statusCode ?? 502, withoutHopHeaders(reply)).flushHeaders();
    // A reply that breaks off must not reach the client looking complete.
    pipeline(reply, outgoing, () => undefined);
  });
  forwarded.on('error', () => {
    if (outgoing.headersSent) return;
    refuse(outgoing, 502, 'service-unavailable', `The ${name} service is not answering. Try again.`);
  });
  outgoing.once('close', () => {
    incoming.unpipe(forwarded).resume();
    forwarded.destroy();
  });
  incoming.pipe(forwarded);
}

function withoutHopHeaders({ headers }: IncomingMessage): IncomingMessage['headers'] {
  const listed = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  const hopHeaders = ['connection', 'keep-alive', 'transfer-encoding', ...listed];
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !hopHeaders.includes(name)));
}

/** Node would not chunk the body of a GET or a DELETE by itself. */
function framingOf({ headers }: IncomingMessage): IncomingMessage['headers'] {
  return headers['transfer-encoding'] ? { 'transfer-encoding': 'chunked' } : {};
}

export function refuse(outgoing: ServerResponse, status: number, code: string, detail: string): void {
  outgoing.writeHead(status, { 'content-type': 'application/problem+json' });
  outgoing.end(JSON.stringify({ title: outgoing.statusMessage, status, code, detail }));
}
