import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Conversation, Dialect, Reply } from './dialects/dialect';
import type { Usage } from './script';

export interface ModelServer {
  url: string;
  /** The sum over its replies so far. */
  usage: Usage;
}

/** Serves until the process ends. A `reply` that throws ends the process. */
export async function serveModel(
  dialect: Dialect,
  reply: (conversation: Conversation) => Promise<Reply>,
): Promise<ModelServer> {
  const total: Usage = { input: 0, cacheRead: 0, output: 0 };
  let replies = 0;
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.method !== 'POST' || request.url?.split('?')[0] !== dialect.path) {
      response.writeHead(404).end();
      return;
    }
    const conversation = dialect.parse(body);
    const id = randomBytes(8).toString('hex');
    // As with a real model, no two replies have the same counts.
    const usage: Usage = { input: 100 + ++replies, cacheRead: 1000, output: 10 };
    for (const kind of ['input', 'cacheRead', 'output'] as const) total[kind] += usage[kind];
    const events = dialect.stream(await reply(conversation), { id, model: conversation.model, usage });
    response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': `req_${id}` });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, usage: total };
}
