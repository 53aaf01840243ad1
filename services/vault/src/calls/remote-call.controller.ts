import { Readable } from 'node:stream';
import { Controller, NotFoundException, Post, Req, Res } from '@nestjs/common';
import type { OutboundRequest } from '@weir/shared/platform/egress';
import { Problem } from '@weir/shared/contracts/problems';
import { Settings } from '@weir/shared/platform/settings';
import { CALL_HEADER, CALL_PATH, type CallOrder, GO_AHEAD_VALID_MS } from '@weir/shared/platform/vault';
import { ServiceSeal } from '@weir/shared/platform/questions';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Calls } from './calls';
import { relayReply, whileConnected } from './relay-reply';

const MAX_ASKS = 5;

/** The other end of `callThroughVault`. */
@Controller()
export class RemoteCallController {
  private readonly seal: ServiceSeal;

  constructor(
    private readonly calls: Calls,
    private readonly settings: Settings,
  ) {
    this.seal = new ServiceSeal(settings.operatorToken, settings.spareOperatorToken);
  }

  @Post(CALL_PATH)
  async call(@Req() { raw, headers }: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    if (this.settings.mode === 'embedded') throw new NotFoundException();
    const order = this.seal.open<CallOrder>('call', String(headers[CALL_HEADER]));
    const signal = whileConnected(reply);
    const chunks = raw.iterator({ destroyOnReturn: false }) as AsyncIterator<Buffer, undefined>;
    const nextChunk = async (): Promise<Buffer> => {
      const chunk = (await chunks.next().catch(() => undefined))?.value;
      if (chunk) return chunk;
      throw new Problem(400, 'invalid-body', 'The call was cut short.');
    };
    const askSender = (): Promise<unknown> => {
      reply.raw.writeProcessing();
      return nextChunk();
    };

    const held: Buffer[] = [];
    for await (const chunk of take(order.bodyBytes ?? 0, nextChunk)) held.push(chunk);
    const streamedBytes = order.request.bodyBytes;
    async function* streamed(bytes: number): AsyncGenerator<Buffer> {
      reply.raw.writeContinue();
      yield* take(bytes, nextChunk);
    }
    const sent = streamedBytes
      ? Readable.from(streamed(streamedBytes), { objectMode: false })
      : order.bodyBytes === undefined
        ? undefined
        : held;
    const bytes = streamedBytes ?? order.bodyBytes;
    const { body, ...head } = await this.calls.call(
      order.credential,
      { ...order.request, body: sent, signal },
      (authorized) => (bytes ? heldUntilAllowed(authorized, bytes, askSender) : authorized),
    );
    await relayReply(reply, 200, { [CALL_HEADER]: this.seal.seal('answer', head) }, body);
  }
}

async function* take(bytes: number, nextChunk: () => Promise<Buffer>): AsyncGenerator<Buffer> {
  while (bytes > 0) {
    const chunk = await nextChunk();
    bytes -= chunk.length;
    yield chunk;
  }
}

/** A streamed body is first read once the connection stands, and not even the head leaves before it does. */
function heldUntilAllowed(
  request: OutboundRequest,
  bytes: number,
  ask: () => Promise<unknown>,
): OutboundRequest {
  async function* body(): AsyncGenerator<Buffer> {
    for (let asks = 0; asks < MAX_ASKS; asks++) {
      // The sender checks between the question and its answer, so this one clock bounds the check's age.
      const askedAt = Date.now();
      await ask();
      if (Date.now() - askedAt < GO_AHEAD_VALID_MS)
        return yield* request.body as Iterable<Buffer, void> | AsyncIterable<Buffer, void>;
    }
    throw new Problem(503, 'vault-unavailable', 'The vault and the exporter answer each other too slowly.');
  }
  return { ...request, bodyBytes: bytes, body: Readable.from(body(), { objectMode: false }) };
}
