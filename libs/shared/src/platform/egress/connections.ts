import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { promisify } from 'node:util';
import { Agent, buildConnector } from 'undici';
import { refusalOf } from './address-rules';
import type { AllowList } from './allow-list';
import { endpointOf, endpointName, unbracketed } from './endpoint';
import { Exchange } from './exchange';
import { shuttingDown, timedOut, unreachable } from './failures';
import { type Network, SYSTEM_NETWORK } from './network';
import type { OutboundReply, OutboundRequest } from './outbound';

const CONNECT_MS = 10_000;

/** Keep-alive pools, one for each origin, whose every socket went to an address that was checked. */
export class Connections {
  private readonly network: Network;
  private readonly sockets = new Set<Socket>();
  private isClosed = false;
  // Explicit, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch the check off.
  private readonly secure = promisify(buildConnector({ rejectUnauthorized: true, timeout: CONNECT_MS }));
  // The guard is the connector itself, because a `lookup` hook is not called for an IP literal.
  private readonly agent = new Agent({
    connect: ({ protocol, host }, done) =>
      void this.connect(new URL(`${protocol}//${host}`)).then(
        (socket) => done(null, socket),
        (error: Error) => done(error, null),
      ),
  });

  constructor(
    private readonly allow: AllowList,
    parts: Partial<Network>,
  ) {
    this.network = { ...SYSTEM_NETWORK, ...parts };
  }

  send(url: URL, request: OutboundRequest): Promise<OutboundReply> {
    return new Exchange(url, request).run(this.agent);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const destroyed = this.agent.destroy(shuttingDown());
    for (const socket of this.sockets) socket.destroy(shuttingDown());
    await destroyed;
  }

  private async connect(origin: URL): Promise<Socket> {
    const endpoint = endpointOf(origin);
    const hostname = unbracketed(endpoint.host);
    const addresses = isIP(hostname) ? [hostname] : await this.network.resolve(hostname);
    if (addresses.length === 0) throw unreachable(endpointName(endpoint), 'its name has no address');
    const refusal = refusalOf(endpoint, addresses, this.allow);
    if (refusal) throw refusal;
    if (this.isClosed) throw shuttingDown();

    const socket = this.network.dial(addresses, endpoint.port);
    this.sockets.add(socket);
    socket.once('close', () => this.sockets.delete(socket));
    // Whoever is using the socket hears of an error through a listener of their own.
    socket.on('error', () => undefined);
    const deadline = setTimeout(() => socket.destroy(timedOut(endpointName(endpoint))), CONNECT_MS);
    await once(socket, 'connect').finally(() => clearTimeout(deadline));
    if (!endpoint.isSecure) return socket;
    const { protocol, host, port } = origin;
    return (await this.secure({ protocol, host, hostname, port, httpSocket: socket }))!;
  }
}
