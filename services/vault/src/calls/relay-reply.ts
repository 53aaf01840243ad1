import type { OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Problem } from '@weir/shared/contracts/problems';
import type { FastifyReply } from 'fastify';

/** Aborts when the client goes away. */
export function whileConnected({ raw }: FastifyReply): AbortSignal {
  const connected = new AbortController();
  const abort = (): void => {
    if (!raw.writableFinished) connected.abort(new Problem(400, 'client-gone', 'The client hung up.'));
  };
  if (raw.destroyed) abort();
  else raw.once('close', abort);
  return connected.signal;
}

/** Sends the head at once, and each chunk as it comes. */
export async function relayReply(
  reply: FastifyReply,
  status: number,
  headers: OutgoingHttpHeaders,
  body: Readable,
): Promise<void> {
  const { raw } = reply.hijack();
  try {
    raw.writeHead(status, headers).flushHeaders();
    await pipeline(body, raw);
  } catch {
    // A reply that breaks off must not look complete.
    raw.destroy();
    body.destroy();
  }
}
