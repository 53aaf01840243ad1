import { type AllowList, parseAllowList } from './allow-list';
import type { Connections } from './connections';
import { outboundUrl } from './endpoint';
import { shuttingDown } from './failures';
import type { Network } from './network';
import type { OutboundReply, OutboundRequest } from './outbound';

/** The only way out to an address that a user chose. It reads no proxy variable. */
export class Egress {
  private readonly allow: AllowList;
  private connections?: Promise<Connections>;
  private isClosed = false;

  /** `allow` is the value of `WEIR_EGRESS_ALLOW`. */
  constructor(
    allow: string | undefined,
    private readonly parts: Partial<Network> = {},
  ) {
    this.allow = parseAllowList(allow);
  }

  /**
   * Any HTTP status is a reply. It rejects with a `Problem`, the signal's reason, or what `beforeSend` threw. Once the
   * reply has begun, its body fails instead.
   */
  async safeEgressFetch(request: OutboundRequest): Promise<OutboundReply> {
    const url = outboundUrl(request.url);
    if (this.isClosed) throw shuttingDown();
    // Most commands send nothing, and should not wait for undici to load.
    this.connections ??= import('./connections').then(
      ({ Connections }) => new Connections(this.allow, this.parts),
    );
    return (await this.connections).send(url, request);
  }

  /** Ends the requests under way too. */
  async close(): Promise<void> {
    this.isClosed = true;
    await (await this.connections)?.close();
  }
}
