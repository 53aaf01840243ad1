import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** A server on loopback, with TLS if it is given a certificate. */
export async function mockServer(listener: RequestListener, tls?: { key: string; cert: string }) {
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const close = () => {
    server.closeAllConnections();
    return new Promise((closed) => server.close(closed));
  };
  return { port, origin: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, close };
}

/** A listener that reads each request whole, notes it in `received`, and then answers. */
export function recording(
  received: Received[],
  answer: (reply: ServerResponse, request: Received) => unknown = (reply) => reply.end(),
): RequestListener {
  return (request, reply) =>
    void buffer(request).then(
      (body) => {
        received.push({ method: request.method!, url: request.url!, headers: request.headers, body });
        answer(reply, received.at(-1)!);
      },
      () => reply.destroy(),
    );
}
