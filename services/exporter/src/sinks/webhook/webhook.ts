import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { OutboundReply } from '@weir/shared/platform/egress';
import { type Content, type Destination, type Payload, type Permit, runTooLarge } from '../destination';
import { expectSuccess, rejectionOf, startOf } from '../replies';
import { sendContent } from '../send-content';
import type { SinkContext } from '../sink-kind';

const PROBE_MS = 15_000;
/** An HMAC goes in a header and covers the whole body, so the vault must hold that in memory. */
const MAX_SIGNED_BYTES = 128 * 2 ** 20;
const CONTENT_TYPE = 'application/x-ndjson';

/** A wrong credential or a dead receiver, whatever the method. Any other status may be about the probe itself. */
const FAULTS = [401, 503, 504];
/** Faults too, unless a gateway answers so to every method but POST. */
const DOUBTS = [301, 302, 303, 307, 308, 403];

/** POSTs each delivery as JSON Lines. A repeat has the same `Idempotency-Key`. */
export class Webhook implements Destination<Content> {
  private readonly what: string;

  constructor(
    private readonly url: string,
    private readonly context: Pick<SinkContext, 'sender' | 'credential'>,
  ) {
    // The path and the query are often the receiver's only secret.
    this.what = `The webhook at ${new URL(url).host}`;
  }

  /** By HEAD, since a receiver takes any POST for a delivery. */
  async probe(): Promise<void> {
    let reply = await this.ask('HEAD');
    if (DOUBTS.includes(reply.status)) {
      await startOf(reply);
      reply = await this.ask('POST');
    }
    const text = await startOf(reply);
    if ([...FAULTS, ...DOUBTS].includes(reply.status)) throw rejectionOf(reply, this.what, text);
  }

  async deliver(payload: Payload<Content>, permit: Permit): Promise<boolean> {
    const { exportId, contentHash } = payload;
    const sha256 = Buffer.from(contentHash.slice('sha256:'.length), 'hex');
    const request = {
      method: 'POST',
      url: this.url,
      headers: {
        'content-type': CONTENT_TYPE,
        'content-digest': `sha-256=:${sha256.toString('base64')}:`,
        'idempotency-key': exportId,
      },
      webhookId: exportId,
      signal: permit.signal,
      beforeSend: () => permit.check(),
    };
    const content = await this.signable(payload);
    await expectSuccess(await sendContent(this.context.sender, request, { ...payload, content }), this.what);
    return true;
  }

  private async signable(payload: Payload<Content>): Promise<Content> {
    const { content, byteCount } = payload;
    if (Array.isArray(content) || (await this.context.credential())?.kind !== 'hmac') return content;
    if (byteCount > MAX_SIGNED_BYTES) throw runTooLarge(payload, 'an hmac credential signs 128 MiB at most');
    return [await buffer(content())];
  }

  private ask(method: string): Promise<OutboundReply> {
    return this.context.sender.send({
      method,
      url: this.url,
      webhookId: `probe-${randomUUID()}`,
      timeoutMs: PROBE_MS,
    });
  }
}
