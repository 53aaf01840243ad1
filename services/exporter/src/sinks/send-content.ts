import { Readable } from 'node:stream';
import type { OutboundReply, OutboundRequest, Sender, Signing } from '@weir/shared/platform/egress';
import type { Content } from './destination';

const LEAST_TIMEOUT_MS = 10 * 60_000;
/** A megabyte a second. */
const SLOWEST_BYTES_PER_MS = 1000;

/** For an exchange that moves this much. Silence ends it far sooner. */
export function timeoutFor(byteCount: number): number {
  return Math.max(LEAST_TIMEOUT_MS, byteCount / SLOWEST_BYTES_PER_MS);
}

/** Sends content of a known length. If reading it fails, that is the error, and not the broken request. */
export async function sendContent(
  sender: Sender,
  request: OutboundRequest & Signing,
  { content, byteCount }: { content: Content; byteCount: number },
): Promise<OutboundReply> {
  if (Array.isArray(content)) return sender.send({ ...request, body: content });
  let failure: unknown;
  const body = Readable.from(
    watched(content(), (error) => (failure = error)),
    { objectMode: false },
  );
  body.on('error', () => undefined);
  try {
    return await sender.send({ ...request, body, bodyBytes: byteCount, timeoutMs: timeoutFor(byteCount) });
  } catch (error) {
    body.destroy();
    throw failure ?? error;
  }
}

/** Unlike a stream's error event, it does not tell of the consumer's failures. */
async function* watched(
  parts: AsyncIterable<Buffer>,
  onFailure: (error: unknown) => void,
): AsyncGenerator<Buffer> {
  const iterator = parts[Symbol.asyncIterator]();
  for (;;) {
    const next = await iterator.next().catch((error: unknown) => {
      onFailure(error);
      throw error;
    });
    if (next.done) return;
    yield next.value;
  }
}
