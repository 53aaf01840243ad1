import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { LOOPBACK } from '../../tools/cluster/programs';

export interface Arrival {
  path: string;
  exportId: string;
  body: string;
  isSigned: boolean;
  /** A refused request has left Weir all the same, but its rows must come again. */
  isKept: boolean;
}

/** The customer's end of a signed webhook. */
export class Receiver extends EventEmitter<{ arrival: [Arrival] }> {
  readonly secret = `whsec_${randomBytes(32).toString('base64')}`;
  mood: 'accepts' | 'refuses' | 'loses-replies' = 'accepts';
  private readonly server = createServer((request, reply) => {
    this.receive(request, reply).catch(() => reply.destroy());
  });

  static async start(): Promise<Receiver> {
    const receiver = new Receiver();
    await once(receiver.server.listen(0, LOOPBACK), 'listening');
    return receiver;
  }

  get host(): string {
    return `${LOOPBACK}:${(this.server.address() as AddressInfo).port}`;
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private async receive(request: IncomingMessage, reply: ServerResponse): Promise<void> {
    const body = await text(request);
    if (request.method !== 'POST') return void reply.end();
    this.emit('arrival', {
      path: request.url!,
      exportId: String(request.headers['idempotency-key']),
      body,
      isSigned: this.isSigned(body, request),
      isKept: this.mood !== 'refuses',
    });
    if (this.mood === 'loses-replies') reply.destroy();
    else reply.writeHead(this.mood === 'refuses' ? 503 : 200).end();
  }

  private isSigned(body: string, { headers }: IncomingMessage): boolean {
    try {
      new Webhook(this.secret).verify(body, headers as Record<string, string>, { jsonParse: false });
      return true;
    } catch {
      return false;
    }
  }
}
